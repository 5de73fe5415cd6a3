file(GLOB_RECURSE files CONFIGURE_DEPENDS *.cpp)
add_executable(tessera-bench ${files})
tessera_check_warnings(tessera-bench)
tessera_optimize_lightly(tessera-bench)
# This peer does its own arithmetic, and would lose by that.
set_source_files_properties(peers/levinson.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
target_link_libraries(tessera-bench PRIVATE tessera_io tessera_lapack tessera_cuda ${CMAKE_DL_LIBS})

target_compile_definitions(tessera-bench PRIVATE TESSERA_SCALAPACK=$<BOOL:${Scalapack_FOUND}>)
if(Scalapack_FOUND)
  target_link_libraries(tessera-bench PRIVATE PkgConfig::Scalapack)
endif()

if(TESSERA_CUDA)
  add_executable(bench-jobs jobs.cu)
  tessera_check_warnings(bench-jobs)
  target_link_libraries(bench-jobs PRIVATE Tessera::tessera)
endif()
