// A host program's side of ScaLAPACK: its grids, its matrices and its calls.
#pragma once

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdlib>
#include <functional>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "tests/layouts/arrays.hpp"
#include "tests/support/contexts.hpp"

// NOLINTBEGIN(readability-identifier-naming): ScaLAPACK's names
extern "C" {
void Cblacs_get(int context, int what, int* value);
void Cblacs_gridmap(int* context, const int* map, int leading_dimension, int rows, int cols);
void Cblacs_gridexit(int context);
}
// NOLINTEND(readability-identifier-naming)

namespace tessera::test {

// The last ranks fill it, backwards and by columns.
class BlacsGrid {
 public:
  explicit BlacsGrid(Grid shape_of = context().grid()) : shape(shape_of) {
    for (int place = 0; place < shape.rows * shape.cols; ++place)
      ranks.push_back(context().ranks() - 1 - place);
    Cblacs_get(-1, 0, &handle);
    Cblacs_gridmap(&handle, ranks.data(), shape.rows, shape.rows, shape.cols);
  }
  BlacsGrid(const BlacsGrid&) = delete;
  BlacsGrid& operator=(const BlacsGrid&) = delete;
  ~BlacsGrid() {
    if (has_this_rank()) Cblacs_gridexit(handle);
  }

  [[nodiscard]] bool has_this_rank() const { return context().rank() >= ranks.back(); }

  Grid shape;
  std::vector<int> ranks;
  int handle = -1;
};

// How a submatrix lies in its matrix.
struct Setting {
  int block_rows = 8;
  int block_cols = 8;
  int row = 0;
  int col = 0;
  int source = 0;
};

// A submatrix with these values, inside a matrix of fives.
template <Scalar T>
class Embedded {
 public:
  Embedded(const BlacsGrid& grid, const Dense& values, Setting at = {})
      : first_row(at.row + 1),
        first_col(at.col + 1),
        rows_(values.rows()),
        cols_(values.cols()),
        held_({BlockCyclic{at.block_rows,
                           at.block_cols,
                           grid.shape,
                           at.source % grid.shape.rows,
                           at.source % grid.shape.cols,
                           {},
                           Order::column_major,
                           grid.ranks}},
              context().rank(), at.row + rows_ + 3, at.col + cols_ + 3),
        ld_(std::ssize(held_.rows) + 2) {
    local = held_.array<T>({.leading_dimension = ld_}, [&](Index i, Index j) {
      return contains(i, j) ? values(i - at.row, j - at.col) : 5;
    });
    // OpenBLAS 0.3.21's complex gemv reads one entry past the end of a row, hence a spare column.
    local.resize(local.size() + static_cast<std::size_t>(ld_));
    descriptor = {1,
                  grid.handle,
                  static_cast<int>(at.row + rows_ + 3),
                  static_cast<int>(at.col + cols_ + 3),
                  at.block_rows,
                  at.block_cols,
                  at.source % grid.shape.rows,
                  at.source % grid.shape.cols,
                  static_cast<int>(ld_)};
  }

  // On every rank of the job. Checks that the rest of the matrix is as it was.
  [[nodiscard]] Dense values() const {
    Dense result(rows_, cols_);
    for (std::size_t j = 0; j < held_.cols.size(); ++j) {
      for (std::size_t i = 0; i < held_.rows.size(); ++i) {
        const T entry = local[i + j * static_cast<std::size_t>(ld_)];
        if (contains(held_.rows[i], held_.cols[j])) {
          result(held_.rows[i] + 1 - first_row, held_.cols[j] + 1 - first_col) = entry;
        } else {
          EXPECT_EQ(entry, T{5});
        }
      }
    }
    MPI_Allreduce(MPI_IN_PLACE, result.data(), static_cast<int>(2 * rows_ * cols_), MPI_DOUBLE, MPI_SUM,
                  MPI_COMM_WORLD);
    return result;
  }

  // ScaLAPACK uses the rest of the array as scratch.
  [[nodiscard]] std::vector<int> own_pivots(const std::vector<int>& pivots) const {
    const auto local_row = [&](Index row) {
      return std::ranges::lower_bound(held_.rows, row) - held_.rows.begin();
    };
    return {pivots.begin() + local_row(first_row - 1),
            pivots.begin() + local_row(first_row - 1 + std::min(rows_, cols_))};
  }

  std::vector<T> local;
  int first_row;
  int first_col;
  std::array<int, 9> descriptor{};

 private:
  [[nodiscard]] bool contains(Index i, Index j) const {
    return i + 1 >= first_row && i + 1 < first_row + rows_ && j + 1 >= first_col && j + 1 < first_col + cols_;
  }

  Index rows_;
  Index cols_;
  Held held_;
  Index ld_;
};

// Arguments as Fortran passes them.
inline std::tuple<const void*> by_address(const char* text) { return text; }
inline std::tuple<const void*> by_address(const int& value) { return &value; }

template <Scalar T>
std::tuple<const void*> by_address(const T& value) {
  return &value;
}

template <class Element>
std::tuple<const void*> by_address(std::vector<Element>& values) {
  return values.data();
}

template <Scalar T>
std::tuple<const void*, const void*, const void*, const void*> by_address(Embedded<T>& a) {
  return {a.local.data(), &a.first_row, &a.first_col, a.descriptor.data()};
}

template <Scalar T>
std::string name_of(const std::string& routine) {
  return std::string("p") + (is_complex<T> ? "cz" : "sd")[std::is_same_v<Real<T>, double> ? 1 : 0] + routine;
}

// Returns `info`, which the PBLAS leave 0.
template <Scalar T, class... Arguments>
int call(const std::string& routine, Arguments&&... arguments) {
  void* const symbol = dlsym(RTLD_DEFAULT, (name_of<T>(routine) + "_").c_str());
  int info = 0;
  std::apply(
      [&](auto... addresses) {
        using Routine = void(decltype(addresses)..., int*, std::size_t, std::size_t, std::size_t);
        reinterpret_cast<Routine*>(symbol)(addresses..., &info, 1, 1, 1);
      },
      std::tuple_cat(by_address(arguments)...));
  return info;
}

// What the layer logs on any rank while `calls` run with this threshold.
inline std::string log_of(const char* threshold, const std::function<void()>& calls) {
  setenv("TESSERA_SCALAPACK_MIN_N", threshold, 1);
  setenv("TESSERA_VERBOSE", "1", 1);
  testing::internal::CaptureStderr();
  calls();
  std::string log = testing::internal::GetCapturedStderr();
  auto length = static_cast<int>(log.size());
  MPI_Allreduce(MPI_IN_PLACE, &length, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  log.resize(static_cast<std::size_t>(length));
  MPI_Allreduce(MPI_IN_PLACE, log.data(), length, MPI_BYTE, MPI_BOR, MPI_COMM_WORLD);
  return log;
}

// Enough for any routine here.
inline constexpr int ample = 400'000;

template <Scalar T>
struct Work {
  std::vector<T> scalars = std::vector<T>(ample);
  std::vector<Real<T>> reals = std::vector<Real<T>>(ample);
  std::vector<int> integers = std::vector<int>(ample);
  int size = ample;

  // The Hermitian twin of "syev" and so on. Its workspace of scalars stands between the two lists.
  template <class Before, class... After>
  int symmetric(const std::string& routine, Before before, After&&... after) {
    const auto with = [&](auto&&... first) {
      if constexpr (is_complex<T>) {
        return call<T>("he" + routine, first..., scalars, size, reals, size, after...);
      } else {
        return call<T>("sy" + routine, first..., scalars, size, after...);
      }
    };
    return std::apply(with, before);
  }

  int eigen(const char* job, const char* uplo, int n, Embedded<T>& a, std::vector<Real<T>>& w,
            Embedded<T>& z) {
    return symmetric("evd", std::tie(job, uplo, n, a, w, z), integers, size);
  }

  int svd(const char* left, const char* right, int m, int n, Embedded<T>& a, std::vector<Real<T>>& s,
          Embedded<T>& u, Embedded<T>& vt) {
    if constexpr (is_complex<T>) {
      return call<T>("gesvd", left, right, m, n, a, s, u, vt, scalars, size, reals);
    } else {
      return call<T>("gesvd", left, right, m, n, a, s, u, vt, scalars, size);
    }
  }
};

template <Scalar T>
inline constexpr const char* adjoint_letter = is_complex<T> ? "C" : "T";

}  // namespace tessera::test
