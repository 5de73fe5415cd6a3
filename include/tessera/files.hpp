// Matrices in files, in the formats that docs/files.md describes. Every rank passes the same path. Each reads
// and writes its own tiles of a .npy file, if they share a file system. Other files pass through rank 0.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "tessera/matrix.hpp"

namespace tessera {

/// Which of a table's sides have labels: the rows in the first column, and the columns in a header.
struct Labels {
  bool rows = false;
  bool columns = false;
};

struct LoadOptions {
  /// Only this triangle is read. The other becomes zeros, whatever the file holds there.
  std::optional<Triangle> triangle{};
  /// These two settle a text file that could be read in two ways, as `--labels` and `--decimal` do.
  std::optional<Labels> labels{};
  std::optional<char> decimal_mark{};
  /// Gets rank 0's warnings, such as that an integer was rounded. By default they go to standard error.
  std::function<void(const std::string&)> warn{};
};

struct FileInfo {
  Index rows = 0;
  Index cols = 0;
  bool is_complex = false;
};

[[nodiscard]] FileInfo file_info(const Context& context, const std::filesystem::path& path,
                                 const LoadOptions& options = {});

/// The contents tell the format, and a vector becomes one column. Throws `invalid_input` for a file that is
/// broken or ambiguous, has a NaN or an infinity, or is complex while T is not.
template <Scalar T>
[[nodiscard]] Matrix<T> load(const Context& context, const std::filesystem::path& path,
                             const LoadOptions& options = {});

/// The name ends in .npy, .mtx or .csv. The file appears whole, or the call throws `output` and leaves the
/// one that was there.
template <Scalar T>
void save(const std::filesystem::path& path, const Matrix<T>& a);

}  // namespace tessera
