# A user's project that adds pprim before it enables CUDA and chooses its architectures.
cmake_minimum_required(VERSION 3.25)
project(late_cuda LANGUAGES CXX)

add_subdirectory(${PPRIM_FOLDER} pprim)
if(DEFINED CMAKE_CUDA_ARCHITECTURES OR DEFINED CMAKE_CUDA_COMPILER)
  message(FATAL_ERROR "As a subproject, pprim chose: ${CMAKE_CUDA_COMPILER} ${CMAKE_CUDA_ARCHITECTURES}")
endif()

set(CMAKE_CUDA_ARCHITECTURES 90)
enable_language(CUDA)
add_executable(user ../main.cu)
target_link_libraries(user PRIVATE pprim::pprim)
