add_executable(pprim_soak device_work.cu main.cpp neighbours.cpp rounds.cpp worker.cpp
                          ../support/cuda_handles.cpp ../support/key_shapes.cpp)
target_link_libraries(pprim_soak PRIVATE gpu_sort_instances Threads::Threads)

add_test(NAME soak COMMAND pprim_soak --seconds=5)
set_tests_properties(soak PROPERTIES LABELS gpu RESOURCE_LOCK gpu SKIP_RETURN_CODE 77)
