cmake_minimum_required(VERSION 3.25)
project(Tessera VERSION 0.1.0 DESCRIPTION "Dense and structured factorizations on GPUs and clusters" LANGUAGES CXX)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)

option(TESSERA_PROGRAMS "Build the commands, examples and tests" ${PROJECT_IS_TOP_LEVEL})

# The layers of the library, from the bottom up. docs/architecture.md says what each may use.
set(sources)
foreach(layer runtime tiles codelets algorithms api)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${layer}/*.cpp)
  list(APPEND sources ${files})
endforeach()

add_library(tessera SHARED ${sources})
add_library(Tessera::tessera ALIAS tessera)
tessera_check_warnings(tessera)
target_compile_features(tessera PUBLIC cxx_std_20)
target_include_directories(tessera PUBLIC include PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(tessera
  PUBLIC MPI::MPI_CXX
  PRIVATE PkgConfig::StarPU PkgConfig::hwloc PkgConfig::FFTW tessera_lapack tessera_cuda fmt::fmt)
set_target_properties(tessera PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
set_source_files_properties(api/context.cpp PROPERTIES COMPILE_DEFINITIONS TESSERA_VERSION="${PROJECT_VERSION}")
set_source_files_properties(runtime/workers.cpp PROPERTIES COMPILE_DEFINITIONS STARPU_PREFIX="${StarPU_PREFIX}")

if(TESSERA_CUDA)
  file(GLOB kernels CONFIGURE_DEPENDS codelets/cuda/*.cu)
  target_sources(tessera PRIVATE ${kernels})
  set_source_files_properties(${kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()

if(TESSERA_PROGRAMS)
  enable_testing()
  foreach(folder io cli bench examples tests)
    if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
      add_subdirectory(${folder})
    endif()
  endforeach()
endif()
