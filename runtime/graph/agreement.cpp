#include "runtime/graph/agreement.hpp"

#include <fmt/core.h>

#include <array>

#include "tessera/error.hpp"

namespace tessera::detail {

void require_agreement(const Communicator& comm, std::string_view call, std::span<const Agreed> values) {
  // The maxima of x and of its complement give both extremes in one message, of one size for every call.
  constexpr std::size_t count = 8;
  std::array<Index, 2 * count> extremes{};
  const auto enter = [&](std::size_t slot, Index value) {
    extremes.at(slot) = value;
    extremes.at(count + slot) = ~value;
  };
  enter(0, Digest().add_all(std::span(call)).value());
  for (std::size_t i = 0; i < values.size(); ++i) enter(1 + i, values[i].value);
  comm.reduce(Reduction::max, extremes);

  if (extremes[0] != ~extremes[count])
    throw Error(ErrorKind::invalid_argument, "the ranks are not making the same call");
  for (std::size_t slot = 1; const Agreed& agreed : values) {
    const Index least = ~extremes[count + slot];
    const Index most = extremes[slot++];
    if (least == most) continue;
    throw Error(
        ErrorKind::invalid_argument,
        agreed.subject.empty()
            ? fmt::format("{}: the ranks disagree on a size or an option, from {} to {}", call, least, most)
            : fmt::format("{}: the ranks disagree on {}", call, agreed.subject));
  }
}

}  // namespace tessera::detail
