// The eigenvalues and eigenvectors of D + z zᵀ, where D increases strictly and no entry of z is negligible.
// The eigenvalues are the roots of 1 + Σ zᵢ² / (dᵢ − λ). Whatever the matrix's precision, this works in
// double.
#pragma once

#include <cmath>
#include <functional>
#include <limits>

#include "codelets/entrywise/entries.hpp"

namespace tessera::detail {

// λ = pole + offset, from the nearest pole, so that its distance to every pole is known to full precision.
struct SecularRoot {
  double pole;
  double offset;
  [[nodiscard]] TESSERA_KERNEL double minus(double d) const { return (pole - d) + offset; }
};

// Root j lies between poles j and j + 1. Each step replaces the poles on either side by one pole that has
// their value and slope (Li's "middle way"), and solves that. A bracket and bisection make it safe.
struct FindSecularRoot {
  using Value = SecularRoot;

  const double* poles;
  const double* squares;  // of z
  Index count;

  template <class Team>
  TESSERA_KERNEL SecularRoot operator()(const Team& team, Index j) const {
    const bool is_last = j + 1 == count;
    const double gap = is_last
                           ? 2 * team.reduce(0, count, 0.0, std::plus{}, [&](Index i) { return squares[i]; })
                           : poles[j + 1] - poles[j];
    Sides sides = sample(team, j, {poles[j], gap / 2});
    const bool from_left = is_last || sides.value() >= 0;
    const double pole = poles[from_left ? j : j + 1];
    const double direction = from_left ? 1 : -1;

    double distance = gap / 2;
    double low = least_distance;
    double high = gap;
    for (int step = 0; step < most_steps && !sides.is_rounding_error(); ++step) {
      (direction * sides.value() > 0 ? high : low) = distance;
      const double guess = sides.model_root(direction, distance, gap);
      if (std::fabs(guess - distance) <= epsilon * distance || high - low <= 2 * epsilon * high) break;
      distance = step < model_steps && guess > low && guess < high ? guess : std::sqrt(low * high);
      sides = sample(team, j, {pole, direction * distance});
    }
    return {pole, direction * distance};
  }

 private:
  static constexpr double epsilon = std::numeric_limits<double>::epsilon();
  // After deflation a root is much further than this from its pole, and 64 bisections of the logarithm find
  // it.
  static constexpr double least_distance = 1e-100;
  static constexpr int model_steps = 40;
  static constexpr int most_steps = model_steps + 64;

  struct Terms {
    double value;
    double slope;
    TESSERA_KERNEL Terms operator+(Terms other) const { return {value + other.value, slope + other.slope}; }
  };

  struct Sides {
    Terms left;
    Terms right;

    [[nodiscard]] TESSERA_KERNEL double value() const { return 1 + left.value + right.value; }
    [[nodiscard]] TESSERA_KERNEL bool is_rounding_error() const {
      return std::fabs(value()) <= 2 * epsilon * (1 - left.value + right.value);
    }

    // The root in (0, gap) of constant − near / t + far / (gap − t), which is fitted at t = distance.
    [[nodiscard]] TESSERA_KERNEL double model_root(double direction, double distance, double gap) const {
      const double rest = gap - distance;
      const double near = (direction > 0 ? left : right).slope * distance * distance;
      const double far = (direction > 0 ? right : left).slope * rest * rest;
      const double constant = direction * value() + near / distance - far / rest;
      const double linear = constant * gap + near + far;
      const double shifted = constant * gap - near + far;
      const double radical = std::sqrt(shifted * shifted + 4 * near * far);
      return linear > 0 ? 2 * near * gap / (linear + radical) : (linear - radical) / (2 * constant);
    }
  };

  template <class Team>
  [[nodiscard]] TESSERA_KERNEL Sides sample(const Team& team, Index j, SecularRoot at) const {
    const auto term = [&](Index i) {
      const double inverse = -1 / at.minus(poles[i]);
      return Terms{squares[i] * inverse, squares[i] * inverse * inverse};
    };
    return {team.reduce(0, j + 1, Terms{}, std::plus{}, term),
            team.reduce(j + 1, count, Terms{}, std::plus{}, term)};
  }
};

// Gu and Eisenstat: the z for which the computed roots are exact. Vectors made from it are orthogonal however
// close the roots lie.
struct RecomputeWeight {
  using Value = double;

  const double* poles;
  const SecularRoot* roots;
  Index count;

  template <class Team>
  TESSERA_KERNEL double operator()(const Team& team, Index i) const {
    const auto ratio = [&](Index j) { return roots[j].minus(poles[i]) / (poles[j] - poles[i]); };
    return std::sqrt(roots[i].minus(poles[i]) * team.reduce(0, i, 1.0, std::multiplies{}, ratio) *
                     team.reduce(i + 1, count, 1.0, std::multiplies{}, ratio));
  }
};

// Of the vector (λ − D)⁻¹ z.
struct SecularVectorLength {
  using Value = double;

  const double* poles;
  const double* weights;
  const SecularRoot* roots;
  Index count;

  template <class Team>
  TESSERA_KERNEL double operator()(const Team& team, Index j) const {
    return std::sqrt(team.reduce(0, count, 0.0, std::plus{}, [&](Index i) {
      const double entry = weights[i] / roots[j].minus(poles[i]);
      return entry * entry;
    }));
  }
};

}  // namespace tessera::detail
