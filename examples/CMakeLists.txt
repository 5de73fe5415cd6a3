# Each file is a whole program, build/bin/example-NAME, which checks its own result.
file(GLOB examples CONFIGURE_DEPENDS *.cpp)
foreach(source ${examples})
  cmake_path(GET source STEM name)
  add_executable(example-${name} ${source})
  target_link_libraries(example-${name} PRIVATE Tessera::tessera)
  tessera_check_warnings(example-${name})
endforeach()
add_subdirectory(scalapack)
