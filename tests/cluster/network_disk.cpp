// Preloaded, this makes a local disk behave as a network's does. TESSERA_DISK lists the ways, out of:
//   named  there are no unnamed files, as on NFS and Lustre
//   slow   fsync says so on standard error, and never returns
//   full   the second fsync fails for lack of space
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

bool disk_is(const char* way) {
  const char* const ways = std::getenv("TESSERA_DISK");
  return ways != nullptr && std::strstr(ways, way) != nullptr;
}

int fail_with(int cause) {
  errno = cause;
  return -1;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved
extern "C" int open(const char* path, int flags, ...) {
  const bool unnamed = (flags & O_TMPFILE) == O_TMPFILE;
  if (unnamed && disk_is("named")) return fail_with(EOPNOTSUPP);
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = unnamed || (flags & O_CREAT) != 0 ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return openat(AT_FDCWD, path, flags, mode);
}

extern "C" int fsync(int file) {
  static int calls = 0;
  if (disk_is("full") && ++calls == 2) return fail_with(ENOSPC);
  if (disk_is("slow")) std::fputs("the disk is slow\n", stderr);
  while (disk_is("slow")) pause();
  return static_cast<int>(syscall(SYS_fsync, file));
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
