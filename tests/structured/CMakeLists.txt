tessera_add_suite(pivoted INTERNAL SOURCES fft_test.cpp pivoted_test.cpp product_test.cpp)
tessera_add_suite(transforms SOURCES transforms_test.cpp LIBRARIES tessera_fft RANKS 1)
tessera_add_suite(structured INTERNAL SOURCES schur_test.cpp structured_test.cpp LIBRARIES tessera_io)
tessera_add_suite(closed-forms SOURCES closed_forms_test.cpp RANKS 1 2 3 4)
tessera_add_suite(estimate SOURCES estimate_test.cpp RANKS 1 2)
tessera_add_suite(hard-structured SOURCES balance_test.cpp choice_test.cpp)
tessera_add_suite(blocks SOURCES blocks_test.cpp factors_test.cpp RANKS 1 3)
tessera_add_suite(scattered SOURCES scattered_test.cpp RANKS 1 3 4)

# Once more, with generators and transforms in pieces.
foreach(suite pivoted structured hard-structured blocks)
  tessera_add_test(${suite}-scattered COMMAND env TESSERA_TEST_GENERATOR_PIECE=32 $<TARGET_FILE:test-${suite}>
    CPU_RANKS 3 GPU_RANKS 3 NCCL_RANKS 3)
endforeach()
