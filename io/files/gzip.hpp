#pragma once

#include <istream>
#include <memory>
#include <string>

namespace tessera::io {

/// The contents of a gzip stream, unpacked as they are read. It can go to its end and back to its start.
/// Reading throws `invalid_input`, which names `file`, if the stream is damaged.
[[nodiscard]] std::unique_ptr<std::istream> unpack_gzip(std::istream& packed, std::string file);

}  // namespace tessera::io
