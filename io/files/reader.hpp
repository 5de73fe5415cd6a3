// Readers of matrix files. They work on a stream, in one process; MatrixFile deals their entries to the
// ranks.
#pragma once

#include <complex>
#include <cstdint>
#include <istream>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/files/lines.hpp"
#include "tessera/matrix.hpp"

namespace tessera::io {

/// By rows or by columns, every entry comes once. Scattered entries add up.
enum class Order : std::uint8_t { by_rows, by_columns, scattered };

struct Header {
  Index rows = 0;
  Index cols = 0;
  Order order = Order::scattered;
  bool complex = false;
  bool one_dimensional = false;  ///< NumPy would load it as a vector.
};

struct ReadRules {
  bool single = false;                              ///< Values must fit single precision.
  std::optional<Triangle> triangle = std::nullopt;  ///< The other one reads as zeros, whatever it holds.
};

using FileEntry = Entry<std::complex<double>>;

/// Anything broken or ambiguous throws `invalid_input`, with the file, the line and the cause.
class Reader {
 public:
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  virtual ~Reader() = default;

  [[nodiscard]] const Header& header() const { return header_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  /// The next `count` entries or a few more, all finite. None means that the file was whole, and has ended.
  [[nodiscard]] const std::vector<FileEntry>& read(std::size_t count, const ReadRules& rules);
  [[nodiscard]] virtual double fraction_read() const = 0;

 protected:
  explicit Reader(std::string file) : file_(std::move(file)) {}

  /// Emits some entries, or returns false at the end.
  virtual bool advance() = 0;

  /// The line that is being read, if the format has lines.
  [[nodiscard]] virtual std::optional<Index> line() const { return std::nullopt; }

  void emit(Index row, Index col, std::complex<double> value, bool in_range = true);
  [[nodiscard]] static double share(Index part, Index whole) {
    return whole == 0 ? 1 : static_cast<double>(part) / static_cast<double>(whole);
  }
  void set_header(const Header& header);
  void warn(std::string_view warning);
  [[nodiscard]] Error error(std::string_view cause, std::optional<Index> index = std::nullopt) const;

 private:
  std::string file_;
  Header header_;
  std::vector<std::string> warnings_;
  ReadRules rules_;
  std::vector<FileEntry> batch_;
};

/// Tells the format from the contents, and reads the header. The stream must be able to seek, and must
/// outlive the reader.
[[nodiscard]] std::unique_ptr<Reader> open_reader(std::istream& stream, const std::string& file);

inline constexpr std::string_view npy_magic = "\x93NUMPY";

[[nodiscard]] std::unique_ptr<Reader> open_npy(std::istream& stream, const std::string& file, Index bytes);
[[nodiscard]] std::unique_ptr<Reader> open_market(std::istream& stream, const std::string& file, Index bytes);
[[nodiscard]] std::unique_ptr<Reader> open_text(std::istream& stream, const std::string& file);

}  // namespace tessera::io
