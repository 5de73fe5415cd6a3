#include "tessera/error.hpp"

namespace tessera {

std::string_view name(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::invalid_argument: return "invalid_argument";
    case ErrorKind::invalid_input: return "invalid_input";
    case ErrorKind::not_positive_definite: return "not_positive_definite";
    case ErrorKind::singular: return "singular";
    case ErrorKind::zero_pivot: return "zero_pivot";
    case ErrorKind::no_convergence: return "no_convergence";
    case ErrorKind::overflow: return "overflow";
    case ErrorKind::out_of_memory: return "out_of_memory";
    case ErrorKind::device: return "device";
    case ErrorKind::callback: return "callback";
    case ErrorKind::output: return "output";
  }
  return "unknown";
}

}  // namespace tessera
