# find_package(Tessera) gives Tessera::tessera, Tessera::c, Tessera::scalapack and, if it was built,
# Tessera::fortran. These names are also its components.

include(CMakeFindDependencyMacro)
find_dependency(MPI)
include(${CMAKE_CURRENT_LIST_DIR}/TesseraTargets.cmake)

foreach(_tessera_component IN LISTS Tessera_FIND_COMPONENTS)
  if(TARGET Tessera::${_tessera_component})
    set(Tessera_${_tessera_component}_FOUND TRUE)
  elseif(Tessera_FIND_REQUIRED_${_tessera_component})
    set(Tessera_FOUND FALSE)
    set(Tessera_NOT_FOUND_MESSAGE "This Tessera has no component named ${_tessera_component}.")
  endif()
endforeach()
