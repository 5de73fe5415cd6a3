// A BLACS that, unlike the reference one, gives no communicator for a grid.
#include <dlfcn.h>

// NOLINTNEXTLINE(readability-identifier-naming): Fortran's name
void blacs_get_(const int* context, const int* what, int* value) {
  void (*original)(const int*, const int*, int*) = 0;
  *(void**)&original = dlsym(RTLD_NEXT, "blacs_get_");
  if (*what != 10) original(context, what, value);
}
