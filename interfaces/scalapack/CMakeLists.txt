add_library(tessera_scalapack SHARED call.cpp entry_points.cpp host_library.cpp process_grid.cpp workspace.cpp)
tessera_check_warnings(tessera_scalapack)
tessera_optimize_lightly(tessera_scalapack)
target_include_directories(tessera_scalapack PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(tessera_scalapack PRIVATE tessera fmt::fmt ${CMAKE_DL_LIBS})
# BLACS comes from the host's own ScaLAPACK. Bound lazily, the library can be preloaded into programs without one.
target_link_options(tessera_scalapack PRIVATE LINKER:-z,lazy)
tessera_publish(tessera_scalapack DESCRIPTION "Tessera behind ScaLAPACK's names" EXPORTS exports.map)
