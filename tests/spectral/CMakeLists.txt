file(GLOB sources CONFIGURE_DEPENDS *.cpp)
tessera_add_suite(spectral INTERNAL SOURCES ${sources})
