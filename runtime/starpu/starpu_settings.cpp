#include "runtime/starpu/starpu_settings.hpp"

#include <starpu.h>

#include <cstdlib>

namespace tessera::detail {

#ifdef STARPU_HAVE_GETENV_HOOK

int start_starpu(starpu_conf& conf, const StarpuSettings& settings) {
  static StarpuSettings in_force;
  in_force = settings;
  starpu_getenv_hook = [](const char* name) {
    const auto setting = in_force.find(name);
    return setting == in_force.end() ? std::getenv(name) : setting->second.data();
  };
  const int status = starpu_init(&conf);
  starpu_getenv_hook = nullptr;
  return status;
}

#else

int start_starpu(starpu_conf& conf, const StarpuSettings& settings) {
  StarpuSettings of_host;
  for (const auto& [name, value] : settings) {
    if (const char* previous = std::getenv(name.c_str())) of_host[name] = previous;
    setenv(name.c_str(), value.c_str(), 1);
  }
  const int status = starpu_init(&conf);
  for (const auto& [name, value] : settings) unsetenv(name.c_str());
  for (const auto& [name, value] : of_host) setenv(name.c_str(), value.c_str(), 1);
  return status;
}

#endif

}  // namespace tessera::detail
