// scripts/sanitize links this into every program.
#include <stdlib.h>

// NOLINTBEGIN(readability-identifier-naming): other libraries call these by name

// Open MPI unloads its plug-ins. What they held would then look leaked, by code that has no name.
int dlclose(void* library) {
  (void)library;
  return 0;
}

// ScaLAPACK's buffers get a margin: OpenBLAS 0.3.21's complex gemv reads past them, off a sanitized heap.
char* PB_Cmalloc(int bytes) { return bytes > 0 ? malloc((size_t)bytes + 64) : NULL; }

// What other libraries lose, mostly while they start. Their stacks end at the first function without a frame
// pointer, which for some of Open MPI's blocks is in hwloc or in the C library.
const char* __lsan_default_suppressions(void) {
  return "leak:libmpi.so\n"
         "leak:libopen-pal.so\n"
         "leak:libpmix.so\n"
         "leak:/mca_*.so\n"
         "leak:hwloc_bitmap_alloc\n"
         "leak:vasprintf\n"
         "leak:_starpu_push_local_task\n";
}

const char* __lsan_default_options(void) { return "print_suppressions=0"; }

// Tests ask for too much memory on purpose, and preload libraries of their own. GCC 12's leak checker can
// crash on its guess at the size of a plug-in's thread-local storage.
const char* __asan_default_options(void) {
  return "allocator_may_return_null=1:verify_asan_link_order=0:intercept_tls_get_addr=0";
}

const char* __ubsan_default_options(void) { return "halt_on_error=1:print_stacktrace=1"; }

// NOLINTEND(readability-identifier-naming)
