// libFuzzer's target for the readers; tests/fuzz/run builds it. Any bytes must give either a clear
// error, or finite entries that are what the header promised.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <string>

#include "io/files/reader.hpp"

namespace tessera::io {
namespace {

void require(bool holds, const char* claim) {
  if (holds) return;
  std::fprintf(stderr, "It is not true that %s\n", claim);
  std::abort();
}

void check_entry(const FileEntry& entry, const Header& header, Index count) {
  require(entry.row >= 0 && entry.row < header.rows && entry.col >= 0 && entry.col < header.cols,
          "entries lie inside the matrix");
  require(std::isfinite(entry.value.real()) && std::isfinite(entry.value.imag()), "entries are finite");
  require(header.complex || entry.value.imag() == 0, "a real matrix has real entries");
  if (header.order == Order::scattered) return;
  const bool by_rows = header.order == Order::by_rows;
  require(count == (by_rows ? entry.row * header.cols + entry.col : entry.col * header.rows + entry.row),
          "entries come in order");
}

void read_all(const std::string& contents, const ReadRules& rules, const TextHints& hints) {
  std::istringstream stream(contents);
  const auto reader = open_reader(stream, "sample", hints);
  const Header header = reader->header();
  require(header.rows >= 0 && header.cols >= 0, "sizes are not negative");
  Index count = 0;
  for (bool more = true; more;) {
    const auto& entries = reader->read(64, rules);
    for (const FileEntry& entry : entries) check_entry(entry, header, count++);
    require(reader->fraction_read() >= 0 && reader->fraction_read() <= 1, "progress is a fraction");
    more = !entries.empty();
  }
  require(header.order == Order::scattered || count == header.rows * header.cols, "no entry is missing");
}

}  // namespace
}  // namespace tessera::io

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using namespace tessera;
  io::ReadRules rules{.single = size % 2 == 1};
  if (size % 3 == 0) rules.triangle = Triangle::lower;
  io::TextHints hints;
  if (size % 5 == 0) hints.labels = {size % 2 == 0, size % 3 == 0};
  if (size % 7 == 0) hints.decimal = size % 2 == 0 ? ',' : '.';
  try {
    io::read_all({bytes, bytes + size}, rules, hints);
  } catch (const Error& error) {
    const std::string_view message = error.what();
    io::require(error.kind() == ErrorKind::invalid_input && message.starts_with("sample"),
                "errors name the file");
    io::require(message.size() < 400 && message.find('\n') == std::string_view::npos, "an error is one line");
    io::require(!message.ends_with("changed while it was read"), "both passes over a text agree");
  }
  return 0;
}
