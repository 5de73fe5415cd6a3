#pragma once

#include <sys/types.h>

#include <array>
#include <filesystem>

namespace tessera::io {

/// A small process that removes files once this one has ended, however it ended. It starts with the first
/// file.
class TempFileCleaner {
 public:
  TempFileCleaner() = default;
  TempFileCleaner(const TempFileCleaner&) = delete;
  TempFileCleaner& operator=(const TempFileCleaner&) = delete;
  ~TempFileCleaner() { finish(); }

  void remove_at_exit(const std::filesystem::path& path);

  /// Removes the files now.
  void finish();

 private:
  void start();

  std::array<int, 2> pipe_{-1, -1};  // both ends stay open here, so that a write never raises SIGPIPE
  pid_t process_ = 0;
};

}  // namespace tessera::io
