// What a Structured holds.
#pragma once

#include <memory>
#include <utility>

#include "algorithms/structured/grading.hpp"
#include "api/call.hpp"
#include "tessera/structured.hpp"

namespace tessera::detail {

// A = T J, where J may reverse the columns.
template <Scalar T>
struct Description : Balancings<T> {
  bool reversed = false;
  Index serial = 0;

  static Structured<T> describe(const Context& context, const Displacement<T>& t, bool reversed = false) {
    Description held{balancings_of(t), reversed, Internals::graph(context).next_serial()};
    return {context, std::make_shared<const Description>(std::move(held))};
  }

  static const Description& of(const Structured<T>& a) {
    require(a.description_ != nullptr, "this structured matrix has been moved from");
    return *a.description_;
  }
};

}  // namespace tessera::detail
