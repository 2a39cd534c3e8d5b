add_executable(pprim_soak device_work.cu main.cpp neighbours.cpp rounds.cpp worker.cpp
                          ../support/cuda_handles.cpp ../support/key_shapes.cpp)
target_link_libraries(pprim_soak PRIVATE gpu_sort_instances Threads::Threads)

pprim_add_gpu_test(soak pprim_soak --seconds=5)
