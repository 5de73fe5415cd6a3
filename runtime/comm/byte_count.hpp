#pragma once

#include <mpi.h>

#include <array>

#include "tessera/types.hpp"

namespace tessera::detail {

// Any number of bytes, as a count that fits an int and a datatype. It may end once the call is posted.
class ByteCount {
 public:
  explicit ByteCount(Index bytes, int largest_count = 1 << 30) {
    if (bytes <= largest_count) {
      count_ = static_cast<int>(bytes);
      return;
    }
    MPI_Datatype chunk = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(largest_count, MPI_BYTE, &chunk);
    const std::array lengths{static_cast<int>(bytes / largest_count),
                             static_cast<int>(bytes % largest_count)};
    const std::array<MPI_Aint, 2> starts{0, bytes - lengths[1]};
    const std::array<MPI_Datatype, 2> types{chunk, MPI_BYTE};
    MPI_Type_create_struct(2, lengths.data(), starts.data(), types.data(), &type_);
    MPI_Type_commit(&type_);
    MPI_Type_free(&chunk);
  }
  ByteCount(const ByteCount&) = delete;
  ByteCount& operator=(const ByteCount&) = delete;
  ~ByteCount() {
    if (type_ != MPI_BYTE) MPI_Type_free(&type_);
  }

  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] MPI_Datatype type() const { return type_; }

 private:
  int count_ = 1;
  MPI_Datatype type_ = MPI_BYTE;
};

}  // namespace tessera::detail
