#include "io/files/atomic_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <mutex>
#include <random>
#include <utility>

#include "io/files/provenance.hpp"
#include "io/files/temp_file_cleaner.hpp"

namespace tessera::io {
namespace {

constexpr mode_t usual_permissions = 0666;

std::mutex draft_names;  // held while names are made or moved
TempFileCleaner cleaner_of_drafts;

// A process id would not be unique among the hosts that share a folder.
std::filesystem::path hidden_beside(const std::filesystem::path& path) {
  std::random_device random;
  return path.parent_path() / fmt::format(".tessera-{:08x}{:08x}.part", random(), random());
}

}  // namespace

AtomicFile::AtomicFile(std::filesystem::path path, Ownership ownership)
    : path_(std::move(path)),
      hidden_(hidden_beside(path_)),
      previous_(hidden_beside(path_)),
      ownership_(ownership) {
  // The rename would replace a device or a pipe, not write to it.
  std::error_code failure;
  const auto status = std::filesystem::status(path_, failure);
  if (!status_known(status)) throw write_error(path_, failure.message());
  if (exists(status) && !is_regular_file(status)) throw write_error(path_, "it is not an ordinary file");

  file_ = open((path_.parent_path() / ".").c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, usual_permissions);
  unnamed_ = file_ >= 0;
  if (unnamed_) return;
  // NFS and Lustre have no unnamed files. Try a named one now, but keep none until there are bytes for it.
  open_hidden();
  close(std::exchange(file_, -1));
  unlink(hidden_.c_str());
}

AtomicFile::~AtomicFile() {
  if (file_ >= 0) close(file_);
  unlink(hidden_.c_str());
}

void AtomicFile::open_hidden() {
  const std::scoped_lock lock(draft_names);
  cleaner_of_drafts.remove_at_exit(hidden_);
  file_ = open(hidden_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, usual_permissions);
  require(file_ >= 0);
}

void AtomicFile::write(std::string_view bytes) {
  if (file_ < 0) open_hidden();
  while (!bytes.empty()) {
    const ssize_t written = ::write(file_, bytes.data(), bytes.size());
    require(written >= 0);
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

Index AtomicFile::make_room(Index bytes) {
  if (file_ < 0) open_hidden();
  const Index start = lseek(file_, 0, SEEK_CUR);
  require(start >= 0 && ftruncate(file_, start + bytes) == 0);
  return start;
}

std::filesystem::path AtomicFile::share() {
  const std::scoped_lock lock(draft_names);
  if (unnamed_) cleaner_of_drafts.remove_at_exit(hidden_);
  name_hidden();
  std::error_code unknown;
  return absolute(hidden_, unknown);
}

void AtomicFile::name_hidden() {
  if (!std::exchange(unnamed_, false)) return;
  const std::string self = fmt::format("/proc/self/fd/{}", file_);
  require(linkat(AT_FDCWD, self.c_str(), AT_FDCWD, hidden_.c_str(), AT_SYMLINK_FOLLOW) == 0);
}

void AtomicFile::publish(std::span<AtomicFile* const> drafts) {
  for (AtomicFile* draft : drafts) {
    if (draft->file_ < 0) draft->open_hidden();
    draft->require(fsync(draft->file_) == 0);  // a network's disk may only now turn out to be full
    if (draft->ownership_ == Ownership::own) mark_as_output(draft->file_, draft->path_);
  }
  const std::scoped_lock lock(draft_names);
  const auto forget_previous = [&] {
    for (const AtomicFile* draft : drafts) unlink(draft->previous_.c_str());
  };
  std::size_t placed = 0;
  try {
    for (; placed < drafts.size(); ++placed) drafts[placed]->take_place();
  } catch (const Error&) {
    while (placed > 0) drafts[--placed]->give_way();
    forget_previous();
    throw;
  }
  forget_previous();
}

void AtomicFile::take_place() {
  name_hidden();
  std::error_code nothing_to_replace;
  std::filesystem::create_hard_link(path_, previous_, nothing_to_replace);
  require(std::rename(hidden_.c_str(), path_.c_str()) == 0);
}

void AtomicFile::give_way() const {
  if (std::rename(previous_.c_str(), path_.c_str()) != 0) unlink(path_.c_str());
}

void AtomicFile::abandon_all() {
  draft_names.lock();
  cleaner_of_drafts.finish();
}

void AtomicFile::require(bool succeeded) const {
  if (!succeeded) throw write_error(path_, std::strerror(errno));
}

Error write_error(const std::filesystem::path& path, std::string_view cause) {
  return {ErrorKind::output, fmt::format("cannot write {}: {}", path.string(), cause)};
}

}  // namespace tessera::io
