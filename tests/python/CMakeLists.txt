if(NOT TARGET tessera_python)
  return()
endif()

set(pytest env PYTHONPATH=${PROJECT_BINARY_DIR}/python/package PYTHONDONTWRITEBYTECODE=1
  ${Python_EXECUTABLE} -m pytest -q)
set(here ${CMAKE_CURRENT_SOURCE_DIR})
tessera_add_test(python COMMAND ${pytest} ${here} CPU_RANKS 1 GPU_RANKS 1)
tessera_add_test(python COMMAND ${pytest} ${here}/test_distributed.py ${here}/test_structured.py ${here}/test_docs.py
  CPU_RANKS 3 GPU_RANKS 2 NCCL_RANKS 2)
