// Readers of matrix files. They work on a stream, in one process; MatrixFile distributes their entries to the
// ranks.
#pragma once

#include <complex>
#include <cstdint>
#include <istream>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/files/lines.hpp"
#include "io/files/number.hpp"
#include "tessera/files.hpp"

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

/// What settles a text file that could be read in two ways.
struct TextHints {
  std::optional<Labels> labels = std::nullopt;
  std::optional<char> decimal = std::nullopt;
  std::optional<Index> rows = std::nullopt;  ///< As many as the file should have.
};

struct FileEntry {
  Index row = 0;
  Index col = 0;
  std::complex<double> value;
  bool underflows = false;  ///< The precision holds it as 0, or with few digits. `Underflows` judges it.
};

/// What stands between a file's number and the precision, from the mildest on.
enum class Flaw : std::uint8_t { none, rounded, underflows, unusable };

[[nodiscard]] Flaw flaw_of(const Number& number, bool single);

/// Where and how a .npy file stores its entries. It means the same in every process.
struct NpyEncoding {
  Index offset = 0;
  std::size_t type = 0;
  bool swapped = false;

  [[nodiscard]] Index entry_bytes() const;
  /// Such as "f8", or empty if the bytes are in the other order.
  [[nodiscard]] std::string_view native_code() const;
  /// It may reorder the bytes.
  [[nodiscard]] Number decode(char* bytes) const;
};

/// Anything broken or ambiguous throws `invalid_input`, with the file, the line and the cause.
class Reader {
 public:
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  virtual ~Reader() = default;

  [[nodiscard]] const Header& header() const { return header_; }
  /// Those since the last call.
  [[nodiscard]] std::vector<std::string> take_warnings() { return std::exchange(warnings_, {}); }

  /// The next `count` entries or a few more, all finite. None means that the file was whole, and has ended.
  [[nodiscard]] const std::vector<FileEntry>& read(std::size_t count, const ReadRules& rules);
  [[nodiscard]] virtual double fraction_read() const = 0;

  /// For a file whose entries lie at fixed places. Reading can then go on from any of them.
  [[nodiscard]] std::optional<NpyEncoding> encoding() const { return unpacked_ ? std::nullopt : encoding_; }
  virtual void go_to(Index /*entry*/) {}

 protected:
  explicit Reader(std::string file) : file_(std::move(file)) {}

  /// Emits some entries, or returns false at the end.
  virtual bool advance() = 0;

  /// The line that is being read, if the format has lines.
  [[nodiscard]] virtual std::optional<Index> line() const { return std::nullopt; }

  void emit(Index row, Index col, const Number& number);
  [[nodiscard]] static double share(Index part, Index whole) {
    return whole == 0 ? 1 : static_cast<double>(part) / static_cast<double>(whole);
  }
  void set_header(const Header& header, std::optional<NpyEncoding> encoding = std::nullopt);
  void warn(std::string_view warning);
  [[nodiscard]] Error error(std::string_view cause, std::optional<Index> index = std::nullopt) const;

 private:
  friend std::unique_ptr<Reader> open_reader(std::istream&, const std::string&, const TextHints&);

  std::unique_ptr<std::istream> unpacked_;  // what it reads, if the file is compressed
  std::string file_;
  Header header_;
  std::optional<NpyEncoding> encoding_;
  std::vector<std::string> warnings_;
  ReadRules rules_;
  bool has_rounded_ = false;
  std::vector<FileEntry> batch_;
};

/// Tells the format from the contents, and reads the header. The stream must be able to seek, and must
/// outlive the reader.
[[nodiscard]] std::unique_ptr<Reader> open_reader(std::istream& stream, const std::string& file,
                                                  const TextHints& hints = {});

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// What the reader of one format gets.
struct Input {
  std::istream& stream;
  const std::string& file;
  Index bytes;
  TextHints hints;
};

[[nodiscard]] std::unique_ptr<Reader> open_npy(const Input& input);
[[nodiscard]] std::unique_ptr<Reader> open_market(const Input& input);
[[nodiscard]] std::unique_ptr<Reader> open_octave(const Input& input);
[[nodiscard]] std::unique_ptr<Reader> open_text(const Input& input);

}  // namespace tessera::io
