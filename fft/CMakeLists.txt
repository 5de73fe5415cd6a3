# ducc0's FFT, once for any CPU, and on x86-64 once more with AVX2.

set(install_ducc0 ${PROJECT_SOURCE_DIR}/scripts/install-ducc0)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${install_ducc0})
execute_process(COMMAND ${install_ducc0}
  OUTPUT_VARIABLE ducc0_folder OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
set(ducc0_folder ${ducc0_folder} PARENT_SCOPE)

# Both copies define some of the standard library's inline functions, and the linker keeps the first that it meets.
# As archives, the portable one first, they come after all other objects, so those with AVX2 are never shared.
add_library(tessera_fft INTERFACE)

function(tessera_add_fft instruction_set)
  set(target tessera_fft_${instruction_set})
  add_library(${target} STATIC transforms.cpp)
  tessera_check_warnings(${target})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_include_directories(${target} SYSTEM PRIVATE ${ducc0_folder})
  target_compile_definitions(${target} PRIVATE TESSERA_INSTRUCTION_SET=${instruction_set}
    DUCC0_NAMESPACE=tessera_ducc0_${instruction_set} DUCC0_NO_LOWLEVEL_THREADING)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O2> ${ARGN}) # -O2 keeps the build short
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
    UNITY_BUILD OFF INTERPROCEDURAL_OPTIMIZATION OFF)
  target_link_libraries(tessera_fft INTERFACE ${target})
endfunction()

tessera_add_fft(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|amd64")
  tessera_add_fft(avx2 -mavx2 -mfma)
  set_target_properties(tessera_fft_avx2 PROPERTIES EXPORT_COMPILE_COMMANDS OFF) # once is enough for clang-tidy
endif()
