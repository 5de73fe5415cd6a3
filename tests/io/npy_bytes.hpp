#pragma once

#include <string>
#include <string_view>

namespace tessera::test {

inline std::string npy(const std::string& type, const std::string& shape, std::string_view data,
                       const std::string& fortran_order = "False", char version = 1) {
  const std::string dictionary =
      "{'descr': '" + type + "', 'fortran_order': " + fortran_order + ", 'shape': (" + shape + "), }  \n";
  std::string length(version == 1 ? 2 : 4, '\0');
  length[0] = static_cast<char>(dictionary.size());
  return std::string("\x93NUMPY") + version + '\0' + length + dictionary + std::string(data);
}

}  // namespace tessera::test
