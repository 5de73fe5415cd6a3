#pragma once

#include <filesystem>
#include <list>
#include <memory>
#include <string_view>

#include "io/files/atomic_file.hpp"
#include "tessera/context.hpp"

namespace tessera::io {

/// A file that appears whole or not at all: it is a Draft of rank 0's until it is committed.
/// Calls are collective and throw `output`. Only rank 0's bytes count.
class OutputFile {
 public:
  OutputFile(Context context, const std::filesystem::path& path);

  void write(std::string_view bytes);
  void commit();

  /// If one of them cannot be written, none appears.
  static void commit_together(std::list<OutputFile>& files);

 private:
  Context context_;
  std::unique_ptr<AtomicFile> draft_;
};

/// Makes the folder and its parents, where they are missing. Throws `output` unless it takes new files.
void make_folder(const Context& context, const std::filesystem::path& path);

}  // namespace tessera::io
