// Reads a file's contents from memory, in one process.
#pragma once

#include <gtest/gtest.h>

#include <complex>
#include <sstream>
#include <string>
#include <vector>

#include "io/files/reader.hpp"

namespace tessera::test {

using Rows = std::vector<std::vector<std::complex<double>>>;

struct Reading {
  io::Header header;
  Rows rows;
  std::vector<std::string> warnings;
};

inline Reading read_contents(const std::string& contents, const io::ReadRules& rules = {},
                             const std::string& file = "sample") {
  std::istringstream stream(contents);
  const auto reader = io::open_reader(stream, file);
  const io::Header header = reader->header();
  Rows rows(static_cast<std::size_t>(header.rows), Rows::value_type(static_cast<std::size_t>(header.cols)));
  for (bool more = true; more;) {
    const auto& entries = reader->read(2, rules);
    for (const io::FileEntry& entry : entries) {
      rows.at(static_cast<std::size_t>(entry.row)).at(static_cast<std::size_t>(entry.col)) += entry.value;
    }
    more = !entries.empty();
  }
  return {header, rows, reader->warnings()};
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
