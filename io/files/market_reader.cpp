// The Matrix Market format.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "io/files/number.hpp"
#include "io/files/reader.hpp"

namespace tessera::io {
namespace {

class MarketReader : public Reader {
 public:
  explicit MarketReader(const Input& input) : Reader(input.file), lines_(input.stream, input.file) {
    read_banner();
    read_sizes(input.bytes);
  }

  [[nodiscard]] double fraction_read() const override { return share(seen_, promised_); }

 private:
  // In the order in which `read_banner` lists their names.
  enum class Field : std::uint8_t { real, double_real, integer, unsigned_integer, complex, pattern };
  enum class Mirror : std::uint8_t { none, symmetric, skew, hermitian };

  [[nodiscard]] std::optional<Index> line() const override { return std::max<Index>(lines_.number(), 1); }

  // The words of the next line that has any, without comments.
  bool next_words() {
    while (const auto text = lines_.next()) {
      split_at_blanks(text->substr(0, text->find('%')), words_);
      if (!words_.empty()) return true;
    }
    return false;
  }

  [[nodiscard]] std::ptrdiff_t choice(std::size_t word, std::initializer_list<std::string_view> names) const {
    const auto* const found = std::ranges::find(names, words_[word]);
    if (found != names.end()) return found - names.begin();
    throw error(
        fmt::format("the banner has {} where {} belongs", excerpt(words_[word]), fmt::join(names, " or ")));
  }

  void read_banner() {
    auto text = lines_.next();
    while (text && trim(*text).empty()) text = lines_.next();
    const std::string banner = lower_case(text.value_or(""));
    split_at_blanks(banner, words_);
    if (words_.size() != 5 || !words_[0].ends_with("%matrixmarket") || words_[1] != "matrix") {
      throw error("the file must start with a banner such as '%%MatrixMarket matrix array real general'");
    }
    coordinate_ = choice(2, {"array", "coordinate"}) == 1;
    field_ = static_cast<Field>(
        choice(3, {"real", "double", "integer", "unsigned-integer", "complex", "pattern"}));
    mirror_ = static_cast<Mirror>(choice(4, {"general", "symmetric", "skew-symmetric", "hermitian"}));
    if (field_ == Field::pattern && !coordinate_) throw error("a pattern needs the coordinate format");
    if (field_ == Field::unsigned_integer && mirror_ == Mirror::skew)
      throw error("unsigned integers cannot be skew-symmetric; save the matrix as 'general'");
  }

  void read_sizes(Index bytes) {
    if (!next_words() || words_.size() != (coordinate_ ? 3 : 2)) {
      throw error(fmt::format("expected the sizes, as 'rows columns{}'", coordinate_ ? " entries" : ""));
    }
    const Index rows = natural(0);
    const Index cols = natural(1);
    if (mirror_ != Mirror::none && rows != cols) {
      throw error(fmt::format("a matrix with a symmetry must be square, not {} x {}", rows, cols));
    }
    // In floating point, which cannot overflow. An entry takes a digit and a line end at the least.
    const auto m = static_cast<double>(rows);
    double promised = m * static_cast<double>(cols);
    if (mirror_ != Mirror::none) promised = m * (mirror_ == Mirror::skew ? m - 1 : m + 1) / 2;
    if (coordinate_) promised = static_cast<double>(natural(2));
    if (2 * promised > static_cast<double>(bytes)) {
      throw error(fmt::format("the header promises {:.0f} entries, more than the file's {} bytes can hold",
                              promised, bytes));
    }
    promised_ = static_cast<Index>(promised);
    next_ = {first_stored_row(0), 0};
    const bool every_entry = !coordinate_ && mirror_ == Mirror::none;
    set_header({rows, cols, every_entry ? Order::by_columns : Order::scattered, field_ == Field::complex});
  }

  bool advance() override {
    if (!next_words()) {
      if (seen_ == promised_) return false;
      throw error(fmt::format("the file ends after {} of its {} entries", seen_, promised_));
    }
    if (++seen_ > promised_) throw error(fmt::format("the header promised only {} entries", promised_));
    const std::size_t first = coordinate_ ? 2 : 0;
    const std::size_t count = first + (field_ == Field::pattern ? 0 : 1) + (field_ == Field::complex ? 1 : 0);
    if (words_.size() != count) {
      throw error(fmt::format("this line has {} numbers, and the banner calls for {}", words_.size(), count));
    }
    const Position place = coordinate_ ? written_place() : next_place();
    Number number = field_ == Field::pattern ? Number{1} : real(first);
    if (field_ == Field::complex) number = complex_from(number, real(first + 1));
    emit(place.row, place.col, number);
    if (mirror_ != Mirror::none) emit_mirror_image(place, number);
    return true;
  }

  void emit_mirror_image(Position place, Number number) {
    if (place.row == place.col) {
      if (mirror_ != Mirror::skew || number.value == 0.0) return;
      throw error("a skew-symmetric matrix has zeros on its diagonal");
    }
    const Triangle triangle = place.row > place.col ? Triangle::lower : Triangle::upper;
    if (stored_ && stored_ != triangle) {
      throw error("there are entries on both sides of the diagonal; store one triangle, or write 'general'");
    }
    stored_ = triangle;
    if (mirror_ == Mirror::skew) number.value = -number.value;
    if (mirror_ == Mirror::hermitian) number.value = std::conj(number.value);
    emit(place.col, place.row, number);
  }

  [[nodiscard]] Index first_stored_row(Index col) const {
    if (mirror_ == Mirror::none) return 0;
    return mirror_ == Mirror::skew ? col + 1 : col;
  }

  Position next_place() {
    const Position place = next_;
    if (++next_.row == header().rows) next_ = {first_stored_row(place.col + 1), place.col + 1};
    return place;
  }

  [[nodiscard]] Position written_place() const {
    const Index row = natural(0);
    const Index col = natural(1);
    if (row >= 1 && col >= 1 && row <= header().rows && col <= header().cols) return {row - 1, col - 1};
    throw error(fmt::format("({}, {}) is outside the {} x {} matrix, whose rows and columns count from 1",
                            row, col, header().rows, header().cols));
  }

  [[nodiscard]] Index natural(std::size_t word) const {
    if (const auto value = parse_natural(words_[word])) return *value;
    throw error(fmt::format("{} is not a size or an index", excerpt(words_[word])));
  }

  [[nodiscard]] Number real(std::size_t word) const {
    const std::string_view text = words_[word];
    const auto number = parse_number(text);
    if (!number || number->complex || text.find(',') != std::string_view::npos) {
      throw error(fmt::format("{} is not a real number with a decimal point", excerpt(text)));
    }
    const bool whole = field_ == Field::integer || field_ == Field::unsigned_integer;
    if (whole && std::abs(std::fmod(number->value.real(), 1)) > 0) {
      throw error(fmt::format("{} is not an integer, as the banner says", excerpt(text)));
    }
    return *number;
  }

  Lines lines_;
  Cells words_;
  bool coordinate_ = false;
  Field field_ = Field::real;
  Mirror mirror_ = Mirror::none;
  Index promised_ = 0;
  Index seen_ = 0;
  Position next_;  // of an array's next entry
  std::optional<Triangle> stored_;
};

}  // namespace

std::unique_ptr<Reader> open_market(const Input& input) { return std::make_unique<MarketReader>(input); }

}  // namespace tessera::io
