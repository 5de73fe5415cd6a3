#pragma once

#include <cstdio>
#include <filesystem>
#include <string_view>

#include "tessera/context.hpp"

namespace tessera::io {

/// A file that appears whole or not at all: rank 0 writes it under another name, until `commit`.
/// Calls are collective and throw `output`. Only rank 0's bytes count.
class OutputFile {
 public:
  OutputFile(Context context, std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  void commit();

 private:
  void require(bool succeeded) const;

  Context context_;
  std::filesystem::path path_;
  std::filesystem::path draft_;
  std::FILE* file_ = nullptr;
};

/// Makes the folder and its parents, where they are missing.
void make_folder(const Context& context, const std::filesystem::path& path);

}  // namespace tessera::io
