// Entries that are too small for the precision. They read as 0 where that changes nothing.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/files/reader.hpp"

namespace tessera::io {

/// Watches a file's entries go by, in one process.
class Underflows {
 public:
  Underflows(std::string file, const Header& header, bool single);

  void note(std::span<const FileEntry> entries);

  /// Throws `invalid_input` if one of them would count once the rows and columns are scaled. Returns a
  /// warning unless a leading diagonal shows that no scaling makes them count.
  [[nodiscard]] std::optional<std::string> settle() const;

  /// The first one.
  [[nodiscard]] std::optional<Position> first() const { return first_; }

 private:
  struct Line {
    double largest = 0;
    double diagonal = 0;
    std::optional<Position> lost;
  };

  std::string file_;
  bool single_;
  // Only a shorter side is scaled. The other is left empty.
  std::vector<Line> rows_;
  std::vector<Line> cols_;
  std::optional<Position> first_;
};

[[nodiscard]] Error underflow_error(const std::string& file, Position place, bool single);

/// For the 2n − 1 diagonals of a Toeplitz matrix, as magnitudes. Whether those that underflowed are
/// negligible under the best scaling by a geometric diagonal, which keeps the structure.
[[nodiscard]] bool underflows_are_negligible(std::span<const double> diagonals, std::size_t middle,
                                             bool single);

/// Beside a number of this size, what underflows is below the rounding.
[[nodiscard]] double smallest_normal(bool single);

}  // namespace tessera::io
