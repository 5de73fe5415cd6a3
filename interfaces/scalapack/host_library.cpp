#include "interfaces/scalapack/host_library.hpp"

#include <dlfcn.h>
#include <link.h>

#include <mutex>
#include <vector>

namespace tessera::scalapack {
namespace {

std::vector<std::string> loaded_libraries() {
  std::vector<std::string> paths;
  const auto note = [](dl_phdr_info* library, std::size_t /*size*/, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(library->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(note, &paths);
  return paths;
}

// Python and other hosts of plug-ins load ScaLAPACK with RTLD_LOCAL. Its callers then find this library, but
// this library does not find it.
void make_scalapack_visible() {
  constexpr const char* landmark = "blacs_gridinfo_";
  for (const std::string& path : loaded_libraries()) {
    if (dlsym(RTLD_DEFAULT, landmark) != nullptr) return;
    void* const library = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (library == nullptr) continue;
    // This handle is kept, since calls from here get bound to it.
    if (Dl_info home{}; dladdr(dlsym(library, landmark), &home) != 0)
      dlopen(home.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
    dlclose(library);
  }
}

}  // namespace

void* original_routine(const std::string& symbol) {
  static std::once_flag once;
  std::call_once(once, make_scalapack_visible);
  return dlsym(RTLD_NEXT, symbol.c_str());
}

}  // namespace tessera::scalapack
