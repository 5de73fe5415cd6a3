#include "io/program/trace.hpp"

#include <fmt/core.h>

#include <map>
#include <utility>

#include "io/program/json.hpp"

namespace tessera::io {
namespace {

Json trace_label(std::string_view what, int rank, int lane, std::string_view label) {
  return Json()
      .set("name", what)
      .set("ph", "M")
      .set("pid", rank)
      .set("tid", lane)
      .set("args", Json().set("name", label));
}

}  // namespace

std::string trace_json(std::span<const TraceEvent> events) {
  constexpr double microseconds = 1e6;
  std::string records;
  const auto append = [&](const Json& record) { records += (records.empty() ? "" : ",\n") + record.dump(); };

  std::map<std::pair<int, std::string>, int> lanes;
  for (const TraceEvent& event : events) lanes[{event.rank, event.lane}] = 0;
  for (int count = 0; auto& [place, number] : lanes) {
    const auto& [rank, lane] = place;
    number = ++count;
    append(trace_label("process_name", rank, number, fmt::format("rank {}", rank)));
    append(trace_label("thread_name", rank, number, lane));
  }
  for (const TraceEvent& event : events) {
    append(Json()
               .set("name", event.name)
               .set("ph", "X")
               .set("pid", event.rank)
               .set("tid", lanes.at({event.rank, event.lane}))
               .set("ts", event.start * microseconds)
               .set("dur", (event.end - event.start) * microseconds));
  }
  return "{\"traceEvents\":[\n" + records + "\n]}\n";
}

}  // namespace tessera::io
