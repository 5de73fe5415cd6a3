#include "io/files/output_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <system_error>
#include <utility>

#include "io/files/first_rank.hpp"
#include "tessera/error.hpp"

namespace tessera::io {
namespace {

Error write_error(const std::filesystem::path& path, std::string_view cause) {
  return {ErrorKind::output, fmt::format("cannot write {}: {}", path.string(), cause)};
}

}  // namespace

OutputFile::OutputFile(Context context, std::filesystem::path path)
    : context_(std::move(context)), path_(std::move(path)) {
  on_first_rank(context_, [&] {
    // The rename would replace a device or a pipe, not write to it.
    std::error_code missing;
    const auto status = std::filesystem::status(path_, missing);
    if (exists(status) && !is_regular_file(status)) throw write_error(path_, "it is not an ordinary file");
    draft_ = path_.parent_path() / fmt::format(".{}.{}.part", path_.filename().string(), getpid());
    file_ = std::fopen(draft_.c_str(), "wb");
    require(file_ != nullptr);
  });
}

OutputFile::~OutputFile() {
  if (file_ != nullptr) std::fclose(file_);
  if (!draft_.empty()) std::remove(draft_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  on_first_rank(context_, [&] {
    require(bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), file_) == bytes.size());
  });
}

void OutputFile::commit() {
  on_first_rank(context_, [&] {
    require(std::fclose(std::exchange(file_, nullptr)) == 0);
    require(std::rename(draft_.c_str(), path_.c_str()) == 0);
    draft_.clear();
  });
}

void OutputFile::require(bool succeeded) const {
  if (!succeeded) throw write_error(path_, std::strerror(errno));
}

void make_folder(const Context& context, const std::filesystem::path& path) {
  on_first_rank(context, [&] {
    std::error_code failure;
    std::filesystem::create_directories(path, failure);
    if (failure) throw write_error(path, failure.message());
  });
}

}  // namespace tessera::io
