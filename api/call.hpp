// What every public call does around its algorithm.
#pragma once

#include <functional>
#include <initializer_list>
#include <string_view>

#include "runtime/graph/agreement.hpp"
#include "tessera/error.hpp"
#include "tessera/matrix.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

struct Internals {
  static bool has_graph(const Context& context) { return context.graph_ != nullptr; }
  static Graph& graph(const Context& context) {
    if (!has_graph(context))
      throw Error(ErrorKind::invalid_argument, "this context, matrix or factorization has been moved from");
    return *context.graph_;
  }

  // No matrix has the number -1.
  template <Scalar T>
  static Index serial(const Matrix<T>& matrix) {
    return matrix.store_ ? matrix.store_->serial() : -1;
  }

  // In a forked child it is never destroyed, since that would wait for the parent's threads.
  static std::shared_ptr<Graph> own(std::unique_ptr<Graph> graph);

  static Context context(std::shared_ptr<Graph> graph) { return Context(std::move(graph)); }

  template <Scalar T>
  static TileView<T> view(const Matrix<T>& matrix) {
    graph(matrix.context_);
    return view_of<T>(matrix.store_);
  }

  // Of a Cholesky factorization.
  template <class Factorization>
  static auto lower_factor(const Factorization& factors) {
    return as_lower(factors.triangle_, view(factors.packed_));
  }
  template <class Factorization>
  static auto& solver(const Factorization& factors) {
    return *factors.solver_;
  }

  // Hands a whole matrix that an algorithm has made to the caller. Collective.
  template <Scalar T>
  static Matrix<T> adopt(const Context& context, const TileView<T>& whole) {
    Matrix<T> matrix(context, 0, 0);
    whole.store->set_serial(serial(matrix));
    matrix.store_ = whole.store;
    return matrix;
  }
};

template <Scalar T>
TileView<T> view(const Matrix<T>& matrix) {
  return Internals::view(matrix);
}

// For the lists below. A matrix's number stands for its sizes, its tiles and its type too.
inline Agreed same_matrix(Index serial) { return {Digest().add(serial), "which matrix they pass"}; }
template <Scalar T>
Agreed same(const Matrix<T>& matrix) {
  return same_matrix(Internals::serial(matrix));
}

// For a call that is not collective, on an object that holds this matrix.
template <Scalar T>
void require_not_moved_from(const Matrix<T>& matrix) {
  Internals::graph(matrix.context());
}

// Checks that this thread may make a collective call.
const Graph& begin_call(const Context& context);
// Also checks that all ranks make this call with these values. A check that comes before it, and fails on
// some ranks alone, leaves the others waiting.
void agree(const Context& context, std::string_view name, std::initializer_list<Agreed> values = {});
// The same, and then submits the call's tasks and waits for them.
void collective(const Context& context, std::string_view name, std::initializer_list<Agreed> values,
                const std::function<void()>& submit_all);

// These throw `invalid_argument`. `what` names the operand, as in "the right-hand side".
void require(bool condition, std::string_view complaint);
void require_square(const Region& a, std::string_view what);
void require_shape(const Region& a, Index rows, Index cols, std::string_view what);

template <Scalar T>
void require_same_context(const TileView<T>& a, const TileView<T>& b) {
  require(&a.graph() == &b.graph(), "the matrices belong to different contexts");
}

// That an output can be computed from an input: it is another matrix of the same context.
template <Scalar T>
void require_separate(const TileView<T>& input, const TileView<T>& output) {
  require_same_context(input, output);
  require(input.store != output.store, "the matrix that is written is also an input");
}

}  // namespace tessera::detail
