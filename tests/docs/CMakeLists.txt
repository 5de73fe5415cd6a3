# The manual's code, commands, names and links. The test compiles the code itself, so that a slip in a page
# fails a test and not the build.
foreach(language C CXX Fortran CUDA)
  string(TOUPPER ${language} key)
  set(mpi ${language})
  if(language STREQUAL CUDA)
    set(mpi CXX)
  endif()
  set(folders ${PROJECT_SOURCE_DIR}/include ${MPI_${mpi}_INCLUDE_DIRS})
  if(language STREQUAL Fortran)
    list(APPEND folders $<TARGET_PROPERTY:tessera_fortran,Fortran_MODULE_DIRECTORY>)
  endif()
  list(JOIN folders "' -I'" folders)
  if(language MATCHES "^(C|CXX)$" OR TESSERA_${key})
    list(APPEND compilers "TESSERA_COMPILE_${key}='${CMAKE_${language}_COMPILER}' ${CMAKE_${language}_FLAGS} -I'${folders}'")
  endif()
endforeach()
list(JOIN MPI_CXX_LIBRARIES " " mpi_libraries)
set(link "${CMAKE_EXE_LINKER_FLAGS} '$<TARGET_LINKER_FILE:tessera>' '-Wl,-rpath,$<TARGET_FILE_DIR:tessera>'")

add_test(NAME docs COMMAND ${TESSERA_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/docs_test.py)
set(environment PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cluster
  TESSERA_BIN=$<TARGET_FILE_DIR:tessera_command> TESSERA_MPIEXEC=${MPIEXEC_EXECUTABLE} ${compilers}
  "TESSERA_LINK=${link} ${MPI_CXX_LINK_FLAGS} ${mpi_libraries}")
set_tests_properties(docs PROPERTIES ENVIRONMENT "${environment}" LABELS cpu TIMEOUT 600)
