# The target compile_gpu_programs finds the errors of the tests and examples for a real card, in a third of the time
# that building them takes: nvcc stops at unoptimized PTX, and the host compiler after its front end.

function(pprim_compile_only program)
  get_target_property(sources ${program} SOURCES)
  get_target_property(folder ${program} SOURCE_DIR)
  list(TRANSFORM sources PREPEND "${folder}/" REGEX "^[^/]")
  pprim_join_sources(sources)

  set(target ${program}_compile_only)
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${sources})
  set_target_properties(${target} PROPERTIES CUDA_PTX_COMPILATION ON CUDA_ARCHITECTURES 90-virtual)
  target_include_directories(${target} PRIVATE $<TARGET_PROPERTY:${program},INCLUDE_DIRECTORIES>)
  target_compile_definitions(${target} PRIVATE $<TARGET_PROPERTY:${program},COMPILE_DEFINITIONS> PPRIM_DEBUG)
  target_compile_options(
    ${target} PRIVATE $<TARGET_PROPERTY:${program},COMPILE_OPTIONS> $<$<COMPILE_LANGUAGE:C,CXX>:-fsyntax-only>
                      "$<$<COMPILE_LANGUAGE:CUDA>:--Ofast-compile=max;--extended-lambda>")
  target_link_libraries(${target} PRIVATE pprim_on_gpu)
  add_dependencies(compile_gpu_programs ${target})
endfunction()

# All targets that are not for the simulator are found, so that a new one cannot be forgotten.
function(pprim_compile_only_in folder)
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    get_target_property(sources ${target} SOURCES)
    get_target_property(libraries ${target} LINK_LIBRARIES)
    if(sources AND NOT type STREQUAL "UTILITY" AND NOT "pprim_on_simulator" IN_LIST libraries)
      pprim_compile_only(${target})
    endif()
  endforeach()
  get_directory_property(children DIRECTORY "${folder}" SUBDIRECTORIES)
  list(FILTER children EXCLUDE REGEX "/_deps/")
  foreach(child IN LISTS children)
    pprim_compile_only_in("${child}")
  endforeach()
endfunction()

enable_language(C)
add_custom_target(compile_gpu_programs)
# The benchmark's files cannot be joined, and would double the time. clang-tidy compiles them as CUDA.
foreach(folder tests docs/examples)
  pprim_compile_only_in("${PROJECT_SOURCE_DIR}/${folder}")
endforeach()
