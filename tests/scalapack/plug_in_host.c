// Loads a program that was built as a plug-in, and with it ScaLAPACK, as Python would: out of sight of
// others.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  void* plug_in = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
  if (plug_in == NULL) {
    fprintf(stderr, "%s\n", dlerror());
    return EXIT_FAILURE;
  }
  int (*its_main)(int, char**) = 0;
  *(void**)&its_main = dlsym(plug_in, "main");
  return its_main(argc - 1, argv + 1);
}
