tessera_add_suite(dense SOURCES arithmetic_test.cpp cholesky_test.cpp lu_test.cpp matrix_test.cpp)
