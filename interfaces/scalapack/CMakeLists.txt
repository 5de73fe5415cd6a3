add_library(tessera_scalapack_objects OBJECT call.cpp entry_points.cpp host_library.cpp process_grid.cpp routing.cpp workspace.cpp)
set_target_properties(tessera_scalapack_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
tessera_check_warnings(tessera_scalapack_objects)
tessera_optimize_lightly(tessera_scalapack_objects)
target_include_directories(tessera_scalapack_objects PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(tessera_scalapack_objects PRIVATE tessera fmt::fmt)

function(tessera_add_scalapack_layer target)
  add_library(${target} SHARED $<TARGET_OBJECTS:tessera_scalapack_objects>)
  target_link_libraries(${target} PRIVATE tessera fmt::fmt ${CMAKE_DL_LIBS})
  # BLACS comes from the host's own ScaLAPACK. Bound lazily, the library can be preloaded into programs without one.
  target_link_options(${target} PRIVATE LINKER:-z,lazy)
  tessera_publish(${target} ${ARGN})
endfunction()

tessera_add_scalapack_layer(tessera_scalapack DESCRIPTION "Tessera behind ScaLAPACK's names" EXPORTS exports.map)
# A static ScaLAPACK cannot take back the thin products that its own routines make, so it must keep its PBLAS.
tessera_add_scalapack_layer(tessera_drivers DESCRIPTION "Tessera behind ScaLAPACK's names, without the PBLAS" EXPORTS drivers.map)
