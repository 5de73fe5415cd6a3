# What the programs and the tests share. It is private, and uses the public API alone.
find_package(CLI11 2 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)

file(GLOB_RECURSE files CONFIGURE_DEPENDS builtin/*.cpp program/*.cpp)
# The library has the readers and writers too, but does not export them.
add_library(tessera_io STATIC ${files} $<TARGET_OBJECTS:tessera_files>)
tessera_check_warnings(tessera_io)
target_include_directories(tessera_io PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(tessera_io PUBLIC tessera_linked fmt::fmt CLI11::CLI11
  PRIVATE nlohmann_json::nlohmann_json tessera_fft_portable ZLIB::ZLIB)
