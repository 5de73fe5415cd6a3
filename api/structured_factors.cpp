#include "tessera/structured_factors.hpp"

#include <algorithm>

#include "algorithms/distributed/host.hpp"
#include "algorithms/structured/factors.hpp"
#include "algorithms/structured/methods.hpp"
#include "api/structured_call.hpp"
#include "tiles/instantiate.hpp"

namespace tessera {
namespace detail {

template <Scalar T>
struct StructuredFactorsState {
  static const StructuredFactorsState& of(const std::shared_ptr<const StructuredFactorsState>& state) {
    require(state != nullptr, "these factors have been moved from");
    return *state;
  }

  // Refined solves are more accurate, but a large matrix cannot afford n of them.
  [[nodiscard]] std::optional<KeptInverse<T>> trusted_inverse(const Description<T>& a) const {
    const double estimate = kept.determinant.error_estimate;
    const bool will_do = kept.determinant.within_tolerance || (a.given.n > 4096 && !has_no_digits(estimate));
    if (!kept.solver || !kept.inverse_generators || a.given.row_cut > 0 || !will_do) return std::nullopt;
    return KeptInverse<T>{kept.solver->a, kept.inverse_generators};
  }

  StructuredOptions options;
  KeptElimination<T> kept{};
  StructuredLogDet<T> determinant{};
};

namespace {

// The diagonal of A⁻¹ S, or without S of A⁻¹, from solves for some columns at a time.
template <Scalar T>
std::vector<T> diagonal_by_solves(const StructuredFactors<T>& factors, const Structured<T>* s) {
  constexpr Index most_entries = Index{1} << 24;
  const Index n = factors.matrix().size();
  std::vector<T> diagonal;
  while (std::ssize(diagonal) < n) {
    const Index first = std::ssize(diagonal);
    const Index count = std::clamp<Index>(most_entries / n, 1, n - first);
    Matrix<T> x(factors.matrix().context(), n, count);
    x.fill([=](Index i, Index j) { return i == first + j ? T{1} : T{0}; }, Threads::workers);
    if (s != nullptr) x = multiply(*s, x);
    factors.solve(x);
    const std::vector<T> square = x.block({first, 0}, count, count).gather();
    for (Index j = 0; j < count; ++j) diagonal.push_back(square.begin()[j * (count + 1)]);
  }
  return diagonal;
}

template <Scalar T>
void apply_cholesky_factor(const Structured<T>& a, Method method, LowerOp op, Matrix<T>& x) {
  const Description<T>& held = Description<T>::of(a);
  collective(a.context(), "multiply_by_lower", {same(a), same(x), op}, [&] {
    require(held.given.hermitian && !held.reversed,
            "only a Hermitian Toeplitz matrix, in blocks or not, has its Cholesky factor applied");
    require_operand(a, x, "the matrix X");
    if (view(x).is_empty()) return;
    std::vector<T> vectors(static_cast<std::size_t>(x.rows() * x.cols()));
    load(view(x), column_major(vectors.data(), x.rows(), x.cols()));
    apply_lower(held, method, op, vectors);
    if (first_non_finite(vectors))
      throw Error(ErrorKind::overflow, "the result is too large for this precision");
    store<T>(column_major(vectors.data(), x.rows(), x.cols()), view(x));
  });
}

}  // namespace
}  // namespace detail

using detail::collective;
using detail::Description;
using detail::same;

template <Scalar T>
StructuredFactors<T>::StructuredFactors(const Structured<T>& a, const StructuredOptions& options)
    : matrix_(a) {
  detail::StructuredFactorsState<T> state{options};
  state.options.check = true;
  const bool eliminates = a.size() > 0 && !detail::is_dense(options.method);
  collective(a.context(), "factorize", {same(a), same(options)}, [&] {
    detail::require_valid(options);
    if (eliminates) state.kept = keep_elimination(Description<T>::of(a), state.options);
  });
  const detail::FoundDeterminant<T> found = with_columns_in_order(a, state.kept.determinant);
  // A determinant has balancings and methods of its own, which a definite matrix with digits does not need.
  const bool stands =
      found.within_tolerance || (found.definite && !detail::has_no_digits(found.error_estimate));
  state.determinant =
      eliminates && stands ? improved_log_det(a, state.options, found) : tessera::log_det(a, state.options);
  state_ = std::make_shared<const detail::StructuredFactorsState<T>>(std::move(state));
}

template <Scalar T>
StructuredLogDet<T> StructuredFactors<T>::log_det() const {
  return detail::StructuredFactorsState<T>::of(state_).determinant;
}

template <Scalar T>
StructuredSolve StructuredFactors<T>::solve(Matrix<T>& b) const {
  const auto& state = detail::StructuredFactorsState<T>::of(state_);
  return detail::solve_by<T>(
      matrix_, b, state.options, state.kept.solver.has_value(), [&](const detail::TileView<T>& sides) {
        return state.kept.solver ? solve_again(*state.kept.solver, sides, state.options)
                                 : structured_solve(Description<T>::of(matrix_), sides, state.options);
      });
}

template <Scalar T>
std::vector<T> StructuredFactors<T>::inverse_diagonal() const {
  const auto& state = detail::StructuredFactorsState<T>::of(state_);
  const Description<T>& a = Description<T>::of(matrix_);
  const auto inverse = state.trusted_inverse(a);
  if (a.reversed || !inverse) return detail::diagonal_by_solves<T>(*this, nullptr);
  std::vector<T> diagonal;
  collective(matrix_.context(), "inverse_diagonal", {same(matrix_)},
             [&] { diagonal = diagonal_of_inverse(*inverse); });
  if (const std::optional<Index> index = detail::first_non_finite(diagonal))
    throw Error(ErrorKind::overflow, "an entry of the inverse is too large for this precision", index);
  return diagonal;
}

template <Scalar T>
T StructuredFactors<T>::trace_of_solution(const Structured<T>& s) const {
  const auto& state = detail::StructuredFactorsState<T>::of(state_);
  const Description<T>& a = Description<T>::of(matrix_);
  const Description<T>& other = Description<T>::of(s);
  std::optional<T> trace;
  collective(matrix_.context(), "trace_of_solution", {same(matrix_), same(s)}, [&] {
    detail::require(&a.given.graph() == &other.given.graph(), "the matrices belong to different contexts");
    detail::require_shape({{}, s.size(), s.size()}, a.given.n, a.given.n, "the matrix S");
    const bool is_alike = other.given.structure == detail::Structure::block_toeplitz &&
                          other.given.stride == a.given.stride && other.reversed == a.reversed;
    if (const auto inverse = state.trusted_inverse(a); is_alike && inverse)
      trace = detail::trace_of_solution(*inverse, other.given);
  });
  if (!trace) {
    const std::vector<T> diagonal = detail::diagonal_by_solves(*this, &s);
    trace = std::reduce(diagonal.begin(), diagonal.end());
  }
  if (!std::isfinite(std::abs(*trace)))
    throw Error(ErrorKind::overflow, "the trace is too large for this precision");
  return *trace;
}

template <Scalar T>
void StructuredFactors<T>::multiply_by_lower(Matrix<T>& x) const {
  detail::apply_cholesky_factor(matrix_, log_det().method, detail::LowerOp::multiply, x);
}

template <Scalar T>
void StructuredFactors<T>::solve_with_lower(Matrix<T>& x) const {
  detail::apply_cholesky_factor(matrix_, log_det().method, detail::LowerOp::solve, x);
}

TESSERA_INSTANTIATE_CLASS(StructuredFactors);

}  // namespace tessera
