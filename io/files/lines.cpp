#include "io/files/lines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <utility>

namespace tessera::io {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t'; }

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view no_break_space = "\u00A0";  // in text from a web page
  while (!text.empty()) {
    if (is_blank(text.front())) {
      text.remove_prefix(1);
    } else if (is_blank(text.back())) {
      text.remove_suffix(1);
    } else if (text.starts_with(no_break_space)) {
      text.remove_prefix(no_break_space.size());
    } else if (text.ends_with(no_break_space)) {
      text.remove_suffix(no_break_space.size());
    } else {
      break;
    }
  }
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

void split_at_blanks(std::string_view text, Cells& words) {
  words.clear();
  for (text = trim(text); !text.empty(); text = trim(text.substr(words.back().size()))) {
    words.push_back(trim({text.begin(), std::ranges::find_if(text, is_blank)}));
  }
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 40;
  std::string shown(text.substr(0, longest));
  std::ranges::replace_if(shown, [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
  return fmt::format("'{}{}'", shown, text.size() > longest ? "..." : "");
}

Lines::Lines(std::istream& stream, std::string file) : stream_(stream), file_(std::move(file)) { rewind(); }

void Lines::rewind() {
  stream_.clear();
  stream_.seekg(0);
  rest_ = {};
  number_ = last_empty_ = 0;
}

std::optional<std::string_view> Lines::next() {
  constexpr std::string_view byte_order_mark = "\uFEFF";
  if (rest_.empty()) {
    const bool more = static_cast<bool>(std::getline(stream_, buffer_));
    if (stream_.bad()) throw error("the file cannot be read", number_ + 1);
    if (!more) return std::nullopt;
    rest_ = buffer_;
  }
  ++number_;
  std::string_view line = rest_.substr(0, rest_.find('\r'));
  rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
  if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
  if (line.find('\0') != std::string_view::npos) {
    throw error("this is not UTF-8 text, nor a format that tessera knows; save the matrix as CSV or .npy");
  }
  if (line.empty()) last_empty_ = number_;
  return line;
}

Error Lines::error(std::string_view cause, Index line) const {
  return {ErrorKind::invalid_input, fmt::format("{}, line {}: {}", file_, line, cause), line};
}

}  // namespace tessera::io
