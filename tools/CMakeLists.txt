# tessera-sweep is one file, a zip archive that Python runs. It looks for tessera-bench beside itself.
set(sweep ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/tessera-sweep)
file(GLOB modules CONFIGURE_DEPENDS sweep/*.py)
add_custom_command(OUTPUT ${sweep} DEPENDS ${modules} VERBATIM
  COMMAND ${TESSERA_PYTHON} -m zipapp ${CMAKE_CURRENT_SOURCE_DIR}/sweep --python "/usr/bin/env python3" --output ${sweep})
add_custom_target(tessera_sweep ALL DEPENDS ${sweep})
add_dependencies(tessera-bench tessera_sweep)
