// The public matrices in the folder that TESSERA_TEST_DATA names, and what their manifests say of them.
#pragma once

#include <algorithm>
#include <complex>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "tessera/types.hpp"

namespace tessera::test {

/// Empty without TESSERA_TEST_DATA.
inline std::filesystem::path data_path(const std::string& name) {
  const char* const data = std::getenv("TESSERA_TEST_DATA");
  return data == nullptr ? std::filesystem::path() : std::filesystem::path(data) / name;
}

using ManifestRow = std::map<std::string, std::string>;

/// The rows of a data folder's MANIFEST.tsv, each with its file's `path`. None without TESSERA_TEST_DATA.
inline std::vector<ManifestRow> manifest(const std::string& subfolder) {
  const std::filesystem::path folder = data_path(subfolder);
  if (folder.empty()) return {};
  std::ifstream file(folder / "MANIFEST.tsv");
  file.exceptions(file ? std::ios::badbit : std::ios::failbit);
  std::string heading;
  std::getline(file, heading);
  std::vector<ManifestRow> rows;
  for (std::string line; std::getline(file, line);) {
    ManifestRow& row = rows.emplace_back();
    std::istringstream names(heading);
    std::istringstream cells(line);
    for (std::string name; std::getline(names, name, '\t');)
      std::getline(cells, row[name.substr(0, name.find(' '))], '\t');
    row["path"] = folder / row["file"];
  }
  return rows;
}

inline ManifestRow row_for(const std::string& file, const std::vector<ManifestRow>& rows) {
  const auto found = std::ranges::find(rows, file, [](const ManifestRow& row) { return row.at("file"); });
  if (found == rows.end()) throw std::out_of_range("the manifest has no " + file);
  return *found;
}

inline LogDet<std::complex<double>> determinant_in(const ManifestRow& row) {
  double real = 0;
  double imaginary = 0;
  std::istringstream(row.at("sign") + " 0") >> real >> imaginary;
  return {{real, imaginary}, std::stod(row.at("logabsdet"))};
}

}  // namespace tessera::test
