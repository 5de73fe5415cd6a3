tessera_add_suite(mixed SOURCES mixed_test.cpp LIBRARIES tessera_io)

set(bench $<TARGET_FILE:tessera-bench> solve-mixed --n 150 --tile 32 --repeat 1 --compare)
tessera_add_test(bench-mixed COMMAND ${bench} --device cpu CPU_RANKS 1 3)
tessera_add_test(bench-mixed COMMAND ${bench} --device gpu GPU_RANKS 1)
tessera_add_test(bench-mixed-complex COMMAND ${bench} --device cpu --complex CPU_RANKS 1)
tessera_add_test(bench-mixed-complex COMMAND ${bench} --device gpu --complex GPU_RANKS 1)
