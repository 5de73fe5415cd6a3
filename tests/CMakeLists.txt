find_package(GTest REQUIRED)

# The suites spend their time in the library, and compile much faster unoptimized.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O0>)

add_library(test_support STATIC support/contexts.cpp support/dense.cpp support/main.cpp)
# On its own, so that a suite may bring another main.
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC tessera_linked GTest::gmock tessera_lapack tessera_cuda fmt::fmt)

# Runs a program under ctest, as NAME.cpu.RANKS, NAME.gpu.RANKS and NAME.nccl.RANKS. Without a GPU the latter
# two are skipped.
function(tessera_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "COMMAND;CPU_RANKS;GPU_RANKS;NCCL_RANKS")
  set(cpu_settings TESSERA_TEST_DEVICE=cpu)
  set(gpu_settings TESSERA_TEST_DEVICE=gpu)
  set(nccl_settings TESSERA_TEST_DEVICE=gpu TESSERA_TEST_TRANSPORT=nccl)
  set(nccl_wrapper ${PROJECT_SOURCE_DIR}/tests/support/as-own-host)
  if(NOT TESSERA_NCCL)
    unset(arg_NCCL_RANKS)
  endif()
  foreach(kind cpu gpu nccl)
    string(TOUPPER ${kind} key)
    foreach(ranks ${arg_${key}_RANKS})
      add_test(NAME ${name}.${kind}.${ranks} COMMAND ${MPIEXEC_EXECUTABLE} -n ${ranks} ${${kind}_wrapper} ${arg_COMMAND})
      set(environment ${${kind}_settings} OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
        OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_pml=ob1
        # The tests of memory would count what glibc keeps for each thread as in use.
        GLIBC_TUNABLES=glibc.malloc.tcache_count=0)
      set_tests_properties(${name}.${kind}.${ranks} PROPERTIES ENVIRONMENT "${environment}" LABELS ${kind} TIMEOUT 600
        SKIP_REGULAR_EXPRESSION "there is no GPU to test on;tessera-bench: a GPU was asked for")
    endforeach()
  endforeach()
endfunction()

# What `scripts/test` builds and runs by default: every factorization and solve, on one rank and on two.
set(library_suites dense qr ldl solve mixed spectral structured pivoted blocks layouts)
add_custom_target(library_tests)

# A GoogleTest suite, build/bin/test-NAME. RANKS defaults to 1, 2 and 4. INTERNAL lets it call tessera::detail.
function(tessera_add_suite name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "INTERNAL" "" "SOURCES;LIBRARIES;RANKS")
  if(NOT arg_RANKS)
    set(arg_RANKS 1 2 4)
  endif()
  add_executable(test-${name} ${arg_SOURCES})
  set_target_properties(test-${name} PROPERTIES TESSERA_INTERNAL ${arg_INTERNAL})
  target_link_libraries(test-${name} PRIVATE test_support ${arg_LIBRARIES})
  set(several ${arg_RANKS})
  list(REMOVE_ITEM several 1)
  tessera_add_test(${name} COMMAND $<TARGET_FILE:test-${name}>
    CPU_RANKS ${arg_RANKS} GPU_RANKS ${arg_RANKS} NCCL_RANKS ${several})
  if(name IN_LIST library_suites)
    add_dependencies(library_tests test-${name})
    get_directory_property(tests TESTS)
    list(FILTER tests INCLUDE REGEX "^${name}\\.[a-z]+\\.[12]$")
    set_property(TEST ${tests} APPEND PROPERTY LABELS library)
  endif()
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
