// Tells the files that we wrote from a user's own, by an extended attribute.
#pragma once

#include <filesystem>

namespace tessera::io {

/// For an open file that is complete, and will be called `path`. Where the file system has no such
/// attributes, it counts as the user's.
void mark_as_output(int file, const std::filesystem::path& path);

/// False for a link, and once the file has been edited or renamed.
[[nodiscard]] bool is_untouched_output(const std::filesystem::path& path);

}  // namespace tessera::io
