#include "tests/cli/command.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <sstream>

#include "cli/run.hpp"
#include "io/files/matrix_file.hpp"

namespace tessera::test {

std::string Outcome::json(const std::string& key) const {
  const auto all = nlohmann::json::parse(out);
  const nlohmann::json::json_pointer path('/' + key);
  return all.contains(path) ? all.at(path).dump() : "missing";
}

double Outcome::number(const std::string& key) const {
  double value = 0;
  return std::istringstream(json(key)) >> value ? value : NAN;
}

std::complex<double> Outcome::sign() const {
  if (json("sign").starts_with('[')) return {number("sign/0"), number("sign/1")};
  return number("sign");
}

Outcome Command::run_for_a_person(Words words) const {
  if (std::ranges::count(words, "--device") == 0)
    words.push_back("--device=" + std::string(io::device_name(device())));
  std::ostringstream out;
  std::ostringstream err;
  const int code = cli::run(words, out, err);
  Outcome outcome{code, out.str(), err.str()};
  EXPECT_TRUE(context.rank() == 0 || (outcome.out + outcome.err).empty()) << "only rank 0 prints";
  io::broadcast(context, outcome.code);
  io::broadcast_sequence(context, outcome.out);
  io::broadcast_sequence(context, outcome.err);
  EXPECT_EQ(code, outcome.code) << "all ranks exit alike";
  return outcome;
}

Outcome Command::run(Words words) const {
  words.emplace_back("--json");
  return run_for_a_person(std::move(words));
}

void Command::expect_failure(const Words& words, int code, const std::string& kind, const std::string& cause,
                             const std::string& index) const {
  const Outcome outcome = run(words);
  SCOPED_TRACE(::testing::PrintToString(words) + " printed " + outcome.out);
  EXPECT_EQ(outcome.code, code);
  EXPECT_EQ(outcome.json("error/kind"), '"' + kind + '"');
  EXPECT_NE(outcome.json("error/message").find(cause), std::string::npos) << "without: " << cause;
  EXPECT_TRUE(index.empty() || outcome.json("error/index") == index) << "not at " << index;
}

void Command::expect_determinant(const Outcome& found, LogDet<std::complex<double>> expected,
                                 double tolerance) {
  EXPECT_LT(std::abs(found.sign() - expected.sign), tolerance) << found.out;
  EXPECT_NEAR(found.number("log_abs_det"), expected.log_abs, tolerance) << found.out;
}

std::string Command::file(const std::string& contents) {
  return scratch.save("input" + std::to_string(++files_), contents);
}

std::vector<std::complex<double>> Command::values_in(const std::string& name) const {
  return io::MatrixFile(context, scratch.path(name)).read<std::complex<double>>().gather();
}

}  // namespace tessera::test
