tessera_add_suite(pivoted SOURCES fft_test.cpp)
