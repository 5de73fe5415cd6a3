// Typed task submission. The operands say which data a task uses and how; its body gets them bound to the
// memory of the device that it runs on:
//
//   submit({"scale", priority}, [=](auto& worker, auto block) { scale(worker, alpha, block); },
//   update(tile));
//
// The body outlives the call, so it captures by value. It may throw an Error.
#pragma once

#include <functional>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

#include "runtime/graph/graph.hpp"

namespace tessera::detail {

// `declare` lists the operand's data. `binder`, called only where the task runs, returns what the task
// keeps: a function that takes as many addresses and makes the body's argument.
template <class O>
concept Operand = requires(const O& operand, std::vector<Access>& accesses, void* const* addresses) {
  operand.declare(accesses);
  operand.binder()(addresses);
};

template <Runs runs, class Function, class... Binders>
class TypedBody final : public Body {
 public:
  explicit TypedBody(Function function, Binders... binders)
      : function_(std::move(function)), binders_(std::move(binders)...) {}

  void run(cpu::Worker& worker, void* const* addresses) override { call(worker, addresses); }
  void run([[maybe_unused]] gpu::Worker& worker, [[maybe_unused]] void* const* addresses) override {
    if constexpr (TESSERA_CUDA != 0 && runs == Runs::on_device) call(worker, addresses);
  }

 private:
  template <class Worker>
  void call(Worker& worker, void* const* addresses) {
    // Braces bind from left to right.
    auto arguments = std::apply(
        [&](const Binders&... binders) {
          return std::tuple<decltype(binders(addresses))...>{binders(addresses)...};
        },
        binders_);
    std::apply([&](auto&... bound) { function_(worker, bound...); }, arguments);
  }

  Function function_;
  std::tuple<Binders...> binders_;
};

// At least one operand has data. With Runs::on_cpu, the body needs to accept only a cpu::Worker.
template <Runs runs = Runs::on_device, class Function, Operand... Operands>
void submit(const TaskInfo& info, const Function& body, const Operands&... operands) {
  std::vector<Access> accesses;
  accesses.reserve(sizeof...(operands));
  (operands.declare(accesses), ...);
  const auto make_body = [&]() -> std::unique_ptr<Body> {
    return std::make_unique<TypedBody<runs, Function, decltype(operands.binder())...>>(body,
                                                                                       operands.binder()...);
  };
  accesses.front().data->graph->submit(info, runs, accesses, std::cref(make_body));
}

}  // namespace tessera::detail
