tessera_add_suite(pivoted SOURCES fft_test.cpp pivoted_test.cpp product_test.cpp)
tessera_add_suite(structured SOURCES schur_test.cpp structured_test.cpp LIBRARIES tessera_io)
