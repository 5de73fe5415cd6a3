#include "api/call.hpp"

#include <fmt/core.h>

#include <string>
#include <vector>

#include "runtime/graph/callers.hpp"
#include "runtime/machine/host_blas.hpp"

namespace tessera::detail {

std::shared_ptr<Graph> Internals::own(std::unique_ptr<Graph> graph) {
  return {graph.release(), [](const Graph* owned) {
            if (!is_forked_child()) delete owned;
          }};
}

const Graph& begin_call(const Context& context) {
  require_free_thread();
  if (!Internals::has_graph(context)) report_missed_call("it passed an object that was moved from");
  const Graph& graph = Internals::graph(context);
  require_no_other_caller(graph);
  graph.watch().note_call();
  return graph;
}

void agree(const Context& context, std::string_view name, std::initializer_list<Agreed> values) {
  require_agreement(begin_call(context).comm(), name, values);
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

void require_square(const Region& a, std::string_view what) {
  require(a.rows == a.cols, fmt::format("{} is {} x {}, but must be square", what, a.rows, a.cols));
}

void require_shape(const Region& a, Index rows, Index cols, std::string_view what) {
  require(a.rows == rows && a.cols == cols,
          fmt::format("{} is {} x {}, but must be {} x {}", what, a.rows, a.cols, rows, cols));
}

}  // namespace tessera::detail
