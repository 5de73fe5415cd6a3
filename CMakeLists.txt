cmake_minimum_required(VERSION 3.25)
project(Tessera VERSION 0.1.0 DESCRIPTION "Dense and structured factorizations on GPUs and clusters" LANGUAGES C CXX)

option(TESSERA_PROGRAMS "Build the commands, examples and tests" ${PROJECT_IS_TOP_LEVEL})
option(TESSERA_INSTALL "Give `cmake --install` Tessera's files" ${PROJECT_IS_TOP_LEVEL})

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/StarPU.cmake)
include(cmake/Publish.cmake)
add_subdirectory(fft)

add_library(tessera SHARED)
target_compile_features(tessera PUBLIC cxx_std_20)
tessera_publish(tessera DESCRIPTION "${PROJECT_DESCRIPTION}" EXPORTS api/exports.map MPI CXX)

add_library(tessera_layers INTERFACE)
target_link_libraries(tessera PRIVATE tessera_layers)

# A folder of the library, and the outside libraries that it alone may use: see docs/architecture.md.
function(tessera_add_layer layer)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  cmake_path(GET layer FILENAME layer)
  add_library(tessera_${layer} OBJECT ${sources})
  tessera_check_warnings(tessera_${layer})
  target_compile_definitions(tessera_${layer} PRIVATE TESSERA_CUDA=$<BOOL:${TESSERA_CUDA}>)
  target_include_directories(tessera_${layer} PRIVATE ${PROJECT_SOURCE_DIR} include)
  target_link_libraries(tessera_${layer} PRIVATE MPI::MPI_CXX fmt::fmt ${ARGN})
  set_target_properties(tessera_${layer} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_sources(tessera_layers INTERFACE $<TARGET_OBJECTS:tessera_${layer}>)
  target_link_libraries(tessera_layers INTERFACE tessera_${layer})
endfunction()

tessera_add_layer(runtime PkgConfig::Tessera_StarPU PkgConfig::Tessera_hwloc tessera_cuda tessera_nccl ${CMAKE_DL_LIBS})
tessera_add_layer(tiles)
tessera_add_layer(codelets tessera_fft tessera_lapack tessera_cuda)
tessera_add_layer(algorithms)
tessera_add_layer(api)
tessera_add_layer(io/files ZLIB::ZLIB)
tessera_add_layer(io/library)
tessera_optimize_lightly(tessera_algorithms tessera_api)
target_compile_definitions(tessera_runtime PRIVATE STARPU_PREFIX="${Tessera_StarPU_PREFIX}"
  TESSERA_LEAST_CAPABILITY=${least_capability})
target_compile_definitions(tessera_api PRIVATE TESSERA_VERSION="${PROJECT_VERSION}")

if(TESSERA_CUDA)
  file(GLOB_RECURSE kernels CONFIGURE_DEPENDS codelets/*.cu)
  target_sources(tessera_codelets PRIVATE ${kernels})
  set_source_files_properties(${kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()

file(GLOB interfaces CONFIGURE_DEPENDS interfaces/*/CMakeLists.txt)
foreach(interface ${interfaces})
  cmake_path(GET interface PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

if(TESSERA_PROGRAMS)
  # The same code with nothing hidden, for the tests of tessera::detail. A process must hold one runtime,
  # so static libraries link tessera_linked, which is whichever of the two their program asks for.
  add_library(tessera_internal SHARED)
  target_include_directories(tessera_internal PUBLIC include)
  target_link_libraries(tessera_internal PUBLIC MPI::MPI_CXX PRIVATE tessera_layers)
  add_library(tessera_linked INTERFACE)
  target_link_libraries(tessera_linked INTERFACE
    $<IF:$<BOOL:$<TARGET_PROPERTY:TESSERA_INTERNAL>>,tessera_internal,tessera>)

  # Debian has a ScaLAPACK for each MPI.
  string(REGEX MATCH "openmpi|mpich" mpi_name "${MPI_C_INCLUDE_DIRS}")
  pkg_search_module(Scalapack IMPORTED_TARGET scalapack-${mpi_name} scalapack)
  if(Scalapack_FOUND) # its pkg-config file names the system's default MPI, which need not be ours
    list(FILTER Scalapack_LINK_LIBRARIES EXCLUDE REGEX "/libmpi[^/]*$")
    set_target_properties(PkgConfig::Scalapack PROPERTIES
      INTERFACE_LINK_LIBRARIES "${Scalapack_LINK_LIBRARIES};MPI::MPI_C" INTERFACE_INCLUDE_DIRECTORIES "")
  endif()
  find_program(TESSERA_PYTHON python3 HINTS /usr/bin REQUIRED)
  enable_testing()
  foreach(folder io cli bench tools examples tests)
    add_subdirectory(${folder})
  endforeach()
endif()

if(TESSERA_INSTALL)
  include(cmake/Install.cmake)
  if(PROJECT_IS_TOP_LEVEL)
    include(cmake/Debian.cmake)
  endif()
endif()
