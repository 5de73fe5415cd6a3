#include "codelets/structured/pivot_sum.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "codelets/structured/schur_kernels.hpp"
#include "codelets/structured/schur_step.hpp"
#include "runtime/graph/host_future.hpp"
#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// Kahan's, so that terms far below the sum's last place still count.
template <class Value>
struct CompensatedSum {
  Value sum{};
  Value excess{};

  void add(Value term) {
    const Value corrected = term - excess;
    const Value next = sum + corrected;
    excess = (next - sum) - corrected;
    sum = next;
  }
};

// A real pivot's sign is counted apart.
double log_of_pivot(double x) { return std::log(std::abs(x)); }
std::complex<double> log_of_pivot(std::complex<double> x) { return std::log(x); }

double log_of_one_plus(double x) { return std::abs(x) < 1e-8 ? x - x * x / 2 : std::log1p(x); }
std::complex<double> log_of_one_plus(std::complex<double> x) {
  if (std::norm(x) < 1e-16) return x - 0.5 * x * x;
  return {std::log1p(2 * x.real() + std::norm(x)) / 2, std::atan2(x.imag(), 1 + x.real())};
}

// The pivot g · h is a sum with a term for each column of the generators. This is the share of all but the
// pivot column's: for r = 2, the product of two reflection coefficients.
template <class N>
N reflection_of(const N* record, Index rank) {
  const N* alpha = record + schur::first_multiplier;
  N reflection{};
  for (Index j = 0; j + 1 < rank; ++j) reflection = schur::fused(alpha[j], alpha[rank - 1 + j], reflection);
  return reflection;
}

template <Scalar T>
void require_usable_pivot(T pivot, Index order) {
  if (pivot != T{0} && std::isfinite(std::real(pivot)) && std::isfinite(std::imag(pivot))) return;
  throw Error(
      ErrorKind::zero_pivot,
      fmt::format("elimination without pivoting broke down, because pivot {} is {}; try the method pivoted",
                  order, pivot == T{0} ? "zero" : "not finite"),
      order);
}

}  // namespace

// It starts as zeros.
template <Scalar T>
struct RunningPivotSum {
  using Log = std::conditional_t<is_complex<T>, std::complex<double>, double>;

  // Pivots that lie a stride apart.
  struct Chain {
    CompensatedSum<Log> log;
    double error;
    int column;
  };

  void add(const Number<T>* record, Index k, Index n, Index rank, Index stride) {
    constexpr double epsilon = std::numeric_limits<Real<T>>::epsilon();
    const auto pivot = std::bit_cast<T>(record[0]);
    require_usable_pivot(pivot, k + 1);
    const int column = schur::pivot_column(record);
    const Number<T> reflection = reflection_of(record, rank);
    const double size = magnitude(reflection);
    if (size < std::sqrt(epsilon)) one_way += std::min(size, epsilon);
    const double noise = one_way + epsilon * std::sqrt(static_cast<double>(k + 1));
    Chain& chain = chains.begin()[k % stride];
    if (k >= stride && column == chain.column && size <= 0.5) {
      chain.log.add(-log_of_one_plus(-Log(std::bit_cast<T>(reflection))));
      chain.error += 4 * size * noise;
    } else {
      chain = {{log_of_pivot(Log(pivot))}, noise, column};
    }
    log.add(chain.log.sum);
    totals.log = log.sum;
    totals.error += chain.error;
    if (std::real(pivot) < 0 && totals.negative++ == 0) totals.first_negative = k + 1;
    if (k + stride < n) return;
    totals.log_of_last = chain.log.sum;
    const double apart = std::abs(std::real(log_of_pivot(Log(pivot)) - chain.log.sum));
    totals.drift = std::max(totals.drift, std::min(apart, noise));
  }

  PivotTotals totals;
  CompensatedSum<Log> log;
  double one_way;  // of the generators' relative error: slight steps are alike, and may all round one way
  std::array<Chain, longest_run> chains;
};

template <Scalar T>
void PivotSum<T>::add(const Steps<T>& records) {
  using Running = RunningPivotSum<T>;
  const Owner owner = records.tile.owner();
  if (done_ == 0 || running_.owner().rank != owner.rank) {
    const Tile<Running> before =
        std::exchange(running_, scratch_tile<Running>(records.tile.graph(), owner, 1, 1));
    if (done_ > 0) {
      submit<Runs::on_cpu>(
          {"pass sum on"}, [](cpu::Worker& /*worker*/, auto from, auto to) { *to.data() = *from.data(); },
          read(before), write(running_));
    }
  }
  constexpr Index multiply_adds_a_step = 200;
  submit<Runs::on_cpu>(
      {"sum pivots", {}, {}, multiply_adds<double>(volume(records.count, multiply_adds_a_step, 1))},
      [first = done_, n = n_, stride = records.stride](cpu::Worker& /*worker*/, auto block, auto running) {
        for (Index k = 0; k < block.cols; ++k)
          running.data()->add(reinterpret_cast<const Number<T>*>(block.data() + k * block.ld), first + k, n,
                              block.rows / 2, stride);
      },
      read(records.tile), update(running_));
  done_ += records.count;
}

template <Scalar T>
PivotTotals PivotSum<T>::totals() const {
  HostFuture<PivotTotals> future(running_.graph(), 1);
  submit<Runs::on_cpu>(
      {"download"},
      [](cpu::Worker& /*worker*/, auto running, std::span<PivotTotals> slot) {
        slot[0] = running.data()->totals;
      },
      read(running_), future.slots());
  return future.get().front();
}

TESSERA_INSTANTIATE_CLASS(PivotSum);

}  // namespace tessera::detail
