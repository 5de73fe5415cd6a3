get_directory_property(examples DIRECTORY ${PROJECT_SOURCE_DIR}/examples BUILDSYSTEM_TARGETS)
foreach(example ${examples})
  tessera_add_test(${example} COMMAND $<TARGET_FILE:${example}> CPU_RANKS 2)
endforeach()
