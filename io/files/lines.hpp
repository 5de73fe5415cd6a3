// Text, a line and a word at a time.
#pragma once

#include <istream>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tessera/error.hpp"

namespace tessera::io {

using Cells = std::vector<std::string_view>;

[[nodiscard]] std::string_view trim(std::string_view text);
[[nodiscard]] std::string lower_case(std::string_view text);
void split_at_blanks(std::string_view text, Cells& words);

/// For a message: in quotes, and cut short if it is long.
[[nodiscard]] std::string excerpt(std::string_view text);

/// Lines end with LF, CRLF or CR. A byte-order mark is dropped.
class Lines {
 public:
  /// Starts at the beginning of the stream, and names `file` in errors.
  Lines(std::istream& stream, std::string file);

  /// It lasts until the next call.
  [[nodiscard]] std::optional<std::string_view> next();
  void rewind();

  /// Of the latest line, from 1.
  [[nodiscard]] Index number() const { return number_; }
  /// Of the latest empty line, or 0.
  [[nodiscard]] Index last_empty() const { return last_empty_; }

  [[nodiscard]] Error error(std::string_view cause) const { return error(cause, number_); }
  [[nodiscard]] Error error(std::string_view cause, Index line) const;

 private:
  std::istream& stream_;
  std::string file_;
  std::string buffer_;
  std::string_view rest_;  // of the buffer, after a CR
  Index number_ = 0;
  Index last_empty_ = 0;
};

}  // namespace tessera::io
