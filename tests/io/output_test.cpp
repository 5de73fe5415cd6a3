#include <gtest/gtest.h>

#include <list>

#include "io/files/output_file.hpp"
#include "tests/io/scratch.hpp"
#include "tests/support/contexts.hpp"

namespace tessera::test {
namespace {

TEST(Output, FilesReplaceOthersTogetherOrNotAtAll) {
  const Context& context = test::context();
  const Scratch scratch(context);
  const auto drafts = [&] {
    std::list<io::OutputFile> files;
    for (const char* name : {"replaced", "added", "last"})
      files.emplace_back(context, scratch.path(name)).write("new");
    return files;
  };
  static_cast<void>(scratch.save("replaced", "old"));

  auto blocked = drafts();
  io::make_folder(context, scratch.path("last"));
  EXPECT_TRUE(fails_with([&] { io::OutputFile::commit_together(blocked); }, ErrorKind::output, {}, "last"));
  blocked.clear();
  EXPECT_EQ(scratch.contents("replaced"), "old");
  EXPECT_EQ(scratch.file_count(), 2);

  io::on_first_rank(context, [&] { std::filesystem::remove(scratch.path("last")); });
  auto unhindered = drafts();
  io::OutputFile::commit_together(unhindered);
  EXPECT_EQ(scratch.contents("replaced") + scratch.contents("added") + scratch.contents("last"), "newnewnew");
  EXPECT_EQ(scratch.file_count(), 3);
}

}  // namespace
}  // namespace tessera::test
