# Each example is built for the GPU and for the simulator, and is a test on both.
file(GLOB examples CONFIGURE_DEPENDS *.cu)
if(NOT PPRIM_BUILD_TESTS)
  set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

foreach(source IN LISTS examples)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE pprim_on_gpu)
  add_executable(simulated_${name})
  pprim_simulated_sources(simulated_${name} ${source})

  if(PPRIM_BUILD_TESTS)
    pprim_add_gpu_test(${name} ${name})
    add_test(NAME simulated_${name} COMMAND simulated_${name})
    set_tests_properties(simulated_${name} PROPERTIES LABELS simulator)
  endif()
endforeach()

if(TARGET pprim::distributed)
  add_executable(sorted_edges distributed/sorted_edges.cu)
  target_link_libraries(sorted_edges PRIVATE pprim_on_gpu pprim::distributed)
  if(PPRIM_BUILD_TESTS)
    pprim_add_gpu_test(sorted_edges sorted_edges)
    set_tests_properties(sorted_edges PROPERTIES ENVIRONMENT NCCL_SOCKET_IFNAME=lo TIMEOUT 300)
  endif()
endif()

# The example for libcudpp is C99, and sees neither nvcc nor pprim's C++ headers.
if(PPRIM_BUILD_TESTS)
  enable_language(C)
  add_executable(cudpp_streams cudpp_streams.c)
  target_link_libraries(cudpp_streams PRIVATE pprim::cudpp CUDA::cudart_static pprim_warnings)
  pprim_add_gpu_test(cudpp_streams cudpp_streams)

  add_executable(simulated_cudpp_streams cudpp_streams.c)
  target_link_libraries(simulated_cudpp_streams PRIVATE simulated_cudpp pprim_on_simulator)
  add_dependencies(simulated simulated_cudpp_streams)
  add_test(NAME simulated_cudpp_streams COMMAND simulated_cudpp_streams)
  set_tests_properties(simulated_cudpp_streams PROPERTIES LABELS simulator)

  set_target_properties(cudpp_streams simulated_cudpp_streams PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
endif()

if(PPRIM_HAS_GPU)
  add_custom_target(run_demo COMMAND sparse_matrix USES_TERMINAL)
else()
  add_custom_target(run_demo COMMAND simulated_sparse_matrix USES_TERMINAL
                    COMMENT "No GPU was found, so the demo runs on the simulator")
endif()
