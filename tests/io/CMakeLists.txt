find_package(nlohmann_json REQUIRED)
tessera_add_suite(io
  SOURCES builtin_test.cpp formats_test.cpp load_save_test.cpp market_test.cpp matrix_file_test.cpp npy_test.cpp
    output_test.cpp text_test.cpp trace_test.cpp
  LIBRARIES tessera_io nlohmann_json::nlohmann_json ZLIB::ZLIB
  RANKS 1 3)
