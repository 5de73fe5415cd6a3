// How far a long run has come, on standard error. Short runs show nothing.
#pragma once

#include <string_view>

namespace tessera::io {

/// Starts the clock. A process that never calls this shows no progress.
void enable_progress(std::string_view program);

/// A terminal gets one line that rewrites itself, and goes when anything else is printed. A log gets a plain
/// line now and then.
void show_progress(std::string_view step, double fraction);

}  // namespace tessera::io
