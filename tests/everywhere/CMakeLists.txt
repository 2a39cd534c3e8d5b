# Programs for pprim::everywhere, each of its own, since the header changes what Thrust's functions do.

# Unoptimized, so that nothing is inlined and the linker has to choose.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
set(CMAKE_CUDA_FLAGS_${build_type} "")

add_executable(everywhere_plain plain.cu)
target_link_libraries(everywhere_plain PRIVATE pprim_on_gpu pprim::everywhere)
pprim_add_gpu_test(everywhere_plain everywhere_plain)

foreach(way with without)
  add_library(built_${way}_header OBJECT EXCLUDE_FROM_ALL either_way.cu)
  target_link_libraries(built_${way}_header PRIVATE pprim_on_gpu)
endforeach()
target_link_libraries(built_with_header PRIVATE pprim::everywhere)

foreach(order "with;without" "without;with")
  list(GET order 0 first)
  list(GET order 1 second)
  add_executable(everywhere_${first}_first mixed.cpp)
  target_link_libraries(everywhere_${first}_first PRIVATE $<TARGET_OBJECTS:built_${first}_header>
                        $<TARGET_OBJECTS:built_${second}_header> pprim_on_gpu)
  add_dependencies(everywhere_${first}_first built_with_header built_without_header)
  pprim_add_gpu_test(everywhere_${first}_first everywhere_${first}_first)
endforeach()
