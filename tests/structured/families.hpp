// Seeded structured matrices of every kind, from easy to hopeless.
#pragma once

#include <array>
#include <cmath>
#include <numbers>
#include <random>
#include <string>
#include <utility>

#include "tessera/structured.hpp"
#include "tests/structured/wide_reference.hpp"

namespace tessera::test {

// A = 2^rows · core · 2^cols, where the core's entries are of like sizes. The reference works on the core.
template <Scalar T>
class Families {
 public:
  using Value = std::conditional_t<is_complex<T>, WideComplex, Wide>;
  using Rows = std::vector<std::vector<Value>>;

  struct Drawn {
    Structured<T> matrix;
    Rows core;
    std::vector<Wide> rows;
    std::vector<Wide> cols;
  };

  static constexpr unsigned count = 15;

  Families(const Context& context, unsigned seed)
      : context_(context), bits_(seed), family_(seed % count), n_(static_cast<Index>(between(4, 100))) {}

  [[nodiscard]] std::string name() const { return table[family_].first; }
  Drawn draw() { return (this->*table[family_].second)(); }

 private:
  using Entries = std::function<Dense::Value(double lag)>;
  static constexpr double digits = std::numeric_limits<Real<T>>::digits10 - 1;
  static constexpr double range = std::numeric_limits<Real<T>>::max_exponent / 3.0;

  double between(double low, double high) { return std::uniform_real_distribution(low, high)(bits_); }
  double small(double most_digits = digits) { return std::pow(10, -between(0, most_digits)); }
  double any_rate(Index shifts) {
    return between(-1, 1) * std::min(range / static_cast<double>(shifts), 8.0);
  }
  Dense::Value normal() { return {normal_(bits_), is_complex<T> ? normal_(bits_) : 0}; }
  Entries decaying_like(double power) {
    return [this, power](double k) { return normal() / std::pow(std::abs(k) + 1, power); };
  }

  static T scaled(Dense::Value x, Wide power) {
    return Dense::as<T>(x * static_cast<double>(std::exp2(power)));
  }

  // With A's entries as they have been rounded.
  static Drawn with_core(const Structured<T>& a, const std::function<Value(Index, Index)>& entry,
                         const std::vector<Wide>& rows, const std::vector<Wide>& cols) {
    std::vector<Wide> of_cols;
    of_cols.reserve(cols.size());
    for (const Wide power : cols) of_cols.push_back(std::exp2(-power));
    Rows core(a.size());
    for (Index i = 0; i < a.size(); ++i) {
      const Wide of_row = std::exp2(-rows[i]);
      for (Index j = 0; j < a.size(); ++j) core[i].push_back(entry(i, j) * of_row * of_cols[j]);
    }
    return {a, core, rows, cols};
  }

  std::vector<Wide> geometric(double rate, Index m = 1, double spread = 0) {
    std::vector<Wide> powers;
    powers.reserve(n_);
    for (Index i = 0; i < n_; ++i) powers.push_back(i < m ? between(-spread, spread) : powers[i - m] + rate);
    return powers;
  }

  Drawn blocks_of(const Entries& entries, Index m = 1, double rate = 0, double spread = 0) {
    n_ = (n_ + m - 1) / m * m;
    const std::vector<Wide> rows = geometric(rate, m, spread);
    const std::vector<Wide> cols = geometric(-rate, m, spread);
    std::vector<T> down(n_ * m);
    std::vector<T> across(n_ * m);
    for (Index i = 0; i < n_; ++i) {
      const auto lag = static_cast<double>(i - i % m) / static_cast<double>(m);
      for (Index j = 0; j < m; ++j) {
        down[i + j * n_] = scaled(entries(lag), rows[i] + cols[j]);
        if (i >= m) across[j + i * m] = scaled(entries(-lag), rows[j] + cols[i]);
        if (i < m) across[i + j * m] = down[i + j * n_];
      }
    }
    const auto entry = [&](Index i, Index j) {
      const Index shift = std::min(i, j) / m * m;
      return Value(j - shift < m ? down[i - shift + (j - shift) * n_] : across[i - shift + (j - shift) * m]);
    };
    return with_core(
        block_toeplitz<T>(context_, column_major(down.data(), n_, m), column_major(across.data(), m, n_)),
        entry, rows, cols);
  }

  Drawn gaussian() { return blocks_of(decaying_like(0)); }
  Drawn decaying() { return blocks_of(decaying_like(between(0.3, 2))); }
  Drawn graded() { return blocks_of(decaying_like(between(0, 1)), 1, any_rate(n_)); }

  Drawn tiny_diagonal() {
    return blocks_of([&, size = small(2 * digits)](double k) { return normal() * (k == 0 ? size : 1); });
  }

  Drawn nearly_singular_minor() {
    return blocks_of([&, gap = small()](double k) { return std::abs(k) > 1 ? normal() : 1 + k * k * gap; });
  }

  Drawn prolate() {
    return blocks_of([band = between(0.2, 0.8), shift = small()](double k) {
      return k == 0 ? band + shift : std::sin(std::numbers::pi * band * k) / (std::numbers::pi * k);
    });
  }

  Drawn smooth_kernel() {
    return blocks_of([width = between(1, 20), noise = small()](double k) {
      return std::exp(-k * k / (width * width)) + (k == 0 ? noise : 0);
    });
  }

  Drawn nearly_constant() {
    return blocks_of([gap = small() / 2](double k) { return k == 0 ? 1 : 1 - gap; });
  }

  Drawn tiny_reflections() {
    return blocks_of(
        [d = std::sqrt(epsilon<T>) * between(0.3, 3), spike = std::floor(between(1, 200))](double k) {
          if (k == 0) return 1.0;
          return std::abs(k) == spike ? 0.4 : d;
        });
  }

  Drawn fisher_hartwig() {
    return blocks_of([a = between(-0.4, 2), b = between(-1.5, 1.5)](double k) {
      const double side = k > 0 ? b : -b;
      double entry = 1;
      for (int l = 0; l < std::abs(k); ++l) entry *= (l - a - side) / (l + 1 + a - side);
      return entry;
    });
  }

  Drawn graded_tridiagonal() {
    const auto entries = [on = between(-3, 3)](double k) {
      return k == 0 ? on : static_cast<double>(k * k == 1);
    };
    return blocks_of(entries, 1, any_rate(n_));
  }

  Drawn channels() {
    const auto m = static_cast<Index>(between(2, 5));
    return blocks_of(decaying_like(between(0, 1)), m, between(0, 1) < 0.5 ? 0 : any_rate(n_),
                     std::min(range / 4, 40.0));
  }

  Drawn graded_hankel() {
    const double rate = any_rate(2 * n_);
    std::vector<T> h;
    h.reserve(2 * n_);
    for (Index k = 0; k < 2 * n_ - 1; ++k) h.push_back(scaled(normal(), rate * static_cast<Wide>(k)));
    return with_core(
        hankel<T>(context_, std::span(h).first(n_), std::span(h).last(n_)),
        [&](Index i, Index j) { return Value(h[i + j]); }, geometric(rate), geometric(rate));
  }

  Drawn graded_polynomials() {
    const auto cut = static_cast<Index>(between(1, static_cast<double>(n_)));
    const std::vector<Wide> cols = geometric(any_rate(n_));
    std::array<std::vector<T>, 2> p;
    std::vector<Wide> rows;
    rows.reserve(n_);
    for (Index k = 0; k <= n_ - cut; ++k) p[0].push_back(scaled(normal(), cols[k]));
    for (Index k = 0; k <= cut; ++k) p[1].push_back(scaled(normal(), cols[k]));
    for (Index i = 0; i < n_; ++i) rows.push_back(-cols[i < cut ? i : i - cut]);
    const auto entry = [&](Index i, Index j) {
      const Index k = j - (i < cut ? i : i - cut);
      return k >= 0 && k < std::ssize(p[i >= cut]) ? Value(p[i >= cut][k]) : Value{};
    };
    return with_core(sylvester<T>(context_, p[0], p[1]), entry, rows, cols);
  }

  Drawn graded_generators() {
    const auto rank = static_cast<Index>(between(2, 5));
    const double rate = between(0, 1) < 0.5 ? 0 : any_rate(n_);
    const std::vector<Wide> rows = geometric(rate);
    const std::vector<Wide> cols = geometric(-rate);
    const Entries entries = decaying_like(between(0, 1));
    std::vector<T> g;
    std::vector<T> b;
    for (Index k = 0; k < n_ * rank; ++k) {
      g.push_back(scaled(entries(static_cast<double>(k % n_)), rows[k % n_]));
      b.push_back(scaled(entries(static_cast<double>(k % n_)), cols[k % n_]));
    }
    std::vector<Value> diagonals(2 * n_);
    const auto next_on_diagonal = [&](Index i, Index j) {
      for (Index k = 0; k < rank; ++k) diagonals[n_ + i - j] += Value(g[i + k * n_]) * Value(b[j + k * n_]);
      return diagonals[n_ + i - j];
    };
    return with_core(
        from_generators<T>(context_, column_major(g.data(), n_, rank), column_major(b.data(), n_, rank)),
        next_on_diagonal, rows, cols);
  }

  static constexpr std::array<std::pair<const char*, Drawn (Families::*)()>, count> table{
      {{"Gaussian", &Families::gaussian},
       {"decaying", &Families::decaying},
       {"graded", &Families::graded},
       {"tiny diagonal", &Families::tiny_diagonal},
       {"nearly singular minor", &Families::nearly_singular_minor},
       {"prolate", &Families::prolate},
       {"smooth kernel", &Families::smooth_kernel},
       {"nearly constant", &Families::nearly_constant},
       {"tiny reflections", &Families::tiny_reflections},
       {"Fisher-Hartwig", &Families::fisher_hartwig},
       {"graded tridiagonal", &Families::graded_tridiagonal},
       {"channels", &Families::channels},
       {"graded Hankel", &Families::graded_hankel},
       {"graded polynomials", &Families::graded_polynomials},
       {"graded generators", &Families::graded_generators}}};

  Context context_;
  std::mt19937_64 bits_;
  std::normal_distribution<double> normal_;
  unsigned family_;
  Index n_;
};

}  // namespace tessera::test
