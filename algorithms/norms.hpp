#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "algorithms/survey.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

// Waits for the result. `input_name` is as for survey_magnitudes.
template <Scalar T>
double norm(Norm kind, const TileView<T>& a, const char* input_name = nullptr);

// The 1-norm of a Hermitian or symmetric matrix, from its lower triangle. It is submitted now and read later,
// so that a factorization can start in between.
class SymmetricNorm {
 public:
  template <Scalar T>
  explicit SymmetricNorm(const TileView<T>& a, const char* input_name = nullptr)
      : columns_(survey_magnitudes(a, Band::lower(), input_name)),
        rows_(survey_magnitudes(transpose(a), Band::strictly_upper())) {}

  [[nodiscard]] double value();

 private:
  Survey columns_;
  Survey rows_;
};

template <Scalar T>
std::optional<Position> find_asymmetry(const TileView<T>& a, Symmetry symmetry);

inline double largest_of(const std::vector<double>& values) {
  return values.empty() ? 0 : std::ranges::max(values);
}

}  // namespace tessera::detail
