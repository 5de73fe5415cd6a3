tessera_add_suite(pivoted INTERNAL SOURCES fft_test.cpp pivoted_test.cpp product_test.cpp)
tessera_add_suite(structured INTERNAL SOURCES schur_test.cpp structured_test.cpp LIBRARIES tessera_io)
tessera_add_suite(closed-forms SOURCES closed_forms_test.cpp RANKS 1 2 3 4)
tessera_add_suite(estimate SOURCES estimate_test.cpp RANKS 1)
