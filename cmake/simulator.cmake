# Builds CUDA sources with the host compiler, for the simulator in tests/simulator/.

# The headers that stand in for the hardware come before the library's own.
add_library(pprim_simulator_headers INTERFACE)
target_include_directories(pprim_simulator_headers INTERFACE tests/simulator/include include)
target_include_directories(
  pprim_simulator_headers SYSTEM INTERFACE $<TARGET_PROPERTY:Thrust::Thrust,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(pprim_simulator_headers INTERFACE PPRIM_SIMULATOR
                           THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)
target_link_libraries(pprim_simulator_headers INTERFACE CUDA::toolkit pprim_warnings)

# The simulator takes the place of the CUDA runtime. It switches stacks, so it is not sanitized itself.
file(GLOB simulator_sources CONFIGURE_DEPENDS tests/simulator/*.cpp)
list(FILTER simulator_sources EXCLUDE REGEX "_test\\.cpp$")
find_package(Threads REQUIRED)
add_library(pprim_simulator STATIC EXCLUDE_FROM_ALL ${simulator_sources})
target_compile_options(pprim_simulator PRIVATE -O2 -g1)
target_link_libraries(pprim_simulator PUBLIC pprim_simulator_headers Threads::Threads)

# Programs for the simulator link this. Thrust binds references to null, so that one check is off.
# They take longer to compile than to run, hence -Og, and no checks that add little to AddressSanitizer's.
set(sanitizers -fsanitize=address,undefined -fno-sanitize=null,object-size,pointer-overflow,vptr
               -fno-sanitize-recover=all)
if(PPRIM_UNITY_BUILD)
  list(APPEND sanitizers -fsanitize-undefined-trap-on-error)  # its messages take a quarter of the compile time
endif()
add_library(pprim_on_simulator INTERFACE)
target_compile_options(pprim_on_simulator INTERFACE -Og -g1 -UNDEBUG ${sanitizers})
target_link_options(pprim_on_simulator INTERFACE ${sanitizers})
target_link_libraries(pprim_on_simulator INTERFACE pprim_simulator)

# AddressSanitizer checks each load and store in a call, which passes through tests/simulator/races.cpp.
set(with_gcc --param=asan-instrumentation-with-call-threshold=0)
set(with_clang -fsanitize-address-outline-instrumentation)
target_compile_options(pprim_on_simulator INTERFACE $<IF:$<CXX_COMPILER_ID:GNU>,${with_gcc},${with_clang}>)
foreach(size 1 2 4 8 16 N)
  target_link_options(pprim_on_simulator INTERFACE LINKER:--wrap=__asan_load${size},--wrap=__asan_store${size})
endforeach()

# Builds everything that runs on the simulator.
add_custom_target(simulated)

# Adds sources to a target, to be compiled as plain C++. A source has one language in a directory, and the
# GPU's build uses the same files, so each is reached through a file that includes it.
function(pprim_simulated_sources target)
  set(sources ${ARGN})
  pprim_join_sources(sources)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    string(REPLACE "${PROJECT_BINARY_DIR}/" "" name "${source}")
    string(REPLACE "${PROJECT_SOURCE_DIR}/" "" name "${name}")
    set(as_cpp "${PROJECT_BINARY_DIR}/as_cpp/${name}.cpp")
    file(CONFIGURE OUTPUT "${as_cpp}" CONTENT "#include \"${source}\"\n")
    target_sources(${target} PRIVATE "${as_cpp}")
  endforeach()
  target_link_libraries(${target} PRIVATE pprim_on_simulator)
  add_dependencies(simulated ${target})
endfunction()
