#include "io/program/trace.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

namespace tessera::test {
namespace {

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
