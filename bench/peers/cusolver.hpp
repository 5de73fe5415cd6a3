// cuSOLVER and cuBLAS: the peer on one GPU, with its data and workspace on the card before the clock starts.
#pragma once

#if TESSERA_CUDA

#include <cublas_v2.h>
#include <cusolverDn.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "bench/peers/pick.hpp"
#include "io/builtin/blocks.hpp"

namespace tessera::bench {

/// These throw `device`, or `out_of_memory`.
void check(cudaError_t status);
void check(cusolverStatus_t status);
void check(cublasStatus_t status);

template <Scalar T>
inline constexpr cudaDataType cuda_type = pick<T>(CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F);

template <class Handle, class Create, class Destroy>
std::shared_ptr<Handle> owned(Create create, Destroy destroy) {
  Handle* handle = nullptr;
  check(create(&handle));
  return {handle, destroy};
}

class DeviceBuffer {
 public:
  explicit DeviceBuffer(std::size_t bytes);

  template <class T = void>
  [[nodiscard]] T* data() const {
    return static_cast<T*>(memory_.get());
  }
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Has all cores compute the columns, as `column(j, host_memory)`, and copies them to the card.
  void fill_columns(Index cols, const std::function<void(Index, void*)>& column) const;

 private:
  std::shared_ptr<void> memory_;
  std::size_t size_;
};

/// The sizes that a `_bufferSize` query asks for.
struct WorkspaceBytes {
  std::size_t device = 0;
  std::size_t host = 0;
};

struct Workspace {
  explicit Workspace(WorkspaceBytes bytes) : device(bytes.device), host(bytes.host) {}

  DeviceBuffer device;
  std::vector<std::byte> host;
};

class Cusolver {
 public:
  Cusolver();

  template <Scalar T>
  class Array {
   public:
    Array(const Cusolver&, Index rows, Index cols)
        : rows_(rows), cols_(cols), buffer_(static_cast<std::size_t>(rows * cols) * sizeof(T)) {}

    void fill(const io::Blocks<T>& blocks) {
      buffer_.fill_columns(cols_, [&](Index j, void* memory) {
        blocks({0, j}, column_major(static_cast<T*>(memory), rows_, 1));
      });
    }
    void assign(const Array& other) {
      check(cudaMemcpy(data(), other.data(), buffer_.size(), cudaMemcpyDeviceToDevice));
      wait();
    }
    [[nodiscard]] T* data() const { return buffer_.data<T>(); }

    /// A copy, for checks.
    [[nodiscard]] Matrix<T> matrix(const Context& context) const {
      std::vector<T> values(static_cast<std::size_t>(rows_ * cols_));
      check(cudaMemcpy(values.data(), data(), buffer_.size(), cudaMemcpyDeviceToHost));
      Matrix<T> copy(context, rows_, cols_);
      copy.set({}, column_major(values.data(), rows_, cols_));
      return copy;
    }

   private:
    Index rows_;
    Index cols_;
    DeviceBuffer buffer_;
  };

  [[nodiscard]] cusolverDnHandle_t solver() const { return solver_.get(); }
  [[nodiscard]] cusolverDnParams_t params() const { return params_.get(); }
  [[nodiscard]] cublasHandle_t blas() const { return blas_.get(); }
  /// Never read: a failure shows in the residual.
  [[nodiscard]] int* info() const { return info_.data<int>(); }

  /// Of the library that is loaded, which may be newer than the headers.
  [[nodiscard]] static std::string version();

  static void wait() { check(cudaStreamSynchronize(nullptr)); }

 private:
  std::shared_ptr<cusolverDnContext> solver_;
  std::shared_ptr<cusolverDnParams> params_;
  std::shared_ptr<cublasContext> blas_;
  DeviceBuffer info_{sizeof(int)};
};

}  // namespace tessera::bench

#endif
