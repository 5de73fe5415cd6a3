tessera_add_suite(pivoted SOURCES fft_test.cpp pivoted_test.cpp product_test.cpp)
