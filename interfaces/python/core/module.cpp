// tessera._core: the C API, nearly name for name. The package's Python files make it pleasant.
#include "interfaces/python/core/call.hpp"

using namespace tessera::python;

NB_MODULE(_core, core) {
  // Contexts end at exit, but a matrix in a global may outlast the module.
  nb::set_leak_warnings(false);
  core.attr("VERSION") = tessera_version();
#define TESSERA_ENUMERATOR(name) core.attr(#name) = int{TESSERA_##name};
#include "enumerators.inc"
  bind_contexts(core);
  bind_matrices(core);
  bind_dense(core);
  bind_structured(core);
}
