# Adds the target pprim::distributed if NCCL is found. An installed package includes this too, so what counts is
# the NCCL of the machine that uses pprim. NCCL has no CMake package, and its Python wheel has no libnccl.so.

find_path(NCCL_INCLUDE_DIR nccl.h HINTS ${NCCL_ROOT} ENV NCCL_ROOT ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES include)
find_library(NCCL_LIBRARY NAMES nccl libnccl.so.2 HINTS ${NCCL_ROOT} ENV NCCL_ROOT ${CUDAToolkit_LIBRARY_DIR}
             PATH_SUFFIXES lib)

if(NCCL_INCLUDE_DIR AND NCCL_LIBRARY AND NOT TARGET pprim::distributed)
  add_library(pprim::distributed INTERFACE IMPORTED)
  target_include_directories(pprim::distributed INTERFACE "${NCCL_INCLUDE_DIR}")
  target_link_libraries(pprim::distributed INTERFACE pprim::pprim "${NCCL_LIBRARY}")
endif()
