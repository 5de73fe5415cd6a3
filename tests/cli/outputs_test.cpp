// What --out and --trace do to the files that are there already.
#include <gmock/gmock.h>
#include <sys/xattr.h>

#include <filesystem>
#include <set>

#include "io/files/output_file.hpp"
#include "tests/cli/command.hpp"

namespace tessera::test {
namespace {

namespace fs = std::filesystem;

class Outputs : public Command {
 protected:
  void change(const std::function<void()>& files) { io::on_first_rank(context, files); }

  [[nodiscard]] std::string listing() {
    std::string text;
    change([&] {
      for (const fs::path& path : std::set<fs::path>(fs::directory_iterator(out), {}))
        text += path.filename().string() + ' ';
    });
    io::broadcast_sequence(context, text);
    return text;
  }

  void write(Words words) {
    words.insert(words.end(), {"--out", out});
    const Outcome outcome = run(words);
    EXPECT_EQ(outcome.code, 0) << outcome.out;
  }

  const std::string matrix = "4,1\n1,3\n";
  const std::string a = file(matrix);
  const std::string out = scratch.path("out");
};

TEST_F(Outputs, NeverReplaceAnInput) {
  io::make_folder(context, out);
  const std::string u = scratch.save("out/U.csv", matrix);
  const std::string x = scratch.save("out/x.csv", "5\n4\n");
  const std::string soft = scratch.path("soft");
  const std::string hard = scratch.path("hard");
  const std::string linked_out = scratch.path("linked");
  change([&] {
    fs::create_symlink(u, soft);
    fs::create_hard_link(u, hard);
    fs::create_directory_symlink(out, linked_out);
  });
  for (const Words& words : {
           Words{"lu", u, "--out", out, "--format", "csv"},
           Words{"lu", soft, "--out", out, "--format", "csv"},
           Words{"lu", hard, "--out", out, "--format", "csv"},
           Words{"lu", u, "--out", linked_out, "--format", "csv"},
           Words{"lu", u, "--out", scratch.path("new/../out/."), "--format", "csv"},
           Words{"solve", a, "--rhs", x, "--out", out, "--format", "csv"},
           Words{"det", u, "--trace", u},
           Words{"det", soft, "--trace", linked_out + "/U.csv"},
           Words{"det", "--toeplitz", file("5\n1\n"), x, "--trace", x},
           Words{"eig", a, "--metric", u, "--trace", soft},
       }) {
    expect_failure(words, 2, "invalid_argument", "would replace its own input");
  }
  EXPECT_EQ(scratch.contents("out/U.csv") + scratch.contents("out/x.csv"), matrix + "5\n4\n");
  EXPECT_EQ(listing(), "U.csv x.csv ");
  write({"lu", u});
  EXPECT_EQ(listing(), "L.npy U.csv U.npy p.npy x.csv ");
}

TEST_F(Outputs, NeverReplaceEachOther) {
  expect_failure({"chol", a, "--out", out, "--trace", out + "/./L.npy"}, 2, "invalid_argument",
                 "would replace the result");
}

TEST_F(Outputs, StopAtAFileThatMayBeStaleOrTheUsers) {
  write({"eig", a});
  static_cast<void>(scratch.save("out/V.npy", "edited"));
  expect_failure({"eig", a, "--values-only", "--out", out}, 2, "invalid_argument", "holds V.npy");
  EXPECT_EQ(scratch.contents("out/V.npy"), "edited");
}

TEST_F(Outputs, KeepTheRunThatAnInputComesFrom) {
  write({"lu", a});
  write({"solve", out + "/L.npy", "--rhs", file("1 2")});
  EXPECT_EQ(listing(), "L.npy U.npy p.npy x.npy ");
  expect_failure({"chol", out + "/U.npy", "--upper", "--out", out}, 2, "invalid_argument", "holds p.npy");
}

TEST_F(Outputs, LeaveNothingOfAnOlderRun) {
  bool has_attributes = setxattr(a.c_str(), "user.test", "", 0, 0) == 0;
  io::broadcast(context, has_attributes);
  if (!has_attributes) GTEST_SKIP() << "the temporary folder has no extended attributes";

  write({"eig", a});
  static_cast<void>(scratch.save("out/notes.txt", "mine") + scratch.save("out/Q.csv", "mine"));
  const Outcome values = run({"eig", a, "--values-only", "--out", out});
  EXPECT_EQ(values.json("removed"), "[\"" + out + "/V.npy\"]");
  EXPECT_EQ(listing(), "Q.csv notes.txt w.npy ");

  write({"lu", a});
  write({"lu", a, "--format", "csv"});
  EXPECT_EQ(listing(), "L.csv Q.csv U.csv notes.txt p.csv ");
  expect_failure({"chol", file("-1"), "--out", out}, 1, "not_positive_definite", "");
  write({"det", a});
  EXPECT_EQ(listing(), "L.csv Q.csv U.csv notes.txt p.csv ");

  change([&] { fs::rename(out + "/U.csv", out + "/H.csv"); });
  write({"chol", a});
  EXPECT_EQ(listing(), "H.csv L.npy Q.csv notes.txt ");
}

}  // namespace
}  // namespace tessera::test
