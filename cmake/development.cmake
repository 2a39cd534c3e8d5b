# How the examples, the tests and the benchmark are built. A parent project sees none of this.

option(PPRIM_BUILD_TESTS "Build the tests and the examples" OFF)
option(PPRIM_BUILD_BENCH "Build the benchmark" OFF)
option(PPRIM_CI "Add the checks that only CI runs" OFF)

execute_process(COMMAND nvidia-smi --list-gpus OUTPUT_VARIABLE listed_gpus ERROR_QUIET)
string(REGEX MATCH "GPU [0-9]" PPRIM_HAS_GPU "${listed_gpus}")

# The tests for a real card take most of the build, so without a GPU they are built only by name, or with
# -DPPRIM_GPU_TESTS=ON. This is no cached option, as a build folder may move to a machine with a card.
if(NOT DEFINED PPRIM_GPU_TESTS)
  set(PPRIM_GPU_TESTS ${PPRIM_HAS_GPU})
endif()

# CMake's own default is the oldest architecture, which would select the slow path on a new card.
if(NOT DEFINED ENV{CUDAARCHS})
  if(PPRIM_HAS_GPU)
    set(CMAKE_CUDA_ARCHITECTURES native CACHE STRING "CUDA architectures")
  else()
    set(CMAKE_CUDA_ARCHITECTURES "90-real;75-virtual" CACHE STRING "CUDA architectures")
  endif()
endif()
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CUDA_COMPILER "${CUDAToolkit_NVCC_EXECUTABLE}" CACHE FILEPATH "CUDA compiler")
enable_language(CUDA)
enable_testing()
include(FetchContent)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CUDA_STANDARD 17)

add_library(pprim_warnings INTERFACE)
target_compile_definitions(pprim_warnings INTERFACE PPRIM_NO_SYSTEM_HEADER)
target_compile_options(
  pprim_warnings INTERFACE "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Werror>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings;-Xcompiler=-Wall,-Wextra,-Werror>")

# Programs for a real card link this.
add_library(pprim_on_gpu INTERFACE)
target_link_libraries(pprim_on_gpu INTERFACE pprim::pprim pprim_warnings CUDA::cudart_static)

function(pprim_add_skipped_test name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "Skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped: ")
endfunction()

# A test that needs a GPU. The other arguments go to the program, which may skip itself with the status 77.
function(pprim_add_gpu_test name program)
  if(PPRIM_GPU_TESTS)
    add_test(NAME ${name} COMMAND ${program} ${ARGN})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 SKIP_REGULAR_EXPRESSION "no GPU: ")
  else()
    set_target_properties(${program} PROPERTIES EXCLUDE_FROM_ALL ON)
    pprim_add_skipped_test(${name} "it needs a GPU, and was not built")
  endif()
  set_tests_properties(${name} PROPERTIES LABELS gpu RESOURCE_LOCK gpu)
endfunction()

include(cmake/unity.cmake)
include(cmake/simulator.cmake)
