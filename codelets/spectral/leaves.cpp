#include "codelets/spectral/leaves.hpp"

#include <cmath>
#include <new>
#include <utility>

#include "codelets/entrywise/add.hpp"
#include "codelets/vendor.hpp"
#include "runtime/graph/task.hpp"

namespace tessera::detail {
namespace {

void require_convergence(int info) {
  if (info == LAPACK_WORK_MEMORY_ERROR) throw std::bad_alloc();
  if (info != 0) throw Error(ErrorKind::no_convergence, "the values of a tile did not converge");
}

// With a spare entry, which a leaf of order 1 needs for an address.
std::vector<double> entries_of(cpu::Worker& worker, const SharedArray<double>& values) {
  std::vector<double> entries(values.on(worker), values.on(worker) + values.size());
  entries.push_back(0);
  return entries;
}

Block<double> identity_block(cpu::Worker& worker, Index n) {
  const Block<double> a = scratch_block<double>(worker, n, n);
  assign_block(worker, 0, a);
  assign_block(worker, 1, diagonal_of(a));
  return a;
}

template <class R>
void round_into(cpu::Worker& worker, Input<double> source, Block<R> target) {
  const Entries<const double> from(source);
  const Entries<R> to(target);
  for_each_entry(worker, target, Band::all(),
                 [&](Index i, Index j) { to.set(i, j, static_cast<R>(from(i, j))); });
}

struct ColumnRotation {
  double cosine;
  double sine;
};

// Rotates each of the `rows` leading columns with the next one beyond them, from the last, until that is
// zero.
std::vector<ColumnRotation> clear_extra_column(std::vector<double>& d, std::vector<double>& e,
                                               std::size_t rows) {
  std::vector<ColumnRotation> rotations(rows);
  double extra = rows == 0 ? 0 : e[rows - 1];
  for (std::size_t i = rows; i-- > 0;) {
    // What would underflow is nothing beside the matrix, and would spoil the rotation.
    if (std::abs(extra) < 1e-150) extra = 0;
    const double length = std::hypot(d[i], extra);
    rotations[i] = length == 0 ? ColumnRotation{1, 0} : ColumnRotation{d[i] / length, extra / length};
    d[i] = length;
    if (i == 0) break;
    extra = -rotations[i].sine * e[i - 1];
    e[i - 1] *= rotations[i].cosine;
  }
  return rotations;
}

void solve_bidiagonal(cpu::Worker& worker, std::vector<double> d, std::vector<double> e, Block<double> u,
                      Block<double> v_transposed, std::span<double> values) {
  const std::size_t rows = d.size() - 1;
  const int n = narrow(u.rows);
  const std::vector<ColumnRotation> rotations =
      rows < values.size() ? clear_extra_column(d, e, rows) : std::vector<ColumnRotation>{};
  const Index order = std::ssize(d) - 1;
  require_convergence(LAPACKE_dbdsdc_work(LAPACK_COL_MAJOR, 'U', 'I', narrow(order), d.data(), e.data(),
                                          u.data(), n, v_transposed.data(), n, nullptr, nullptr,
                                          worker.scratch<double>((3 * order + 4) * order + 1),
                                          worker.scratch<int>(8 * order + 1)));
  for (Index i = 0; const ColumnRotation rotation : rotations) {
    cblas_drot(n, part(v_transposed, 0, i++, n, 1).data(), 1, part(v_transposed, 0, n - 1, n, 1).data(), 1,
               rotation.cosine, -rotation.sine);
  }
  d.back() = missing_row;
  std::copy_n(d.begin(), values.size(), values.begin());
}

// The leaves of one tile run side by side, so each fills a tile of its own.
template <class R>
Tile<R> blank_beside(const Tile<R>& target) {
  return scratch_like(target, target.owner());
}

Work leaf_work(Index n, double sides) { return multiply_adds<double>(2 * sides * volume(n, n, n)); }

}  // namespace

template <std::floating_point R>
void solve_tridiagonal_leaf(const SharedArray<double>& d, const SharedArray<double>& e,
                            const Tile<R>& vectors, const HostFuture<double>::Slots& values) {
  const Tile<R> found = blank_beside(vectors);
  submit<Runs::on_cpu>(
      {"stedc", {}, {}, leaf_work(found.rows, 1)},
      [=](cpu::Worker& worker, Block<R> target, std::span<double> slots) {
        const Block<double> z = scratch_block<double>(worker, target.rows, target.cols);
        std::copy_n(d.on(worker), slots.size(), slots.begin());
        require_convergence(LAPACKE_dstedc(LAPACK_COL_MAJOR, 'I', narrow(z.rows), slots.data(),
                                           entries_of(worker, e).data(), z.data(), narrow(z.ld)));
        round_into(worker, z, target);
      },
      write(found), values);
  geadd({}, 1, found, 0, vectors);
}
TESSERA_INSTANTIATE_REAL(solve_tridiagonal_leaf);

template <std::floating_point R>
void solve_bidiagonal_leaf(const SharedArray<double>& d, const SharedArray<double>& e, const Tile<R>& left,
                           const Tile<R>& right, const HostFuture<double>::Slots& values) {
  const TileList<R> found{blank_beside(left), blank_beside(right)};
  submit<Runs::on_cpu>(
      {"bdsdc", {}, {}, leaf_work(left.rows, 2)},
      [=](cpu::Worker& worker, const std::vector<Block<R>>& targets, std::span<double> slots) {
        const Block<double> u = identity_block(worker, targets[0].rows);
        const Block<double> v_transposed = identity_block(worker, u.rows);
        solve_bidiagonal(worker, entries_of(worker, d), entries_of(worker, e), u, v_transposed, slots);
        round_into(worker, u, targets[0]);
        round_into(worker, transpose(v_transposed), targets[1]);
      },
      write(found), values);
  geadd({}, 1, found[0], 0, left);
  geadd({}, 1, found[1], 0, right);
}
TESSERA_INSTANTIATE_REAL(solve_bidiagonal_leaf);

}  // namespace tessera::detail
