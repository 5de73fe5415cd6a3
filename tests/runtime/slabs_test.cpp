// The order for matrices that are larger than the GPUs, on any device.
#include "algorithms/distributed/slabs.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "api/call.hpp"
#include "tessera/tessera.hpp"
#include "tests/support/contexts.hpp"
#include "tests/support/dense.hpp"

namespace tessera::test {
namespace {

TEST(Slabs, FitBesideTheColumnsThatStreamPast) {
  const auto ends = [](Grid grid, Index memory, const std::vector<double>& columns) {
    std::vector<Index> all;
    detail::Machine machine;
    machine.grid = grid;
    machine.gpu_memory = memory;
    for (const auto slab : detail::plan_slabs(machine, columns)) all.push_back(slab.end);
    return all;
  };
  const std::vector<double> equal(10, 10);
  EXPECT_EQ(ends({1, 1}, 100, equal), (std::vector<Index>{10}));
  EXPECT_EQ(ends({1, 1}, 70, equal), (std::vector<Index>{4, 8, 10}));
  EXPECT_EQ(ends({1, 2}, 45, equal), (std::vector<Index>{2, 4, 6, 8, 10}));
  EXPECT_EQ(ends({1, 1}, 1, {10, 10}), (std::vector<Index>{1, 2}));
  EXPECT_EQ(ends({1, 1}, 53, {10, 9, 8, 7, 6, 5, 4, 3, 2, 1}), (std::vector<Index>{2, 6, 10}));
}

// On CPUs, all that a limit does is to choose this order.
Context with_room_for(Index bytes, Grid grid) {
  Context limited(MPI_COMM_WORLD, {.device = Device::cpu, .grid = grid, .tile = tile});
  const_cast<detail::Machine&>(detail::Internals::graph(limited).machine()).gpu_memory =
      bytes / limited.ranks();
  return limited;
}

TEST(Slabs, ANanInTheLastIsReportedBeforeABreakdownInTheFirst) {
  const Context streaming = with_room_for(50'000, context().grid());
  const auto factorize = [&](double last_entry) {
    Matrix<double> a(streaming, 200, 200);
    a.fill([&](Index i, Index j) { return i + j == 398 ? last_entry : 1; });
    static_cast<void>(cholesky(std::move(a)));
  };
  EXPECT_TRUE(fails_with([&] { factorize(1); }, ErrorKind::not_positive_definite, 2));
  EXPECT_TRUE(fails_with([&] { factorize(NAN); }, ErrorKind::invalid_input, 200, "column 200"));
}

TEST(Slabs, AnAsymmetryIsFoundInAnyOfThem) {
  const Context streaming = with_room_for(50'000, context().grid());
  const auto is_refused = [&](const Dense& a, Index row, const char* text) {
    return fails_with([&] { (void)cholesky(a.on<double>(streaming)); }, ErrorKind::invalid_input, row, text);
  };
  Dense a = positive_definite<double>(200);
  Dense lower = triangle_of(a, Triangle::lower);
  EXPECT_EQ(cholesky(lower.on<double>(streaming)).log_det().log_abs,
            cholesky(a.on<double>(streaming)).log_det().log_abs);
  lower(198, 199) = lower(199, 198);
  EXPECT_TRUE(is_refused(lower, 1, "row 1 does not mirror column 1"));
  a(190, 195) += 1;
  EXPECT_TRUE(is_refused(a, 196, "entry (196, 191)"));
  a(0, 0) = -1;
  EXPECT_TRUE(is_refused(a, 196, "entry (196, 191)"));
}

// Each tile gets the same operations in the same order, whatever the slabs.
TEST(Slabs, ChangeNoDigitOfTheFactors) {
  using T = std::complex<double>;
  on_every_grid([](const Context& resident) {
    const Context streaming = with_room_for(Index{150} * 80 * Index{sizeof(T)}, resident.grid());
    const Context whole = with_room_for(0, resident.grid());

    for (const auto& [rows, cols] : {std::pair<Index, Index>{150, 150}, {170, 120}, {100, 250}}) {
      const Dense a = random<T>(rows, cols);
      const Lu<T> in_slabs = lu(a.on<T>(streaming));
      const Lu<T> at_once = lu(a.on<T>(whole));
      EXPECT_EQ(in_slabs.packed().gather(), at_once.packed().gather());
      EXPECT_EQ(in_slabs.pivots(), at_once.pivots());
      EXPECT_EQ(qr(a.on<T>(streaming)).packed().gather(), qr(a.on<T>(whole)).packed().gather());
    }
    const Dense a = positive_definite<T>(200);
    for (const Triangle triangle : {Triangle::lower, Triangle::upper}) {
      const Cholesky<T> in_slabs = cholesky(a.on<T>(streaming), triangle);
      const Cholesky<T> at_once = cholesky(a.on<T>(whole), triangle);
      EXPECT_EQ(in_slabs.packed().gather(), at_once.packed().gather());
      EXPECT_NEAR(in_slabs.rcond() / at_once.rcond(), 1, 1e-13);
      // This one forms L D anew for each slab.
      const Ldl<T> unpivoted = ldl(a.on<T>(streaming), {.triangle = triangle, .pivoting = Pivoting::none});
      const Dense l = unpivoted.lower();
      const Dense residual = l * unpivoted.block_diagonal() * with_op(Op::adjoint, l) - a;
      EXPECT_LT(scaled_residual<T>(residual, norm(Norm::one, a)), lapack_bound);
    }
  });
}

}  // namespace
}  // namespace tessera::test
