#include "runtime/starpu/starpu_settings.hpp"

#include <starpu.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <string_view>

namespace tessera::detail {
namespace {

// The host's other settings would override our choice of GPUs and workers.
bool is_hidden(std::string_view name) {
  return name.starts_with("STARPU_") && name != "STARPU_HOME" && name != "STARPU_HOSTNAME" &&
         name != "STARPU_PERF_MODEL_DIR";
}

}  // namespace

#ifdef STARPU_HAVE_GETENV_HOOK

int start_starpu(starpu_conf& conf, const StarpuSettings& settings) {
  static StarpuSettings in_force;
  in_force = settings;
  starpu_getenv_hook = [](const char* name) -> char* {
    const auto setting = in_force.find(name);
    if (setting != in_force.end()) return setting->second.data();
    return is_hidden(name) ? nullptr : std::getenv(name);
  };
  const int status = starpu_init(&conf);
  starpu_getenv_hook = nullptr;
  return status;
}

#else

int start_starpu(starpu_conf& conf, const StarpuSettings& settings) {
  StarpuSettings of_host;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string name(*variable, std::strcspn(*variable, "="));
    if (is_hidden(name)) of_host[name] = std::getenv(name.c_str());
  }
  for (const auto& [name, value] : of_host) unsetenv(name.c_str());
  for (const auto& [name, value] : settings) setenv(name.c_str(), value.c_str(), 1);
  const int status = starpu_init(&conf);
  for (const auto& [name, value] : settings) unsetenv(name.c_str());
  for (const auto& [name, value] : of_host) setenv(name.c_str(), value.c_str(), 1);
  return status;
}

#endif

}  // namespace tessera::detail
