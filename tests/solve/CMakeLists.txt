tessera_add_suite(solve SOURCES least_norm_test.cpp least_squares_test.cpp safeguards_test.cpp square_test.cpp)
