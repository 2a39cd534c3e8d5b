cmake_minimum_required(VERSION 3.25)

file(STRINGS include/thrustx/version.hpp version_lines REGEX "^#define PPRIM_VERSION_(MAJOR|MINOR|PATCH) ")
string(REGEX MATCHALL "[0-9]+" version_numbers "${version_lines}")
list(JOIN version_numbers . version)
project(pprim VERSION ${version} DESCRIPTION "A Thrust execution policy with faster scans and sorts"
        LANGUAGES CXX)

option(PPRIM_INSTALL "Add pprim's install rules" ${PROJECT_IS_TOP_LEVEL})
option(PPRIM_BUILD_CUDPP "Build and install libcudpp, even if no other target links it" OFF)

find_package(CUDAToolkit 12 REQUIRED)
if(NOT TARGET CCCL::CCCL)
  find_package(CCCL REQUIRED CONFIG HINTS "${CUDAToolkit_LIBRARY_DIR}/cmake")
endif()

add_library(pprim INTERFACE)
add_library(pprim::pprim ALIAS pprim)
target_include_directories(pprim INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
# A folder that has not enabled CUDA may still link pprim, for the pool.
target_compile_features(pprim INTERFACE cxx_std_17 $<$<BOOL:$<CUDA_COMPILER_ID>>:cuda_std_17>)
target_link_libraries(pprim INTERFACE CCCL::CCCL CUDA::toolkit)

# Forces <thrustx/everywhere.cuh> into each CUDA file. nvcc's long spelling is one word, which CMake cannot split
# or take for a duplicate.
add_library(pprim_everywhere INTERFACE)
add_library(pprim::everywhere ALIAS pprim_everywhere)
set_target_properties(pprim_everywhere PROPERTIES EXPORT_NAME everywhere)
target_link_libraries(pprim_everywhere INTERFACE pprim::pprim)
target_compile_options(pprim_everywhere INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:--pre-include=thrustx/everywhere.cuh>)

include(cmake/distributed.cmake)
if(TARGET pprim::distributed)
  set_target_properties(pprim::distributed PROPERTIES IMPORTED_GLOBAL ON)  # for a parent project
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/development.cmake)
endif()

# Enabling CUDA before a parent does would fix its architectures, so that has to be asked for.
if(CMAKE_CUDA_COMPILER_LOADED OR PPRIM_BUILD_CUDPP)
  add_subdirectory(src)
endif()

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(docs/examples)
  if(PPRIM_BUILD_TESTS)
    add_subdirectory(tests)
  endif()
  if(PPRIM_BUILD_BENCH)
    add_subdirectory(bench)
  endif()
endif()

if(PPRIM_INSTALL)
  include(cmake/install.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL AND PPRIM_CI)
  include(.ci/checks.cmake)
endif()
