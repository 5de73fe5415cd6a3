tessera_add_suite(ldl SOURCES ldl_test.cpp)
