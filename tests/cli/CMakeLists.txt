find_package(nlohmann_json REQUIRED)
add_library(test_command STATIC command.cpp)
target_link_libraries(test_command PUBLIC test_support tessera_cli nlohmann_json::nlohmann_json)

tessera_add_suite(cli
  SOURCES bidiag_test.cpp eig_test.cpp ldl_test.cpp qr_test.cpp results_test.cpp solve_test.cpp structured_test.cpp svd_test.cpp usage_test.cpp
  LIBRARIES test_command
  RANKS 1 2 3 4)

find_package(ZLIB REQUIRED)
tessera_add_suite(cli-files SOURCES inputs_test.cpp outputs_test.cpp LIBRARIES test_command ZLIB::ZLIB RANKS 1 3)

# The programs as real processes. Each checks its own results, and says so in its exit code.
tessera_add_test(demo COMMAND $<TARGET_FILE:tessera_command> CPU_RANKS 2)
set(bench $<TARGET_FILE:tessera-bench> chol,lu,qr,ldl,ldl-no-pivot,bidiag,solve,det,gemm,schur,fft,pivoted,auto,auto-solve --n 150 --tile 64 --repeat 1 --compare)
tessera_add_test(bench COMMAND ${bench} CPU_RANKS 1 2)
tessera_add_test(bench-complex64 COMMAND ${bench} --complex --precision single CPU_RANKS 1 2)
tessera_add_test(bench-cold COMMAND ${bench} --cold CPU_RANKS 1)
set(bench $<TARGET_FILE:tessera-bench> eig,eig-values,svd,svd-values,polar --n 70 --tile 32 --repeat 1 --compare)
tessera_add_test(bench-svd COMMAND ${bench} CPU_RANKS 1 2)
tessera_add_test(bench-svd-complex64 COMMAND ${bench} --complex --precision single CPU_RANKS 2)

add_test(NAME exit-code COMMAND sh -c "\"$0\" det --generate tridiagonal-ones:3 --method cholesky; test $? = 1"
  $<TARGET_FILE:tessera_command>)
set_tests_properties(exit-code PROPERTIES LABELS cpu)
