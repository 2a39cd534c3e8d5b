include(CMakeFindDependencyMacro)

find_dependency(CUDAToolkit 12)
if(NOT TARGET CCCL::CCCL)
  find_dependency(CCCL CONFIG HINTS "${CUDAToolkit_LIBRARY_DIR}/cmake")
endif()

include("${CMAKE_CURRENT_LIST_DIR}/pprim-targets.cmake")

include("${CMAKE_CURRENT_LIST_DIR}/distributed.cmake")
if(pprim_FIND_REQUIRED_distributed AND NOT TARGET pprim::distributed)
  set(pprim_FOUND FALSE)
  set(pprim_NOT_FOUND_MESSAGE "pprim::distributed needs NCCL. Set NCCL_ROOT to its folder.")
endif()
