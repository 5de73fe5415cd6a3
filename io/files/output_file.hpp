#pragma once

#include <filesystem>
#include <functional>
#include <list>
#include <memory>
#include <string_view>

#include "io/files/atomic_file.hpp"
#include "tessera/context.hpp"

namespace tessera::io {

/// A file that appears whole or not at all: it is an AtomicFile of rank 0's until it is committed.
/// Calls are collective and throw `output`.
class OutputFile {
 public:
  OutputFile(Context context, std::filesystem::path path, Ownership ownership = Ownership::own);

  /// Only rank 0's bytes count.
  void write(std::string_view bytes);

  /// Lets the ranks that own tiles write the next `length` bytes, each its own part. It is false, and writes
  /// nothing, if one of them cannot reach the file.
  using WriteAt = std::function<void(Index offset, std::string_view bytes)>;
  [[nodiscard]] bool write_together(Index length, const std::function<void(const WriteAt&)>& write_parts);

  void commit();

  /// If one of them cannot be written, none appears.
  static void commit_together(std::list<OutputFile>& files);

 private:
  Context context_;
  std::filesystem::path path_;
  std::unique_ptr<AtomicFile> draft_;
};

/// Makes the folder and its parents, where they are missing. Throws `output` unless it takes new files.
void make_folder(const Context& context, const std::filesystem::path& path);

}  // namespace tessera::io
