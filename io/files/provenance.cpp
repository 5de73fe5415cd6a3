#include "io/files/provenance.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <string>

namespace tessera::io {
namespace {

constexpr const char* output_attribute = "user.tessera.output";

// With the inode, a copy that keeps the attributes is the user's too.
std::string stamp(const struct stat& status, const std::filesystem::path& path) {
  return fmt::format("{} {} {} {}.{:09}", path.filename().string(), status.st_ino, status.st_size,
                     status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

}  // namespace

void mark_as_output(int file, const std::filesystem::path& path) {
  struct stat status{};
  if (fstat(file, &status) != 0) return;
  const std::string text = stamp(status, path);
  fsetxattr(file, output_attribute, text.data(), text.size(), 0);
}

bool is_untouched_output(const std::filesystem::path& path) {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return false;
  const std::string expected = stamp(status, path);
  std::string found(expected.size(), '\0');
  return lgetxattr(path.c_str(), output_attribute, found.data(), found.size()) >= 0 && found == expected;
}

}  // namespace tessera::io
