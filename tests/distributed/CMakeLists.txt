# On the real NCCL. The same tests are part of simulated_algorithms, which needs none.

if(NOT TARGET pprim::distributed)
  pprim_add_skipped_test(distributed "NCCL was not found")
  return()
endif()

add_executable(distributed_tests distributed_test.cu nccl_ranks.cpp)
target_link_libraries(distributed_tests PRIVATE gpu_support gpu_sort_instances pprim::distributed)

foreach(ranks 1 2 3 8)
  pprim_add_gpu_test(distributed.${ranks}_ranks distributed_tests --gtest_brief=1)
  set_tests_properties(distributed.${ranks}_ranks PROPERTIES ENVIRONMENT PPRIM_RANKS=${ranks})
endforeach()
