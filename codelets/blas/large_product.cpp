#include "codelets/blas/large_product.hpp"

#if TESSERA_CUDA
#include <cublasLt.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "codelets/vendor.hpp"

namespace tessera::detail::gpu {
namespace {

bool is_aligned(Input<double> a) {
  constexpr std::uintptr_t assumed_by_cublas = 256;
  return reinterpret_cast<std::uintptr_t>(a.data()) % assumed_by_cublas == 0;
}

cublasLtMatrixLayoutOpaque_t layout_of(Input<double> seen) {
  const Block<const double> a = as_stored(seen, seen);
  cublasLtMatrixLayoutOpaque_t layout{};
  cublasLtMatrixLayoutInit(&layout, CUDA_R_64F, static_cast<std::uint64_t>(a.rows),
                           static_cast<std::uint64_t>(a.cols), a.ld);
  return layout;
}

bool has_largest_tiles(const cublasLtMatmulHeuristicResult_t& candidate) {
  std::uint32_t tile = 0;
  cublasLtMatmulAlgoConfigGetAttribute(&candidate.algo, CUBLASLT_ALGO_CONFIG_TILE_ID, &tile, sizeof(tile),
                                       nullptr);
  return tile == CUBLASLT_MATMUL_TILE_128x128;
}

}  // namespace

bool try_large_product(Worker& worker, double alpha, Input<double> a, Input<double> b, double beta,
                       Block<double> c) {
  if (std::min(c.rows, c.cols) < 1024 || c.rows * c.cols < Index{2} << 20 || a.cols < 1024) return false;
  if (!is_aligned(a) || !is_aligned(b) || !is_aligned(c)) return false;
  cublasLtMatmulDescOpaque_t product{};
  cublasLtMatmulDescInit(&product, CUBLAS_COMPUTE_64F, CUDA_R_64F);
  for (const auto& [attribute, op] : {std::pair{CUBLASLT_MATMUL_DESC_TRANSA, native(op_of(a))},
                                      std::pair{CUBLASLT_MATMUL_DESC_TRANSB, native(op_of(b))}}) {
    cublasLtMatmulDescSetAttribute(&product, attribute, &op, sizeof(op));
  }
  auto [of_a, of_b, of_c] = std::array{layout_of(a), layout_of(b), layout_of(c)};
  cublasLtMatmulPreferenceOpaque_t without_workspace{};
  cublasLtMatmulPreferenceInit(&without_workspace);

  // A cuBLAS handle holds one of cuBLASLt, and may be used as such.
  auto* const handle = reinterpret_cast<cublasLtHandle_t>(cublas(worker));
  std::array<cublasLtMatmulHeuristicResult_t, 4> best{};
  int count = 0;
  cublasLtMatmulAlgoGetHeuristic(handle, &product, &of_a, &of_b, &of_c, &of_c, &without_workspace,
                                 static_cast<int>(best.size()), best.data(), &count);
  const std::span found(best.data(), static_cast<std::size_t>(count));
  const auto chosen = std::ranges::find_if(found, has_largest_tiles);
  if (chosen == found.end()) return false;
  check(cublasLtMatmul(handle, &product, &alpha, a.data(), &of_a, b.data(), &of_b, &beta, c.data(), &of_c,
                       c.data(), &of_c, &chosen->algo, nullptr, 0, worker.stream()),
        "gemm");
  return true;
}

}  // namespace tessera::detail::gpu
#endif
