# Makes a shared library one that users link: tessera_c becomes Tessera::c and tessera-c.pc.
#
#   EXPORTS   the linker's version script, which names all that the library exports
#   MPI       the languages in which its users need MPI
function(tessera_publish target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "DESCRIPTION;EXPORTS" "MPI")
  string(REGEX REPLACE ^tessera_ "" name ${target})
  add_library(Tessera::${name} ALIAS ${target})
  cmake_path(ABSOLUTE_PATH arg_EXPORTS)
  set_target_properties(${target} PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} EXPORT_NAME ${name} LINK_DEPENDS ${arg_EXPORTS}
    TESSERA_DESCRIPTION "${arg_DESCRIPTION}" TESSERA_MPI "${arg_MPI}")
  target_link_options(${target} PRIVATE LINKER:--version-script=${arg_EXPORTS})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  foreach(language ${arg_MPI})
    # A project that finds the installed package has MPI's targets for its own languages only.
    target_link_libraries(${target} PUBLIC
      $<BUILD_INTERFACE:MPI::MPI_${language}> $<INSTALL_INTERFACE:$<TARGET_NAME_IF_EXISTS:MPI::MPI_${language}>>)
  endforeach()
  set_property(GLOBAL APPEND PROPERTY TESSERA_LIBRARIES ${target})
endfunction()
