#include "io/files/output_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "io/files/descriptor.hpp"
#include "io/files/first_rank.hpp"

namespace tessera::io {

OutputFile::OutputFile(Context context, std::filesystem::path path, Ownership ownership)
    : context_(std::move(context)), path_(std::move(path)) {
  on_first_rank(context_, [&] { draft_ = std::make_unique<AtomicFile>(path_, ownership); });
}

void OutputFile::write(std::string_view bytes) {
  on_first_rank(context_, [&] { draft_->write(bytes); });
}

// The file has its full length before the others open it, and they do not read it. So an NFS client sends
// only the bytes that it was given, and not whole pages that other ranks have a part of.
bool OutputFile::write_together(Index length, const std::function<void(const WriteAt&)>& write_parts) {
  Index start = 0;
  std::string shared;
  on_first_rank(context_, [&] {
    start = draft_->make_room(length);
    if (context_.grid_ranks().size() > 1) shared = draft_->share();
  });
  broadcast(context_, start);
  broadcast_sequence(context_, shared);
  const FileDescriptor other(draft_ ? -1 : open(shared.c_str(), O_WRONLY | O_CLOEXEC));
  const int file = draft_ ? draft_->descriptor() : other.number();
  if (!holds_on_grid(context_, file >= 0)) return false;

  const auto require = [&](bool succeeded) {
    if (!succeeded) throw write_error(path_, std::strerror(errno));
  };
  write_parts([&](Index offset, std::string_view bytes) {
    for (Index done = 0; done < std::ssize(bytes);) {
      const Index written = pwrite(file, bytes.data() + done, bytes.size() - static_cast<std::size_t>(done),
                                   start + offset + done);
      require(written >= 0);
      done += written;
    }
  });
  on_every_rank(context_, [&] { require(!other.is_open() || fsync(file) == 0); });
  return true;
}

void OutputFile::commit() {
  on_first_rank(context_, [&] { AtomicFile::publish(std::array{draft_.get()}); });
}

void OutputFile::commit_together(std::list<OutputFile>& files) {
  if (files.empty()) return;
  std::vector<AtomicFile*> drafts;
  for (const OutputFile& file : files) drafts.push_back(file.draft_.get());
  on_first_rank(files.front().context_, [&] { AtomicFile::publish(drafts); });
}

void make_folder(const Context& context, const std::filesystem::path& path) {
  on_first_rank(context, [&] {
    std::error_code failure;
    std::filesystem::create_directories(path, failure);
    if (failure) throw write_error(path, failure.message());
    if (access(path.c_str(), W_OK) != 0) throw write_error(path, std::strerror(errno));
  });
}

}  // namespace tessera::io
