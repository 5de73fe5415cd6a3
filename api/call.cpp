#include "api/call.hpp"

#include <fmt/core.h>

#include <string>
#include <vector>

#include "codelets/blas/serial_blas.hpp"
#include "runtime/graph/callers.hpp"

namespace tessera::detail {

std::shared_ptr<Graph> Internals::own(std::unique_ptr<Graph> graph) {
  return {graph.release(), [](const Graph* owned) {
            if (!is_forked_child()) delete owned;
          }};
}

void agree(const Context& context, std::string_view name, std::initializer_list<Agreed> values) {
  require_free_thread();
  require_no_other_caller(Internals::graph(context));
  require_agreement(Internals::graph(context).comm(), name, values);
}

void collective(const Context& context, std::string_view name, std::initializer_list<Agreed> values,
                const std::function<void()>& submit_all) {
  agree(context, name, values);
  const SerialBlas serial_blas;
  Internals::graph(context).run(submit_all);
}

void require(bool condition, std::string_view complaint) {
  if (!condition) throw Error(ErrorKind::invalid_argument, std::string(complaint));
}

void require_square(const Window& a, std::string_view what) {
  require(a.rows == a.cols, fmt::format("{} is {} x {}, but must be square", what, a.rows, a.cols));
}

void require_shape(const Window& a, Index rows, Index cols, std::string_view what) {
  require(a.rows == rows && a.cols == cols,
          fmt::format("{} is {} x {}, but must be {} x {}", what, a.rows, a.cols, rows, cols));
}

}  // namespace tessera::detail
