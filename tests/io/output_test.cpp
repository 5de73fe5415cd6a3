// Files that appear together, and the text of a trace.
#include <gtest/gtest.h>

#include <algorithm>
#include <list>
#include <map>
#include <nlohmann/json.hpp>

#include "io/files/output_file.hpp"
#include "io/program/trace.hpp"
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

TEST(Trace, OverlappingEventsGetTracksOfTheirOwn) {
  const std::vector<TraceEvent> events{{"third", 1, "copy", 2, 5},  {"first", 1, "copy", 0, 3},
                                       {"inside", 1, "copy", 1, 2}, {"after", 1, "copy", 3, 4},
                                       {"\"a\"", 0, "copy", 0, 9},  {"task", 1, "cpu 0", 0, 9}};
  std::map<int, std::string> tracks;
  std::map<std::string, std::string> places;
  const auto trace = nlohmann::json::parse(io::trace_json(events));
  for (const auto& record : trace["traceEvents"]) {
    const std::string name = record["name"];
    if (name == "thread_name") tracks[record["tid"]] = record["args"]["name"];
    if (record["ph"] != "X") continue;
    places[name] = record["pid"].dump() + ' ' + tracks.at(record["tid"]);
    const TraceEvent& event = *std::ranges::find(events, name, &TraceEvent::name);
    EXPECT_EQ(record["ts"], event.start * 1e6);
    EXPECT_NEAR(record["dur"], (event.end - event.start) * 1e6, 0.002);
  }
  EXPECT_EQ(places, (decltype(places){{"first", "1 copy"},
                                      {"inside", "1 copy (2)"},
                                      {"third", "1 copy (2)"},
                                      {"after", "1 copy"},
                                      {"\"a\"", "0 copy"},
                                      {"task", "1 cpu 0"}}));
  EXPECT_TRUE(nlohmann::json::parse(io::trace_json({}))["traceEvents"].empty());
}

}  // namespace
}  // namespace tessera::test
