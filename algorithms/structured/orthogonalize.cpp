#include "algorithms/structured/orthogonalize.hpp"

#include <cmath>
#include <numeric>

#include "codelets/potrf.hpp"
#include "codelets/trsm.hpp"

namespace tessera::detail::cauchy {

Basis::Basis(std::vector<std::complex<double>> gram, Index rank, double epsilon) : upper(gram.size()) {
  const auto r = static_cast<std::size_t>(rank);
  std::vector<double> lengths(r);
  for (std::size_t j = 0; j < r; ++j)
    lengths[j] = gram[j + j * r] == 0.0 ? 1 : std::sqrt(gram[j + j * r].real());
  std::vector<std::complex<double>> inverse(gram.size());
  for (std::size_t j = 0; j < r; ++j) {
    for (std::size_t i = 0; i < r; ++i) gram[i + j * r] /= lengths[i] * lengths[j];
    gram[j + j * r] = 1 + 50 * epsilon * static_cast<double>(rank);  // G may be short of full rank
    inverse[j + j * r] = 1;
  }

  cpu::Worker host;
  const Block<std::complex<double>> factor = block_at(gram.data(), rank, rank);
  if (potrf(host, factor) != 0) return;
  trsm(host, Side::left, lower(Input<std::complex<double>>(factor)), block_at(inverse.data(), rank, rank));
  const auto add_square = [](double sum, std::complex<double> entry) { return sum + std::norm(entry); };
  skew =
      std::sqrt(std::accumulate(inverse.begin(), inverse.end(), 0.0, add_square) / static_cast<double>(rank));
  for (std::size_t j = 0; j < r; ++j) {
    for (std::size_t i = 0; i <= j; ++i) upper[i + j * r] = std::conj(gram[j + i * r]) * lengths[j];
  }
}

template <class R>
void orthogonalize(const Generators<R>& c, const Basis& basis, Index first) {
  const SharedArray upper(std::vector<Cell<R>>(basis.upper.begin(), basis.upper.end()));
  change_basis(upper, c.rank, true, c.waiting);
  for (const Slab<R>& slab : c.slabs_from(first)) {
    change_basis(upper, c.rank, true, slab.rows);
    change_basis(upper, c.rank, false, slab.columns);
  }
}
TESSERA_INSTANTIATE_REAL(orthogonalize);

}  // namespace tessera::detail::cauchy
