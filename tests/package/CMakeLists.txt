# A user's project. It fetches pprim if PPRIM_GIT_URL is set, and otherwise finds an installed one.
cmake_minimum_required(VERSION 3.25)
project(pprim_user LANGUAGES CXX CUDA)

if(PPRIM_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(pprim GIT_REPOSITORY ${PPRIM_GIT_URL} GIT_TAG ${PPRIM_GIT_TAG})
  FetchContent_MakeAvailable(pprim)
  add_library(cudpp INTERFACE)  # a user may keep the original beside pprim's
  target_link_libraries(cudpp INTERFACE pprim::cudpp)

  get_directory_property(targets DIRECTORY ${pprim_SOURCE_DIR} BUILDSYSTEM_TARGETS)
  get_directory_property(folders DIRECTORY ${pprim_SOURCE_DIR} SUBDIRECTORIES)
  list(FILTER targets EXCLUDE REGEX "^(pprim$|pprim_everywhere$|_)")  # CCCL's own begin with an underscore
  list(REMOVE_ITEM folders ${pprim_SOURCE_DIR}/src)
  if(targets OR folders OR CMAKE_BUILD_TYPE)
    message(FATAL_ERROR "As a subproject, pprim added or set: ${targets} ${folders} ${CMAKE_BUILD_TYPE}")
  endif()
else()
  find_package(pprim REQUIRED)
endif()

add_executable(user main.cu)
target_link_libraries(user PRIVATE pprim::pprim)

add_executable(unchanged_user unchanged.cu)
target_link_libraries(unchanged_user PRIVATE pprim::everywhere)

enable_testing()

find_file(nccl_header nccl.h HINTS ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
if(nccl_header)
  add_executable(distributed_user distributed.cu)
  target_link_libraries(distributed_user PRIVATE pprim::distributed)
  add_test(NAME distributed_user COMMAND distributed_user)
else()
  message(NOTICE "Skipped pprim::distributed, as NCCL is missing")
endif()

add_test(NAME user COMMAND user)
add_test(NAME unchanged_user COMMAND unchanged_user)
add_test(NAME unchanged_user_has_our_kernels COMMAND ${CMAKE_NM} -C $<TARGET_FILE:unchanged_user>)
set_tests_properties(unchanged_user_has_our_kernels PROPERTIES PASS_REGULAR_EXPRESSION "pprim::[^\n]*::hw::entry<")
set_tests_properties(user unchanged_user PROPERTIES SKIP_RETURN_CODE 77)
