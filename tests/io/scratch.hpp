#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "io/files/first_rank.hpp"

namespace tessera::test {

/// A temporary folder that rank 0 makes and removes. Its calls are collective.
class Scratch {
 public:
  explicit Scratch(Context context) : context_(std::move(context)) {
    io::on_first_rank(context_, [&] {
      folder_ = (std::filesystem::temp_directory_path() / "tessera-test-XXXXXX").string();
      if (mkdtemp(folder_.data()) == nullptr) std::abort();
    });
    io::broadcast_sequence(context_, folder_);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    if (context_.rank() == 0) std::filesystem::remove_all(folder_, ignored);
  }

  [[nodiscard]] std::string path(std::string_view name) const { return folder_ + '/' + std::string(name); }

  /// Returns the file's path.
  [[nodiscard]] std::string save(std::string_view name, std::string_view contents) const {
    io::on_first_rank(context_, [&] { std::ofstream(path(name), std::ios::binary) << contents; });
    return path(name);
  }

  [[nodiscard]] std::string contents(std::string_view name) const {
    std::ostringstream bytes;
    if (context_.rank() == 0) bytes << std::ifstream(path(name), std::ios::binary).rdbuf();
    std::string text = bytes.str();
    io::broadcast_sequence(context_, text);
    return text;
  }

  /// Hidden ones too.
  [[nodiscard]] Index file_count(std::string_view subfolder = "") const {
    Index count = 0;
    if (context_.rank() == 0) count = std::distance(std::filesystem::directory_iterator(path(subfolder)), {});
    io::broadcast(context_, count);
    return count;
  }

 private:
  Context context_;
  std::string folder_;
};

}  // namespace tessera::test
