# The Python package. It is put together in the build's folder `python/package`, and pip installs it.
option(TESSERA_PYTHON_MODULE "Build the Python package, for a Python that has nanobind" OFF)
if(NOT TESSERA_PYTHON_MODULE)
  return()
endif()

find_package(Python 3.11 COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
  message(FATAL_ERROR "Tessera needs Python 3.11 or later, with its headers. On Debian and Ubuntu, run:\n"
    "  sudo apt install python3-dev")
endif()
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

set(header ${PROJECT_SOURCE_DIR}/include/tessera/tessera.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
file(READ ${header} declarations)
string(REGEX MATCHALL "TESSERA_[A-Z0-9_]+" enumerators "${declarations}")
list(REMOVE_DUPLICATES enumerators)
list(REMOVE_ITEM enumerators TESSERA_TESSERA_H)
list(TRANSFORM enumerators REPLACE "^TESSERA_(.*)" "TESSERA_ENUMERATOR(\\1)\n")
string(JOIN "" enumerators ${enumerators})
file(CONFIGURE OUTPUT enumerators.inc CONTENT "${enumerators}")

set(package ${PROJECT_BINARY_DIR}/python/package/tessera)
file(GLOB sources CONFIGURE_DEPENDS core/*.cpp)
nanobind_add_module(tessera_python NB_SUPPRESS_WARNINGS ${sources})
set_target_properties(tessera_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
target_include_directories(tessera_python PRIVATE ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(tessera_python PRIVATE tessera_c)
tessera_check_warnings(tessera_python)
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF) # it is not ours to lint
nanobind_add_stub(tessera_python_stub MODULE _core OUTPUT ${package}/_core.pyi PYTHON_PATH ${package}
  DEPENDS tessera_python)

file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/tessera tessera/*.py tessera/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(file ${files})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/tessera/${file} ${package}/${file} SYMBOLIC)
endforeach()

if(SKBUILD)
  include(Wheel.cmake)
endif()
