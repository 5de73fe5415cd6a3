# The outside libraries. scripts/common.sh installs them on Debian.

# What is found here lands in the cache, which a parent project shares: hence the condition and the prefixes.
if(PROJECT_IS_TOP_LEVEL)
  set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Leave out MPI's retired C++ bindings")
endif()
set(mpi_languages C CXX)
if(TESSERA_FORTRAN)
  list(APPEND mpi_languages Fortran)
endif()
find_package(MPI 3 COMPONENTS ${mpi_languages})
find_package(fmt 9 QUIET)
find_package(ZLIB)
find_package(PkgConfig)
if(PkgConfig_FOUND)
  pkg_check_modules(Tessera_hwloc IMPORTED_TARGET hwloc>=2)
  pkg_check_modules(Tessera_OpenBLAS IMPORTED_TARGET openblas)
  pkg_check_modules(Tessera_LAPACKE IMPORTED_TARGET lapacke)
endif()

# One message for all that is missing, since pip shows it only after a long log.
set(needed MPI fmt ZLIB PkgConfig Tessera_hwloc Tessera_OpenBLAS Tessera_LAPACKE)
set(debian_packages libopenmpi-dev libfmt-dev zlib1g-dev pkg-config libhwloc-dev libopenblas-dev liblapacke-dev)
set(missing "")
foreach(dependency package IN ZIP_LISTS needed debian_packages)
  if(NOT ${dependency}_FOUND)
    string(APPEND missing " ${package}")
  endif()
endforeach()
if(missing)
  message(FATAL_ERROR "Tessera needs packages that are missing or too old. On Debian and Ubuntu, run:\n"
    "  sudo apt install${missing}")
endif()

# BLAS and LAPACKE, with std::complex as their complex types.
add_library(tessera_lapack INTERFACE)
target_link_libraries(tessera_lapack INTERFACE PkgConfig::Tessera_OpenBLAS PkgConfig::Tessera_LAPACKE)
target_compile_definitions(tessera_lapack INTERFACE
  "lapack_complex_float=std::complex<float>" "lapack_complex_double=std::complex<double>")

# Without a toolkit, this only defines TESSERA_CUDA as 0.
add_library(tessera_cuda INTERFACE)
target_compile_definitions(tessera_cuda INTERFACE TESSERA_CUDA=$<BOOL:${TESSERA_CUDA}>)
if(TESSERA_CUDA)
  find_package(CUDAToolkit 12 REQUIRED)
  target_link_libraries(tessera_cuda INTERFACE CUDA::cudart CUDA::cublas CUDA::cublasLt CUDA::cusolver CUDA::cufft)
endif()

# NCCL is optional: without it, tiles travel over MPI.
if(TESSERA_CUDA)
  find_path(NCCL_INCLUDE_DIR nccl.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ENV NCCL_ROOT PATH_SUFFIXES include)
  find_library(NCCL_LIBRARY nccl HINTS ${CUDAToolkit_LIBRARY_DIR} ENV NCCL_ROOT PATH_SUFFIXES lib)
endif()
cmake_dependent_option(TESSERA_NCCL "Build the NCCL transport" ON "TESSERA_CUDA;NCCL_INCLUDE_DIR;NCCL_LIBRARY" OFF)
add_library(tessera_nccl INTERFACE)
target_compile_definitions(tessera_nccl INTERFACE TESSERA_NCCL=$<BOOL:${TESSERA_NCCL}>)
if(TESSERA_NCCL)
  target_include_directories(tessera_nccl SYSTEM INTERFACE ${NCCL_INCLUDE_DIR})
  target_link_libraries(tessera_nccl INTERFACE ${NCCL_LIBRARY})
endif()
