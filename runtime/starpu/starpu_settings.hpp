#pragma once

#include <functional>
#include <map>
#include <string>

struct starpu_conf;

namespace tessera::detail {

/// The settings that StarPU takes from environment variables alone, by their names.
using StarpuSettings = std::map<std::string, std::string, std::less<>>;

/// `starpu_init`, with these settings in place of the host program's.
int start_starpu(starpu_conf& conf, const StarpuSettings& settings);

}  // namespace tessera::detail
