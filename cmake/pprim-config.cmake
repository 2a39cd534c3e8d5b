include(CMakeFindDependencyMacro)

find_dependency(CUDAToolkit 12)
if(NOT TARGET CCCL::CCCL)
  find_dependency(CCCL CONFIG HINTS "${CUDAToolkit_LIBRARY_DIR}/cmake")
endif()

include("${CMAKE_CURRENT_LIST_DIR}/pprim-targets.cmake")
