# All but main is a library, so that the tests can run the command inside their own process.
file(GLOB_RECURSE files CONFIGURE_DEPENDS *.cpp)
list(FILTER files EXCLUDE REGEX /main\\.cpp$)
add_library(tessera_cli STATIC ${files})
tessera_check_warnings(tessera_cli)
tessera_optimize_lightly(tessera_cli)
target_link_libraries(tessera_cli PUBLIC tessera_io)

add_executable(tessera_command main.cpp)
tessera_check_warnings(tessera_command)
target_link_libraries(tessera_command PRIVATE tessera_cli)
set_target_properties(tessera_command PROPERTIES OUTPUT_NAME tessera)
