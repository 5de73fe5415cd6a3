#pragma once

#include <span>
#include <string>

#include "tessera/context.hpp"

namespace tessera::io {

/// The Trace Event format, which Perfetto opens: a process for each rank, and a thread for each lane.
/// Events that overlap in a lane spread over further threads, named as in "lane (2)".
[[nodiscard]] std::string trace_json(std::span<const TraceEvent> events);

}  // namespace tessera::io
