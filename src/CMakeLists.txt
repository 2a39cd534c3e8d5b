# libcudpp. Without PPRIM_BUILD_CUDPP, it is built only for a target that links it.

set(CMAKE_CUDA_COMPILER "${CUDAToolkit_NVCC_EXECUTABLE}" CACHE FILEPATH "CUDA compiler")
enable_language(CUDA)

# The slowest files come first.
set(sources
    scan.cu sort_double.cu sort_u64.cu sort_float.cu sort_u32.cu sort_u16.cu sort_u8.cu reduce.cu compact.cu
    sort.cu random.cu cudpp.cpp handles.cpp plan.cpp plan_memory.cpp settings.cpp)

set(gpu_sources ${sources})
if(PROJECT_IS_TOP_LEVEL)
  pprim_join_sources(gpu_sources)
endif()

add_library(pprim_cudpp SHARED ${gpu_sources})
add_library(pprim::cudpp ALIAS pprim_cudpp)
target_include_directories(pprim_cudpp PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(pprim_cudpp PRIVATE pprim::pprim CUDA::cudart_static
                      $<TARGET_NAME_IF_EXISTS:pprim_warnings>)
target_link_options(pprim_cudpp PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
                    LINKER:--no-undefined)
set_target_properties(
  pprim_cudpp
  PROPERTIES OUTPUT_NAME cudpp
             EXPORT_NAME cudpp
             EXCLUDE_FROM_ALL $<NOT:$<BOOL:${PPRIM_BUILD_CUDPP}>>
             CUDA_RUNTIME_LIBRARY Static
             LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
             VERSION ${PROJECT_VERSION}
             SOVERSION ${PROJECT_VERSION_MAJOR})

if(PROJECT_IS_TOP_LEVEL AND PPRIM_BUILD_TESTS)
  add_library(simulated_cudpp STATIC)
  pprim_simulated_sources(simulated_cudpp ${sources})
endif()

if(PPRIM_INSTALL AND PPRIM_BUILD_CUDPP)
  include(GNUInstallDirs)
  install(TARGETS pprim_cudpp EXPORT pprim-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(FILES ../include/cudpp.h TYPE INCLUDE)
  install(DIRECTORY ../include/cudpp TYPE INCLUDE)

  # The paths are relative to the file itself, so that an installation can be moved.
  file(RELATIVE_PATH include_from_lib "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
  configure_file(cudpp.pc.in cudpp.pc @ONLY)
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/cudpp.pc" DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()
