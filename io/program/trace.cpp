#include "io/program/trace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <map>
#include <queue>
#include <utility>
#include <vector>

#include "io/program/json.hpp"

namespace tessera::io {
namespace {

using Track = std::vector<const TraceEvent*>;

template <class T>
using SmallestFirst = std::priority_queue<T, std::vector<T>, std::greater<>>;

Index nanoseconds(double seconds) { return std::llround(seconds * 1e9); }

// Perfetto drops a slice that overlaps another of its track, so each takes the first track that is free.
std::vector<Track> deal_into_tracks(Track lane) {
  std::ranges::stable_sort(lane, {}, &TraceEvent::start);
  std::vector<Track> tracks;
  SmallestFirst<std::pair<Index, std::size_t>> busy_until;
  SmallestFirst<std::size_t> idle;
  for (const TraceEvent* event : lane) {
    for (; !busy_until.empty() && busy_until.top().first <= nanoseconds(event->start); busy_until.pop()) {
      idle.push(busy_until.top().second);
    }
    if (idle.empty()) {
      idle.push(tracks.size());
      tracks.emplace_back();
    }
    tracks[idle.top()].push_back(event);
    busy_until.emplace(nanoseconds(event->end), idle.top());
    idle.pop();
  }
  return tracks;
}

// There may be millions of records, so they are formatted in place.
class TraceText {
 public:
  void label(std::string_view what, int rank, int track, std::string_view text) {
    fmt::format_to(next_record(), R"({{"name":"{}","ph":"M","pid":{},"tid":{},"args":{{"name":{}}}}})", what,
                   rank, track, quoted(text));
  }

  void slice(const TraceEvent& event, int track) {
    const Index start = nanoseconds(event.start);
    // A nanosecond short: a reader that rounds the next start down must find no overlap.
    const Index length = std::max<Index>(nanoseconds(event.end) - start - 1, 0);
    fmt::format_to(next_record(), R"({{"name":{},"ph":"X","pid":{},"tid":{},"ts":{},"dur":{}}})",
                   quoted(event.name), event.rank, track, microseconds(start), microseconds(length));
  }

  [[nodiscard]] std::string finish() && { return std::move(text_ += "\n]}\n"); }

 private:
  static double microseconds(Index nanoseconds) { return static_cast<double>(nanoseconds) / 1e3; }

  std::back_insert_iterator<std::string> next_record() {
    text_ += text_.ends_with('[') ? "\n" : ",\n";
    return std::back_inserter(text_);
  }

  const std::string& quoted(std::string_view text) {
    std::string& json = quoted_[std::string(text)];
    if (json.empty()) json = Json(text).dump();
    return json;
  }

  std::string text_ = R"({"traceEvents":[)";
  std::map<std::string, std::string> quoted_;
};

}  // namespace

std::string trace_json(std::span<const TraceEvent> events) {
  std::map<int, std::map<std::string_view, Track>> ranks;
  for (const TraceEvent& event : events) ranks[event.rank][event.lane].push_back(&event);

  TraceText text;
  // A thread with the number of a process would count as that process's own.
  int thread = ranks.empty() ? 0 : ranks.rbegin()->first;
  for (auto& [rank, lanes] : ranks) {
    text.label("process_name", rank, thread + 1, fmt::format("rank {}", rank));
    for (auto& [name, lane] : lanes) {
      for (int count = 0; const Track& track : deal_into_tracks(std::move(lane))) {
        const std::string suffix = ++count == 1 ? "" : fmt::format(" ({})", count);
        text.label("thread_name", rank, ++thread, std::string(name) + suffix);
        for (const TraceEvent* event : track) text.slice(*event, thread);
      }
    }
  }
  return std::move(text).finish();
}

}  // namespace tessera::io
