#include "io/files/gzip.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <array>
#include <new>
#include <utility>

#include "tessera/error.hpp"

namespace tessera::io {
namespace {

class GzipStream : private std::streambuf, public std::istream {
  using Buffer = std::streambuf;

 public:
  GzipStream(std::istream& packed, std::string file)
      : std::istream(this), packed_(packed), file_(std::move(file)) {
    constexpr int gzip_wrapper = 16;
    if (inflateInit2(&zlib_, MAX_WBITS + gzip_wrapper) != Z_OK) throw std::bad_alloc();
    exceptions(badbit);  // or the stream would swallow the cause
    restart();
  }
  ~GzipStream() override { inflateEnd(&zlib_); }

 private:
  void restart() {
    packed_.clear();
    packed_.seekg(0);
    zlib_.avail_in = 0;
    between_members_ = true;
    unpacked_ = 0;
    setg(nullptr, nullptr, nullptr);
  }

  Buffer::int_type underflow() override {
    zlib_.next_out = reinterpret_cast<Bytef*>(output_.data());
    zlib_.avail_out = chunk;
    while (zlib_.avail_out == chunk) {
      if (zlib_.avail_in == 0) {
        zlib_.next_in = reinterpret_cast<Bytef*>(input_.data());
        zlib_.avail_in = static_cast<uInt>(packed_.read(input_.data(), chunk).gcount());
        if (packed_.bad()) throw error("cannot be read");
      }
      if (between_members_ && zlib_.avail_in == 0) return Buffer::traits_type::eof();
      if (between_members_) inflateReset(&zlib_);
      const int status = inflate(&zlib_, Z_NO_FLUSH);
      if (status == Z_MEM_ERROR) throw std::bad_alloc();
      if (status == Z_BUF_ERROR) throw error("is cut short");
      between_members_ = status == Z_STREAM_END;
      if (status != Z_OK && !between_members_)
        throw error(fmt::format("is damaged: {}", zlib_.msg != nullptr ? zlib_.msg : zError(status)));
    }
    setg(output_.data(), output_.data(), output_.data() + (chunk - zlib_.avail_out));
    unpacked_ += egptr() - gptr();
    return Buffer::traits_type::to_int_type(output_.front());
  }

  // The size in gzip's trailer is only that of the last member, modulo 4 GB, so the end takes a pass.
  Buffer::pos_type seekoff(Buffer::off_type offset, seekdir from, openmode) override {
    if (offset != 0) return -1;
    if (from == beg) restart();
    while (from == end && underflow() != Buffer::traits_type::eof()) setg(nullptr, nullptr, nullptr);
    return unpacked_ - (egptr() - gptr());
  }

  Buffer::pos_type seekpos(Buffer::pos_type position, openmode mode) override {
    return seekoff(position, beg, mode);
  }

  [[nodiscard]] Error error(std::string_view fault) const {
    return {ErrorKind::invalid_input, fmt::format("{}: the gzip file {}", file_, fault)};
  }

  static constexpr uInt chunk = 1U << 16U;

  std::istream& packed_;
  std::string file_;
  z_stream zlib_{};
  bool between_members_ = true;
  std::streamoff unpacked_ = 0;
  std::array<char, chunk> input_;
  std::array<char, chunk> output_;
};

}  // namespace

std::unique_ptr<std::istream> unpack_gzip(std::istream& packed, std::string file) {
  return std::make_unique<GzipStream>(packed, std::move(file));
}

}  // namespace tessera::io
