tessera_add_suite(layouts SOURCES layout_test.cpp)
