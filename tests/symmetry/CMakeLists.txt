tessera_add_suite(symmetry SOURCES command_test.cpp symmetry_test.cpp LIBRARIES test_command)
