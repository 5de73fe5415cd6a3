# Languages, build type, warnings, and where the build's products go. A parent project's settings stay as they are.

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_LINK_DEPENDS_NO_SHARED ON)

include(CheckLanguage)
if(TESSERA_CUDA OR NOT DEFINED TESSERA_CUDA)
  check_language(CUDA)
endif()
# A parent that wants the module has enabled Fortran.
if(PROJECT_IS_TOP_LEVEL)
  check_language(Fortran)
endif()
include(CMakeDependentOption)
cmake_dependent_option(TESSERA_CUDA "Build the GPU codelets" ON CMAKE_CUDA_COMPILER OFF)
cmake_dependent_option(TESSERA_FORTRAN "Build the Fortran module" ON CMAKE_Fortran_COMPILER OFF)

if(TESSERA_FORTRAN)
  enable_language(Fortran)
endif()

set(least_capability 80) # the kernels reduce over a warp in one instruction
if(TESSERA_CUDA)
  # Newer cards compile the sm_90 PTX when they first load it.
  set(architectures "80-real;90")
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    if(PROJECT_IS_TOP_LEVEL)
      set(CMAKE_CUDA_ARCHITECTURES "${architectures}" CACHE STRING "GPU architectures")
    else()
      set(TESSERA_CUDA_ARCHITECTURES "${architectures}" CACHE STRING "GPU architectures of Tessera alone")
    endif()
  endif()
  set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
  enable_language(CUDA)
  if(TESSERA_CUDA_ARCHITECTURES)
    set(CMAKE_CUDA_ARCHITECTURES ${TESSERA_CUDA_ARCHITECTURES})
  endif()
  if(CMAKE_CUDA_ARCHITECTURES MATCHES "^all")
    set(CMAKE_CUDA_ARCHITECTURES ${architectures})
  elseif(CMAKE_CUDA_ARCHITECTURES MATCHES "^[0-9]")
    set(named "${CMAKE_CUDA_ARCHITECTURES}")
    list(FILTER CMAKE_CUDA_ARCHITECTURES EXCLUDE REGEX "^[1-7][0-9]([^0-9]|$)")
    if(NOT CMAKE_CUDA_ARCHITECTURES)
      message(FATAL_ERROR "Tessera's kernels need compute capability 8.0 or more, and the CUDA architectures are "
        "${named}. Name a newer one too, or set TESSERA_CUDA to OFF.")
    endif()
    list(SORT CMAKE_CUDA_ARCHITECTURES COMPARE NATURAL)
    string(REGEX MATCH "^[0-9]+" least_capability "${CMAKE_CUDA_ARCHITECTURES}")
  endif()
  if(CMAKE_VERSION VERSION_LESS 3.25.2)  # it does not know that nvcc has C++20
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  endif()
  set(CMAKE_CUDA_STANDARD 20)
  # Warning 554 is about conversions to const that a `requires` clause has already ruled out.
  add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;--extended-lambda;--diag-suppress=554>")
endif()

option(TESSERA_WERROR "Treat warnings as errors" OFF)

function(tessera_check_warnings target)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wconversion>"
    "$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-Wall;-Wextra;-Wconversion>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra,-Wconversion>")
  if(CMAKE_UNITY_BUILD AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # GCC takes an included .cpp file for a header, and objects to its file-local types.
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Wno-subobject-linkage>)
  endif()
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ${TESSERA_WERROR})
endfunction()

# For code that only hands out work, where more would double the time to build and gain none to run.
function(tessera_optimize_lightly)
  foreach(target ${ARGN})
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  endforeach()
endfunction()
