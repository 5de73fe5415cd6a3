#include "runtime/machine/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/machine/environment.hpp"
#include "tessera/error.hpp"

std::optional<tessera::Index> tessera::bytes_named(std::string_view size) {
  double count = 0;
  std::string unit;
  for (const unsigned char letter :
       std::string_view(std::from_chars(size.begin(), size.end(), count).ptr, size.end())) {
    if (std::isspace(letter) == 0) unit += static_cast<char>(std::tolower(letter));
  }
  for (const std::string prefix : {"", "k", "m", "g", "t"}) {
    const bool matches = unit == prefix || unit == prefix + "b" || unit == prefix + "ib";
    if (matches && count >= 1 && count < 0x1p63) return static_cast<Index>(count);
    count *= 1024;
  }
  return std::nullopt;
}

namespace tessera::detail {
namespace {

// The names are those of the enumerators, in their order.
template <class Enum>
Enum choice_from(const Communicator& comm, const char* variable, const std::vector<std::string_view>& names) {
  const std::string_view name = environment_text(variable);
  const Index number =
      comm.reduce(Reduction::max, name.empty() ? 0 : std::ranges::find(names, name) - names.begin());
  if (number < std::ssize(names)) return static_cast<Enum>(number);
  throw Error(ErrorKind::invalid_argument,
              fmt::format("{} must be {} or {}", variable, fmt::join(names.begin(), names.end() - 1, ", "),
                          names.back()));
}

}  // namespace

Device device_from_environment(const Communicator& comm) {
  return choice_from<Device>(comm, "TESSERA_DEVICE", {"auto", "cpu", "gpu"});
}

Transport transport_from_environment(const Communicator& comm) {
  return choice_from<Transport>(comm, "TESSERA_TRANSPORT", {"auto", "mpi", "nccl", "host"});
}

Index gpu_memory_from_environment(const Communicator& comm) {
  constexpr Index unset = std::numeric_limits<Index>::max();
  const std::string_view text = environment_text("TESSERA_GPU_MEMORY");
  const Index bytes = comm.reduce(Reduction::min, text.empty() ? unset : bytes_named(text).value_or(0));
  if (bytes == 0) throw Error(ErrorKind::invalid_argument, "TESSERA_GPU_MEMORY must be a size such as 8GB");
  return bytes == unset ? 0 : bytes;
}

}  // namespace tessera::detail
