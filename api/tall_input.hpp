// Reads an array of the callers into the rows that each rank holds of a structured matrix's generators.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "algorithms/structured/scattered.hpp"
#include "tessera/tall_array.hpp"

namespace tessera::detail {

// All calls are collective. `what` names the array in complaints.
template <Scalar T>
class TallInput {
 public:
  TallInput(const Context& context, TallArray<T> array, std::string_view what);
  // Every rank has all of these. A wide array is read as its transpose.
  TallInput(const Context& context, HostArray<const T> whole, std::string_view what, bool is_wide = false);
  TallInput(const Context& context, std::span<const T> whole, std::string_view what)
      : TallInput(context, column_major(whole.data(), std::ssize(whole), 1), what) {}

  [[nodiscard]] Graph& graph() const { return *graph_; }
  [[nodiscard]] Index rows() const { return array_.rows_; }
  [[nodiscard]] Index cols() const { return array_.piece_.cols; }
  // As the caller sees it.
  void require_size(Index rows, Index cols) const;

  // Into the target's columns from `first_col` on, upside down if `reversed`. The target may have more rows.
  // Throws `invalid_input` for an entry that is not finite.
  void read(Scattered<T>& target, Index first_col, bool reversed = false) const;

 private:
  void agree_on_sizes(const Context& context);
  void find_holders();
  void require_finite_entries(const Scattered<T>& target, Index first_col, bool reversed) const;

  struct Holder {
    Index end;  // of its rows
    int rank;
  };

  Graph* graph_ = nullptr;
  TallArray<T> array_;
  std::string_view what_;
  bool is_wide_ = false;
  std::vector<Holder> holders_;  // from the top down, if the array is in pieces
};

}  // namespace tessera::detail
