#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <vector>

#include "interfaces/python/core/values.hpp"

namespace tessera::python {
namespace {

using std::int64_t;

void bind_layouts(nb::module_& core) {
  const auto indices = [](auto* list) {
    return [list](const tessera_layout& layout, int rank, int64_t length) {
      int64_t count = 0;
      std::vector<int64_t> held(static_cast<std::size_t>(std::max<int64_t>(length, 0)));
      call(list, &layout, rank, length, &count, held.data());
      held.resize(static_cast<std::size_t>(count));
      return held;
    };
  };
  nb::class_<tessera_layout>(core, "Layout")
      .def(nb::init<>())
      .def_rw("distribution", &tessera_layout::distribution)
      .def_rw("triangle", &tessera_layout::triangle)
      .def_rw("block_rows", &tessera_layout::block_rows)
      .def_rw("block_cols", &tessera_layout::block_cols)
      .def_rw("grid_rows", &tessera_layout::grid_rows)
      .def_rw("grid_cols", &tessera_layout::grid_cols)
      .def_rw("source_row", &tessera_layout::source_row)
      .def_rw("source_col", &tessera_layout::source_col)
      .def_rw("grid_order", &tessera_layout::grid_order)
      .def("rows", indices(tessera_local_rows))
      .def("cols", indices(tessera_local_cols));
}

tessera_layout placed(tessera_layout layout, const AnyArray& local, std::uintptr_t stream) {
  layout.memory = local.device_type() == nb::device::cpu::value ? TESSERA_MEMORY_HOST : TESSERA_MEMORY_DEVICE;
  layout.stream = std::bit_cast<void*>(stream);
  return layout;
}

// The Python function gets the tile's corner, and the tile as an array that lasts as long as that call.
int fill_tile(int64_t row, int64_t col, tessera_array tile, void* function) {
  return static_cast<int>(fails_in_python([&] {
    const nb::ndarray<nb::numpy> view(
        tile.data, {static_cast<std::size_t>(tile.rows), static_cast<std::size_t>(tile.cols)}, {},
        {1, tile.leading_dimension}, dtype_of(tile.precision));
    nb::handle(static_cast<PyObject*>(function))(row, col, nb::cast(view, nb::rv_policy::reference));
  }));
}

// Here the tile comes as what the CUDA array interface says of it: an address, a shape and a stride.
int fill_tile_on_gpu(int64_t row, int64_t col, tessera_array tile, void* stream, void* function) {
  return static_cast<int>(fails_in_python([&] {
    nb::handle(static_cast<PyObject*>(function))(row, col, std::bit_cast<std::uintptr_t>(tile.data),
                                                 std::pair(tile.rows, tile.cols), tile.leading_dimension,
                                                 std::bit_cast<std::uintptr_t>(stream));
  }));
}

void bind_entries(nb::class_<Matrix>& matrix) {
  matrix
      .def("copy_in",
           [](const Matrix& a, const AnyArray& local, const tessera_layout& layout, std::uintptr_t stream) {
             const tessera_layout whole = placed(layout, local, stream);
             call(tessera_copy_in, array_of(local), &whole, a);
           })
      .def("copy_out",
           [](const Matrix& a, const AnyArray& local, const tessera_layout& layout, std::uintptr_t stream) {
             const tessera_layout whole = placed(layout, local, stream);
             call(tessera_copy_out, a, array_of(local), &whole);
           })
      .def("fill_tiles",
           [](const Matrix& a, const nb::callable& fill) {
             call(tessera_matrix_fill_tiles, a, fill_tile, fill.ptr(), TESSERA_THREADS_CALLER);
           })
      .def("fill_tiles_on_gpu",
           [](const Matrix& a, const nb::callable& fill) {
             call(tessera_matrix_fill_tiles_on_gpu, a, fill_tile_on_gpu, fill.ptr());
           })
      .def("block", [](const Matrix& a, int64_t row, int64_t col, int64_t rows,
                       int64_t cols) { return make<Matrix>(tessera_matrix_block, a, row, col, rows, cols); })
      .def("set_block", [](const Matrix& a, int64_t row, int64_t col,
                           const Matrix& values) { call(tessera_matrix_set_block, a, row, col, values); })
      .def("add_entries",
           [](const Matrix& a, const Integers& rows, const Integers& cols, const HostArray& values) {
             call(tessera_matrix_add_entries, a, rows.data(), cols.data(), array_of(values));
           })
      .def("get_diagonal",
           [](const Matrix& a, const HostArray& values) {
             call(tessera_matrix_get_diagonal, a, array_of(values));
           })
      .def("add_to_diagonal",
           [](const Matrix& a, const HostArray& values) {
             call(tessera_matrix_add_to_diagonal, a, array_of(values));
           })
      .def("save",
           [](const Matrix& a, const std::filesystem::path& path) { call(tessera_save, path.c_str(), a); });
}

// The matrix that is written comes first.
void bind_arithmetic(nb::class_<Matrix>& matrix) {
  const auto triangular = [](auto* apply) {
    return [apply](const Matrix& b, tessera_side side, tessera_triangle triangle, tessera_diagonal diagonal,
                   tessera_op op, const Matrix& a) { call(apply, side, triangle, diagonal, op, a, b); };
  };
  matrix
      .def("add", [](const Matrix& b, Number alpha, tessera_op op, const Matrix& a,
                     Number beta) { call(tessera_add, scalar_of(alpha), op, a, scalar_of(beta), b); })
      .def("multiply",
           [](const Matrix& c, Number alpha, tessera_op op_a, const Matrix& a, const Matrix& b, Number beta) {
             call(tessera_multiply, scalar_of(alpha), op_a, a, TESSERA_OP_NONE, b, scalar_of(beta), c);
           })
      .def("solve_triangular", triangular(tessera_solve_triangular))
      .def("multiply_triangular", triangular(tessera_multiply_triangular))
      .def("symmetrize", [](const Matrix& a, tessera_triangle source,
                            tessera_symmetry symmetry) { call(tessera_symmetrize, a, source, symmetry); })
      .def("norm",
           [](const Matrix& a, tessera_norm_kind kind) { return result_of<double>(tessera_norm, kind, a); })
      .def("column_lengths",
           [](const Matrix& a, int64_t cols) {
             std::vector<double> lengths(static_cast<std::size_t>(cols));
             call(tessera_column_norms, TESSERA_NORM_FROBENIUS, a, lengths.data(), cols);
             return lengths;
           })
      .def("dot", [](const Matrix& a, const Matrix& b) {
        return number_of(result_of<tessera_scalar>(tessera_dot, TESSERA_OP_ADJOINT, a, b));
      });
}

}  // namespace

void bind_matrices(nb::module_& core) {
  bind_layouts(core);
  nb::class_<tessera_matrix_info>(core, "MatrixInfo")
      .def_ro("precision", &tessera_matrix_info::precision)
      .def_ro("rows", &tessera_matrix_info::rows)
      .def_ro("cols", &tessera_matrix_info::cols)
      .def_ro("tile", &tessera_matrix_info::tile);

  nb::class_<Matrix> matrix(core, "Matrix", nb::is_weak_referenceable());
  matrix
      .def_static("create",
                  [](const Context& on, tessera_precision precision, int64_t rows, int64_t cols) {
                    return make<Matrix>(tessera_matrix_create, on, precision, rows, cols, 0);
                  })
      .def_static("load",
                  [](const Context& on, const std::filesystem::path& path, tessera_precision precision) {
                    return make<Matrix>(tessera_load, on, path.c_str(), precision, 0);
                  })
      .def(nb::init<>())
      .def("close", &Matrix::close)
      .def("is_open", &Matrix::is_open)
      .def("inquire",
           [](const Matrix& a) { return result_of<tessera_matrix_info>(tessera_matrix_inquire, a); })
      .def("clone", [](const Matrix& a) { return make<Matrix>(tessera_matrix_clone, a); });
  bind_entries(matrix);
  bind_arithmetic(matrix);
}

}  // namespace tessera::python
