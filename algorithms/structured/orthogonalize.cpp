#include "algorithms/structured/orthogonalize.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>

#include "codelets/blas/trsm.hpp"
#include "codelets/lapack/potrf.hpp"

namespace tessera::detail::cauchy {
namespace {

using Order = std::vector<std::size_t>;

Order natural_order(const Gram& gram) {
  Order order(gram.rank);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

// A column that has faded from the live rows goes last. The multiples of it that later columns lose would
// otherwise be huge in the retired rows, and swamp them.
Order faded_last(Gram live, const Gram& retired) {
  constexpr double worth_a_swap = 64;
  const auto strength = [&](std::size_t j) { return live(j, j).real() / retired(j, j).real(); };
  Order order = natural_order(live);
  for (std::span rest(order); rest.size() > 1; rest = rest.subspan(1)) {
    std::size_t& pivot = rest.front();
    for (std::size_t& rival : rest.subspan(1)) {
      if (strength(rival) > worth_a_swap * strength(pivot)) std::swap(pivot, rival);
    }
    if (live(pivot, pivot).real() <= 0) continue;
    for (const std::size_t j : rest.subspan(1)) {
      for (const std::size_t i : rest.subspan(1))
        live(i, j) -= live(i, pivot) * live(pivot, j) / live(pivot, pivot);
    }
  }
  return order;
}

// The U for which G U⁻¹ has orthonormal columns, taken in this order.
struct Basis {
  Basis(const Gram& gram, const Order& order, double epsilon);

  std::vector<std::complex<double>> upper;  // empty if Gᴴ G is not positive definite
  double basis_condition = 1;
};

Basis::Basis(const Gram& gram, const Order& order, double epsilon) {
  const std::size_t r = gram.rank;
  const auto rank = static_cast<Index>(r);
  std::vector<double> lengths;
  lengths.reserve(r);
  for (const std::size_t j : order) lengths.push_back(gram(j, j) == 0.0 ? 1 : std::sqrt(gram(j, j).real()));
  Gram cosines(rank);
  std::vector<std::complex<double>> inverse(r * r);
  for (std::size_t j = 0; j < r; ++j) {
    for (std::size_t i = 0; i < r; ++i) cosines(i, j) = gram(order[i], order[j]) / (lengths[i] * lengths[j]);
    cosines(j, j) = 1 + 50 * epsilon * static_cast<double>(rank);  // G may be short of full rank
    inverse[j + j * r] = 1;
  }

  cpu::Worker host;
  const Block<std::complex<double>> factor = block_at(cosines.entries.data(), rank, rank);
  if (potrf(host, factor) != 0) return;
  trsm(host, Side::left, lower(Input<std::complex<double>>(factor)), block_at(inverse.data(), rank, rank));
  const auto add_square = [](double sum, std::complex<double> entry) { return sum + std::norm(entry); };
  basis_condition =
      std::sqrt(std::accumulate(inverse.begin(), inverse.end(), 0.0, add_square) / static_cast<double>(rank));
  upper.resize(r * r);
  for (std::size_t j = 0; j < r; ++j) {
    for (std::size_t i = 0; i <= j; ++i) upper[i + j * r] = std::conj(cosines(j, i)) * lengths[j];
  }
}

}  // namespace

double basis_condition_of(const Gram& gram, double epsilon) {
  return Basis(gram, natural_order(gram), epsilon).basis_condition;
}

template <class R>
void orthogonalize(const Generators<R>& c, const Gram& live, const Gram& retired, Index first) {
  const Order order = faded_last(live, retired);
  const Basis basis(live, order, std::numeric_limits<R>::epsilon());
  if (basis.upper.empty()) return;
  const SharedArray upper(std::vector<Cell<R>>(basis.upper.begin(), basis.upper.end()));
  const SharedArray columns(std::vector<int>(order.begin(), order.end()));
  change_basis(upper, columns, true, c.waiting);
  for (const Segment<R>& segment : c.segments_from(first)) {
    change_basis(upper, columns, true, segment.rows);
    change_basis(upper, columns, false, segment.columns);
  }
}
TESSERA_INSTANTIATE_REAL(orthogonalize);

}  // namespace tessera::detail::cauchy
