set(BENCHMARK_ENABLE_TESTING OFF)
set(BENCHMARK_ENABLE_INSTALL OFF)
FetchContent_Declare(
  benchmark
  URL https://github.com/google/benchmark/archive/refs/tags/v1.9.1.tar.gz
  URL_HASH SHA256=32131c08ee31eeff2c8968d7e874f3cb648034377dfc32a4c377fa8796d84981
  FIND_PACKAGE_ARGS 1.7.1 CONFIG)
FetchContent_MakeAvailable(benchmark)

# A part is compiled once, however many programs link it. Only the files named pprim.cu, segmented_pprim.cu,
# fallback/rows.cu and cudpp/rows.cu include the kernels, so a change to a kernel leaves the peers alone.
function(add_bench_part name)
  add_library(bench_${name} OBJECT ${ARGN})
  target_include_directories(bench_${name} PRIVATE .)
  target_compile_options(bench_${name} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)
  target_link_libraries(bench_${name} PUBLIC pprim_on_gpu benchmark::benchmark)
endfunction()

add_bench_part(harness harness/card.cu harness/contenders.cpp harness/device.cpp harness/main.cpp
               harness/measure.cpp harness/report.cpp harness/row.cpp search/search.cpp)
add_bench_part(scan scan/cases.cpp scan/data.cu scan/measure.cpp scan/peers.cu scan/pprim.cu scan/rows.cpp)
add_bench_part(select select/data.cu select/peers.cu select/pprim.cu select/rows.cpp)
add_bench_part(sort sort/cases.cpp sort/data.cu sort/measure.cpp sort/peers.cu sort/pprim.cu sort/rows.cpp)
add_bench_part(fields fields/data.cu fields/peers.cu fields/pprim.cu fields/rows.cpp)
add_bench_part(jobs jobs/data.cu jobs/everywhere.cu jobs/peers.cu jobs/pprim.cu jobs/rows.cpp)
add_bench_part(many many/cases.cpp many/segmented_measure.cpp many/segmented_peers.cu many/segmented_pprim.cu
               many/segmented_rows.cpp many/streams_rows.cu)
add_bench_part(rest fallback/rows.cu memory/rows.cpp)
add_bench_part(cudpp cudpp/rows.cu)
target_link_libraries(bench_cudpp PUBLIC pprim::cudpp)

add_executable(pprim_bench)
target_link_libraries(pprim_bench PRIVATE bench_harness bench_scan bench_select bench_sort bench_fields
                                          bench_many bench_rest bench_jobs bench_cudpp)
add_custom_target(run_bench COMMAND pprim_bench USES_TERMINAL)

# A program of its own, since it needs NCCL and takes all GPUs.
if(TARGET pprim::distributed)
  add_executable(pprim_bench_distributed distributed/main.cu)
  target_compile_options(pprim_bench_distributed PRIVATE --extended-lambda)
  target_link_libraries(pprim_bench_distributed PRIVATE pprim_on_gpu pprim::distributed)
  add_custom_target(run_bench_distributed COMMAND pprim_bench_distributed USES_TERMINAL)
endif()

# Some of the rows alone, for a quick rebuild while tuning.
function(add_partial_bench name)
  add_executable(pprim_bench_${name} EXCLUDE_FROM_ALL)
  target_link_libraries(pprim_bench_${name} PRIVATE bench_harness ${ARGN})
endfunction()

add_partial_bench(scan bench_scan)
add_partial_bench(select bench_select)
add_partial_bench(sort bench_sort)
add_partial_bench(fields bench_fields)
add_partial_bench(jobs bench_jobs)
add_partial_bench(many bench_scan bench_sort bench_many)
add_partial_bench(cudpp bench_scan bench_sort bench_cudpp)
