# The tests are plain C++, as the library's users are.
file(GLOB tests CONFIGURE_DEPENDS *_test.cpp)

add_executable(gpu_cudpp ${tests})
target_link_libraries(gpu_cudpp PRIVATE gpu_support pprim::cudpp)
add_test(NAME gpu_cudpp COMMAND gpu_cudpp)
set_tests_properties(gpu_cudpp PROPERTIES LABELS gpu RESOURCE_LOCK gpu SKIP_REGULAR_EXPRESSION "no GPU: ")

add_simulated_tests(simulated_cudpp_tests 2 ${tests})
target_link_libraries(simulated_cudpp_tests PRIVATE simulated_cudpp)

add_test(NAME cudpp_exports
         COMMAND ${CMAKE_COMMAND} -Dnm=${CMAKE_NM} -Dlibrary=$<TARGET_FILE:pprim::cudpp>
                 -Dheader=${PROJECT_SOURCE_DIR}/include/cudpp.h -P ${CMAKE_CURRENT_SOURCE_DIR}/exports.cmake)
