// Makes calls twice, and compares all that ScaLAPACK and the layer leave on each process.
#pragma once

#include <gmock/gmock.h>

#include <cmath>

#include "tests/scalapack/host.hpp"

namespace tessera::test {

struct Answer {
  std::vector<int> exact;
  std::vector<Dense::Value> rounded;
  std::string complaints;

  void note(int value) { exact.push_back(value); }
  void note(const std::vector<int>& values) { exact.insert(exact.end(), values.begin(), values.end()); }
  template <Scalar T>
  void note(const std::vector<T>& values) {
    rounded.insert(rounded.end(), values.begin(), values.end());
  }
  template <class... Values>
  void note_all(const Values&... values) {
    (note(values), ...);
  }
};

inline Answer answer;

// Returns the layer's log.
template <Scalar T>
std::string compare(const std::function<void()>& calls) {
  answer = {};
  EXPECT_EQ(log_of("1000000", calls), "");
  const Answer expected = std::exchange(answer, {});
  std::string log = log_of("0", calls);
  const Answer found = std::exchange(answer, {});
  EXPECT_EQ(found.exact, expected.exact);
  EXPECT_EQ(found.complaints, expected.complaints);
  const auto agree = [](Dense::Value x, Dense::Value y) {
    if (!std::isfinite(std::abs(y))) return !std::isfinite(std::abs(x));
    return std::abs(x - y) <= 5000 * epsilon<T> * (1 + std::abs(y));
  };
  EXPECT_TRUE(std::ranges::equal(found.rounded, expected.rounded, agree)) << log;
  return log;
}

inline auto served(const std::string& routine) {
  return testing::AllOf(testing::HasSubstr("tessera: " + routine + " "),
                        testing::Not(testing::HasSubstr("from ScaLAPACK")));
}

}  // namespace tessera::test
