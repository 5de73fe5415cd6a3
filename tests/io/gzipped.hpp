#pragma once

#include <zlib.h>

#include <string>

namespace tessera::test {

inline std::string gzipped(std::string contents) {
  constexpr int gzip_wrapper = 16;
  z_stream zlib{};
  deflateInit2(&zlib, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + gzip_wrapper, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&zlib, contents.size()), '\0');
  zlib.next_in = reinterpret_cast<Bytef*>(contents.data());
  zlib.avail_in = static_cast<uInt>(contents.size());
  zlib.next_out = reinterpret_cast<Bytef*>(packed.data());
  zlib.avail_out = static_cast<uInt>(packed.size());
  deflate(&zlib, Z_FINISH);
  packed.resize(zlib.total_out);
  deflateEnd(&zlib);
  return packed;
}

}  // namespace tessera::test
