# The tests are plain C++, as the library's users are.
file(GLOB tests CONFIGURE_DEPENDS *_test.cpp)

add_executable(gpu_cudpp ${tests})
target_link_libraries(gpu_cudpp PRIVATE gpu_support pprim::cudpp)
pprim_add_gpu_test(gpu_cudpp gpu_cudpp)

add_simulated_tests(simulated_cudpp_tests 2 ${tests})
target_link_libraries(simulated_cudpp_tests PRIVATE simulated_cudpp)

if(PPRIM_BUILD_CUDPP OR PPRIM_GPU_TESTS)
  add_test(NAME cudpp_exports
           COMMAND ${CMAKE_COMMAND} -Dnm=${CMAKE_NM} -Dlibrary=$<TARGET_FILE:pprim::cudpp>
                   -Dheader=${PROJECT_SOURCE_DIR}/include/cudpp.h -P ${CMAKE_CURRENT_SOURCE_DIR}/exports.cmake)
else()
  pprim_add_skipped_test(cudpp_exports "it needs libcudpp, which -DPPRIM_BUILD_CUDPP=ON builds")
endif()
