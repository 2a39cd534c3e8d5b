set(INSTALL_GTEST OFF)
FetchContent_Declare(
  GTest
  URL https://github.com/google/googletest/archive/refs/tags/v1.15.2.tar.gz
  URL_HASH SHA256=7b42b4d6ed48810c5362c265a17faebe90dc2373c885e5216439d37927f02926
  FIND_PACKAGE_ARGS 1.12 CONFIG)
FetchContent_MakeAvailable(GTest)

include_directories(.)
link_libraries(GTest::gtest)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
file(GLOB algorithms CONFIGURE_DEPENDS algorithms/*.cu algorithms/*.cpp)
file(GLOB gpu_only CONFIGURE_DEPENDS gpu/*.cu gpu/*.cpp)
file(GLOB runtime CONFIGURE_DEPENDS runtime/*.cu runtime/*.cpp)
file(GLOB simulator CONFIGURE_DEPENDS simulator/*_test.cu simulator/*_test.cpp)

# On a GPU: one program, which needs nothing else from the build folder.

add_library(gpu_support OBJECT EXCLUDE_FROM_ALL ${support})
target_link_libraries(gpu_support PUBLIC pprim_on_gpu)

add_library(gpu_sort_instances OBJECT EXCLUDE_FROM_ALL algorithms/sort_instances.cu)
target_link_libraries(gpu_sort_instances PUBLIC pprim_on_gpu)

set(on_gpu ${algorithms} ${gpu_only})
list(FILTER on_gpu EXCLUDE REGEX "/sort_instances\\.cu$")
add_executable(gpu_tests ${on_gpu})
target_link_libraries(gpu_tests PRIVATE gpu_support gpu_sort_instances)
target_link_options(gpu_tests PRIVATE LINKER:--wrap=cudaDeviceGetAttribute)  # for gpu/small_card.cpp
set_source_files_properties(gpu/device_only_test.cu PROPERTIES COMPILE_OPTIONS --extended-lambda)
pprim_add_gpu_test(gpu_tests gpu_tests)

# On the simulator: each program is one test for each shard, so that CTest can run its parts side by side.

add_library(simulated_support OBJECT)
pprim_simulated_sources(simulated_support ${support})
target_precompile_headers(simulated_support PRIVATE <gtest/gtest.h> <thrust/device_vector.h>
                          <thrust/system/cuda/execution_policy.h>)

function(add_simulated_tests name shards)
  add_executable(${name})
  pprim_simulated_sources(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE simulated_support)
  target_precompile_headers(${name} REUSE_FROM simulated_support)
  math(EXPR last_shard "${shards} - 1")
  foreach(shard RANGE ${last_shard})
    add_test(NAME ${name}.${shard} COMMAND ${name})
    set_tests_properties(${name}.${shard} PROPERTIES LABELS simulator
                         ENVIRONMENT "GTEST_TOTAL_SHARDS=${shards};GTEST_SHARD_INDEX=${shard}")
  endforeach()
endfunction()

add_simulated_tests(simulated_algorithms 4 ${algorithms} distributed/distributed_test.cu
                    distributed/simulated_ranks.cpp)
# Its macros must come before CUDA's headers.
set_source_files_properties(${PROJECT_BINARY_DIR}/as_cpp/tests/algorithms/own_operators_test.cu.cpp
                            PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
add_simulated_tests(simulated_runtime 1 ${runtime})
add_simulated_tests(simulator_tests 1 ${simulator})

add_subdirectory(cudpp)
add_subdirectory(distributed)
add_subdirectory(everywhere)
add_subdirectory(soak)

# The choices of the benchmark's search need no kernels.
add_executable(search_tests ../bench/search/search_test.cpp)
target_include_directories(search_tests PRIVATE ../bench)
target_link_libraries(search_tests PRIVATE GTest::gtest_main pprim_on_simulator)
add_dependencies(simulated search_tests)
add_test(NAME search_tests COMMAND search_tests)
set_tests_properties(search_tests PROPERTIES LABELS simulator)
