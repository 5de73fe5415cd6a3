// NumPy's .npy format, versions 1 to 3.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "io/files/number.hpp"
#include "io/files/reader.hpp"

namespace tessera::io {
namespace {

template <class Stored>
Number decode(const char* bytes) {
  Stored stored;
  std::memcpy(&stored, bytes, sizeof(stored));
  const auto value = static_cast<double>(stored);
  if constexpr (std::is_integral_v<Stored>) {
    const bool beyond = value >= std::ldexp(1, std::numeric_limits<Stored>::digits);
    return {.value = value, .integer = true, .rounded = beyond || static_cast<Stored>(value) != stored};
  }
  return {value};
}

Number decode_half(const char* bytes) {
  const auto bits = static_cast<int>(decode<std::uint16_t>(bytes).value.real());
  const int exponent = (bits >> 10) & 31;
  const int fraction = bits & 1023;
  double magnitude = std::ldexp(exponent == 0 ? 2 * fraction : 1024 + fraction, exponent - 25);
  if (exponent == 31) magnitude = fraction == 0 ? HUGE_VAL : std::numeric_limits<double>::quiet_NaN();
  return {(bits >> 15) == 0 ? magnitude : -magnitude};
}

struct NpyType {
  std::string_view code;
  Index part_bytes;
  Number (*decode)(const char*);

  [[nodiscard]] bool complex() const { return code.starts_with('c'); }
  [[nodiscard]] Index bytes() const { return complex() ? 2 * part_bytes : part_bytes; }
};

constexpr auto npy_types = std::to_array<NpyType>({
    {"f2", 2, decode_half},
    {"f4", 4, decode<float>},
    {"f8", 8, decode<double>},
    {"c8", 4, decode<float>},
    {"c16", 8, decode<double>},
    {"i1", 1, decode<std::int8_t>},
    {"i2", 2, decode<std::int16_t>},
    {"i4", 4, decode<std::int32_t>},
    {"i8", 8, decode<std::int64_t>},
    {"b1", 1, decode<std::uint8_t>},
    {"u1", 1, decode<std::uint8_t>},
    {"u2", 2, decode<std::uint16_t>},
    {"u4", 4, decode<std::uint32_t>},
    {"u8", 8, decode<std::uint64_t>},
});

class NpyReader : public Reader {
 public:
  explicit NpyReader(const Input& input)
      : Reader(input.file), stream_(input.stream), bytes_(input.bytes), unread_(bytes_) {
    stream_.clear();
    stream_.seekg(0);
    const std::string dictionary = take_dictionary();
    read_type(value_of("descr", dictionary));
    read_shape(value_of("shape", dictionary), value_of("fortran_order", dictionary));
  }

  [[nodiscard]] double fraction_read() const override { return 1 - share(unread_, bytes_); }

  void go_to(Index entry) override {
    const Index place = stored_.offset + entry * stored_.entry_bytes();
    stream_.seekg(place);
    unread_ = bytes_ - place;
    const auto [rows, cols] = std::pair(header().rows, header().cols);
    next_ = header().order == Order::by_rows ? Position{entry / cols, entry % cols}
                                             : Position{entry % rows, entry / rows};
  }

 private:
  std::string take(Index bytes) {
    if (bytes > unread_) throw error("the file is cut short");
    std::string data(static_cast<std::size_t>(bytes), '\0');
    if (!stream_.read(data.data(), bytes)) throw error("the file cannot be read");
    unread_ -= bytes;
    return data;
  }

  std::string take_dictionary() {
    if (take(std::min(unread_, std::ssize(npy_magic))) != npy_magic) {
      throw error("this is not a file that numpy.save wrote");
    }
    const int version = static_cast<unsigned char>(take(2).front());
    if (version < 1 || version > 3) throw error(fmt::format("version {} of .npy is unknown", version));
    Index length = 0;
    for (int shift = 0; const char byte : take(version == 1 ? 2 : 4)) {
      length += Index{static_cast<unsigned char>(byte)} << shift;
      shift += 8;
    }
    std::string dictionary = take(length);
    std::erase(dictionary, ' ');
    std::ranges::replace(dictionary, '"', '\'');
    return dictionary;
  }

  // Without its quotes or parentheses.
  [[nodiscard]] std::string_view value_of(std::string_view key, std::string_view dictionary) const {
    const std::string label = fmt::format("'{}':", key);
    const std::size_t at = dictionary.find(label);
    if (at == std::string_view::npos) throw error(fmt::format("the header has no '{}'", key));
    const std::string_view rest = dictionary.substr(at + label.size());
    if (rest.starts_with('(') || rest.starts_with('\''))
      return rest.substr(1, rest.find_first_of("')", 1) - 1);
    return rest.substr(0, rest.find_first_of(",}"));
  }

  void read_type(std::string_view description) {
    const bool has_order = description.find_first_of("<>|=") == 0;
    const auto* const found =
        std::ranges::find(npy_types, description.substr(has_order ? 1 : 0), &NpyType::code);
    if (found == npy_types.end()) {
      throw error(fmt::format("the type {} is not a float, complex or integer of up to 64 bits a part",
                              excerpt(description)));
    }
    stored_ = {bytes_ - unread_, static_cast<std::size_t>(found - npy_types.begin()),
               description.starts_with(std::endian::native == std::endian::little ? '>' : '<')};
  }

  void read_shape(std::string_view shape, std::string_view fortran_order) {
    if (fortran_order != "True" && fortran_order != "False")
      throw error("fortran_order is not True or False");
    std::vector<Index> sizes;
    for (std::string_view rest = shape; !rest.empty();) {
      std::string_view digits = rest.substr(0, rest.find(','));
      rest.remove_prefix(std::min(digits.size() + 1, rest.size()));
      if (digits.ends_with('L')) digits.remove_suffix(1);  // from Python 2
      const auto size = parse_natural(digits);
      if (!size || sizes.size() == 2) {
        throw error(fmt::format("the shape {} is not that of a matrix or a vector", excerpt(shape)));
      }
      sizes.push_back(*size);
    }
    const bool one_dimensional = sizes.size() < 2;
    sizes.resize(2, 1);
    const double promised = static_cast<double>(sizes[0]) * static_cast<double>(sizes[1]) *
                            static_cast<double>(stored_.entry_bytes());
    if (promised != static_cast<double>(unread_)) {
      throw error(fmt::format("the header promises {:.0f} bytes for {} x {} entries, and {} follow it",
                              promised, sizes[0], sizes[1], unread_));
    }
    set_header({sizes[0], sizes[1], fortran_order == "True" ? Order::by_columns : Order::by_rows,
                npy_types.at(stored_.type).complex(), one_dimensional},
               stored_);
  }

  bool advance() override {
    constexpr Index chunk_entries = 1024;
    const Index step = stored_.entry_bytes();
    std::string chunk = take(std::min(unread_, chunk_entries * step));
    for (char* bytes = chunk.data(); bytes != chunk.data() + chunk.size(); bytes += step) {
      emit(next_.row, next_.col, stored_.decode(bytes));
      if (header().order == Order::by_rows) {
        if (++next_.col == header().cols) next_ = {next_.row + 1, 0};
      } else if (++next_.row == header().rows) {
        next_ = {0, next_.col + 1};
      }
    }
    return !chunk.empty();
  }

  std::istream& stream_;
  Index bytes_;
  Index unread_;
  NpyEncoding stored_;
  Position next_;
};

}  // namespace

Index NpyEncoding::entry_bytes() const { return npy_types.at(type).bytes(); }

std::string_view NpyEncoding::native_code() const { return swapped ? "" : npy_types.at(type).code; }

Number NpyEncoding::decode(char* bytes) const {
  const NpyType& stored = npy_types.at(type);
  const auto part_at = [&](char* part) {
    if (swapped) std::reverse(part, part + stored.part_bytes);
    return stored.decode(part);
  };
  const Number first = part_at(bytes);
  return stored.complex() ? complex_from(first, part_at(bytes + stored.part_bytes)) : first;
}

std::unique_ptr<Reader> open_npy(const Input& input) { return std::make_unique<NpyReader>(input); }

}  // namespace tessera::io
