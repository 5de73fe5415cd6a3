find_package(rapidcheck REQUIRED)
tessera_add_suite(properties SOURCES case.cpp dense_test.cpp spectral_test.cpp structured_test.cpp
  LIBRARIES rapidcheck RANKS 1 4)
