#include "io/files/output_file.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <system_error>
#include <utility>
#include <vector>

#include "io/files/first_rank.hpp"

namespace tessera::io {

OutputFile::OutputFile(Context context, const std::filesystem::path& path) : context_(std::move(context)) {
  on_first_rank(context_, [&] { draft_ = std::make_unique<AtomicFile>(path); });
}

void OutputFile::write(std::string_view bytes) {
  on_first_rank(context_, [&] { draft_->write(bytes); });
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
