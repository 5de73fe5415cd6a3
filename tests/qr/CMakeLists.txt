tessera_add_suite(qr INTERNAL SOURCES factors_test.cpp least_squares_test.cpp view_test.cpp)
