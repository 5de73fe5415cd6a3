// Reads a file's contents from memory, in one process.
#pragma once

#include <gmock/gmock.h>

#include <complex>
#include <sstream>
#include <string>
#include <vector>

#include "io/files/reader.hpp"
#include "io/files/underflow.hpp"

namespace tessera::test {

using Rows = std::vector<std::vector<std::complex<double>>>;

struct Reading {
  io::Header header;
  Rows rows;
  std::vector<std::string> warnings;
};

inline Reading read_contents(const std::string& contents, const io::ReadRules& rules = {},
                             const std::string& file = "sample", const io::TextHints& hints = {}) {
  std::istringstream stream(contents);
  const auto reader = io::open_reader(stream, file, hints);
  const io::Header header = reader->header();
  Rows rows(static_cast<std::size_t>(header.rows), Rows::value_type(static_cast<std::size_t>(header.cols)));
  io::Underflows underflows(file, header, rules.single);
  for (bool more = true; more;) {
    const auto& entries = reader->read(2, rules);
    for (const io::FileEntry& entry : entries) {
      rows.at(static_cast<std::size_t>(entry.row)).at(static_cast<std::size_t>(entry.col)) += entry.value;
    }
    underflows.note(entries);
    more = !entries.empty();
  }
  std::vector<std::string> warnings = reader->take_warnings();
  if (const auto warning = underflows.settle()) warnings.push_back(*warning);
  return {header, rows, warnings};
}

inline void expect_warning(const std::string& contents, const Rows& rows, const std::string& warning,
                           const io::ReadRules& rules = {}) {
  const Reading reading = read_contents(contents, rules);
  EXPECT_EQ(reading.rows, rows) << contents;
  EXPECT_THAT(reading.warnings, ::testing::Contains(::testing::HasSubstr(warning))) << contents;
}

inline void expect_plain(const std::string& contents, const Rows& rows, const io::ReadRules& rules = {}) {
  const Reading reading = read_contents(contents, rules);
  EXPECT_EQ(reading.rows, rows) << contents;
  EXPECT_THAT(reading.warnings, ::testing::IsEmpty()) << contents;
}

/// Expects `invalid_input`, with a message that names the file and holds `cause`.
inline void expect_refused(const std::string& contents, const std::string& cause,
                           const io::ReadRules& rules = {}, const std::string& file = "sample") {
  try {
    const Rows rows = read_contents(contents, rules, file).rows;
    ADD_FAILURE() << contents << "\nwas read as " << ::testing::PrintToString(rows);
  } catch (const Error& error) {
    const std::string message = error.what();
    EXPECT_EQ(error.kind(), ErrorKind::invalid_input);
    EXPECT_TRUE(message.starts_with(file) && message.find(cause) != std::string::npos)
        << contents << "\ngave: " << message << "\nwithout: " << cause;
  }
}

}  // namespace tessera::test
