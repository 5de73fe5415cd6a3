#include "io/builtin/test_matrix.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "io/builtin/spread.hpp"
#include "io/files/number.hpp"
#include "tessera/error.hpp"

namespace tessera::io {
namespace {

constexpr Index largest_order = Index{1} << 40;

struct DenseFamily {
  std::string_view name;
  std::string_view summary;
};

constexpr auto dense_families = std::to_array<DenseFamily>({
    {"random", "uniform in [-1, 1]"},
    {"symmetric", "uniform in [-1, 1], symmetric and indefinite"},
    {"spd", "the same plus 2 N on the diagonal, positive definite"},
    {"spread", "general, with singular values evenly spaced from 1 to 1e-4"},
    {"minij", "min(i, j), positive definite with determinant 1"},
    {"hilbert", "1 / (i + j - 1), singular in double precision from N = 12"},
});

template <Scalar T>
Blocks<T> hermitian_blocks(double shift, std::uint64_t seed) {
  return blocks_of<T>([=](Index i, Index j) {
    if (i == j) return std::complex<double>(random_entry(i, i, seed).real() + shift);
    return i > j ? random_entry(i, j, seed) : std::conj(random_entry(j, i, seed));
  });
}

ToeplitzEntries<double> tabulated(const ToeplitzFamily& family, Index n) {
  const Diagonals diagonal = family.diagonals(n);
  ToeplitzEntries<double> t;
  for (Index k = 0; k < n; ++k) {
    t.column.push_back(diagonal(k));
    t.row.push_back(diagonal(-k));
  }
  return t;
}

double hilbert_log_det(Index n) {
  long double sum = 0;
  for (Index pivot = 0; pivot < n; ++pivot) {
    const auto k = static_cast<long double>(pivot);
    sum += 4 * std::lgamma(k + 1) - std::lgamma(2 * k + 1) - std::lgamma(2 * k + 2);
  }
  return static_cast<double>(sum);
}

}  // namespace

TestMatrix::TestMatrix(std::string_view name, Index order, std::uint64_t seed)
    : name_(name), order_(order), seed_(seed) {
  const auto toeplitz = toeplitz_families();
  if (const auto found = std::ranges::find(toeplitz, name, &ToeplitzFamily::name); found != toeplitz.end()) {
    family_ = &*found;
  } else if (std::ranges::count(dense_families, name, &DenseFamily::name) == 0) {
    throw Error(ErrorKind::invalid_argument,
                fmt::format("there is no built-in matrix '{}'; --help lists them", name));
  }
  if (order < 0 || order > largest_order) {
    throw Error(ErrorKind::invalid_argument,
                fmt::format("a built-in matrix has an order from 0 to {}, not {}", largest_order, order));
  }
  if (is_toeplitz() && family_->check_order != nullptr) family_->check_order(order);
}

TestMatrix TestMatrix::in_blocks(Index m) const {
  if (m == 1) return *this;
  if (!is_toeplitz() || order_ % m != 0 || family_->check_order != nullptr) {
    throw Error(
        ErrorKind::invalid_argument,
        fmt::format("blocks of {} need a Toeplitz matrix of any order, and a multiple of {}; not {}:{}", m, m,
                    name_, order_));
  }
  TestMatrix product = *this;
  product.block_ = m;
  return product;
}

TestMatrix TestMatrix::parse(std::string_view text) {
  const std::size_t colon = std::min(text.find(':'), text.size());
  const auto order = parse_natural(text.substr(std::min(colon + 1, text.size())));
  if (!order) {
    throw Error(ErrorKind::invalid_argument,
                fmt::format("a built-in matrix is NAME:N, such as random:1000, not '{}'", text));
  }
  return {text.substr(0, colon), *order};
}

std::string TestMatrix::catalogue() {
  std::string lines;
  const auto list = [&](std::string_view title, const auto& families) {
    lines += title;
    for (const auto& family : families) lines += fmt::format("\n  {:<18}{}", family.name, family.summary);
  };
  list("Built-in dense matrices:", dense_families);
  list("\nBuilt-in Toeplitz matrices, T(i, j) = t(i - j):", toeplitz_families());
  return lines;
}

std::optional<LogDet<double>> TestMatrix::log_det() const {
  if (order_ == 0 || name_ == "minij") return LogDet<double>{};
  if (name_ == "hilbert") return LogDet<double>{1, hilbert_log_det(order_)};
  if (block_ > 1) {
    const auto power = [&](Index order, Index exponent) {
      const auto [sign, log_abs] = family_->log_det(order);
      return LogDet<double>{std::pow(sign, exponent), log_abs * static_cast<double>(exponent)};
    };
    const LogDet<double> outer = power(order_ / block_, block_);
    const LogDet<double> inner = power(block_, order_ / block_);
    return LogDet<double>{outer.sign * inner.sign, outer.log_abs + inner.log_abs};
  }
  if (is_toeplitz()) return family_->log_det(order_);
  return std::nullopt;
}

ToeplitzEntries<double> TestMatrix::toeplitz() const { return tabulated(*family_, order_); }

std::function<double(Index, Index)> TestMatrix::toeplitz_entry() const {
  if (block_ == 1) return [t = family_->diagonals(order_)](Index i, Index j) { return t(i - j); };
  return [m = block_, outer = tabulated(*family_, order_ / block_), inner = tabulated(*family_, block_)](
             Index i, Index j) { return outer(i / m, j / m) * inner(i % m, j % m); };
}

template <Scalar T>
Structured<T> TestMatrix::structured(const Context& context) const {
  if (!is_toeplitz())
    throw Error(ErrorKind::invalid_argument, fmt::format("{} is not a Toeplitz matrix", name_));
  // Some families make tables, which must wait until an order that is too large has been refused.
  std::function<double(Index, Index)> entry;
  const auto edge = [&](bool is_column) {
    return TallArray<T>::by_function(order_, block_, [&, is_column](Index i, Index j) {
      if (!entry) entry = toeplitz_entry();
      return narrow<T>(is_column ? entry(i, j) : entry(j, i));
    });
  };
  return block_toeplitz(context, edge(true), edge(false));
}

template <Scalar T>
Blocks<T> TestMatrix::blocks() const {
  if (is_toeplitz()) return block_ > 1 ? blocks_of<T>(toeplitz_entry()) : toeplitz_blocks<T>(toeplitz());
  if (name_ == "random") return random_blocks<T>(seed_);
  if (name_ == "symmetric") return hermitian_blocks<T>(0, seed_);
  if (name_ == "spd") return hermitian_blocks<T>(2 * static_cast<double>(order_), seed_);
  if (name_ == "spread") return spread_blocks<T>(order_, seed_);
  if (name_ == "minij") {
    return blocks_of<T>([](Index i, Index j) { return static_cast<double>(std::min(i, j) + 1); });
  }
  return blocks_of<T>([](Index i, Index j) { return 1 / static_cast<double>(i + j + 1); });
}

template Structured<float> TestMatrix::structured(const Context&) const;
template Structured<double> TestMatrix::structured(const Context&) const;
template Structured<std::complex<float>> TestMatrix::structured(const Context&) const;
template Structured<std::complex<double>> TestMatrix::structured(const Context&) const;
template Blocks<float> TestMatrix::blocks() const;
template Blocks<double> TestMatrix::blocks() const;
template Blocks<std::complex<float>> TestMatrix::blocks() const;
template Blocks<std::complex<double>> TestMatrix::blocks() const;

}  // namespace tessera::io
