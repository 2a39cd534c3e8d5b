#include "harness/card.hpp"
#include "harness/kernels.cuh"
#include "harness/measure.hpp"
#include "harness/random.hpp"

#include <algorithm>
#include <string>

namespace bench {
namespace {

__global__ void copy_kernel(uint4* to, const uint4* from) {
  const std::size_t i = std::size_t{blockIdx.x} * loop_threads + threadIdx.x;
  to[i] = from[i];
}

// The faster of the driver's copy and a kernel's, over a gibibyte or what the card has room for.
double best_copy_rate() {
  constexpr std::size_t block_bytes = loop_threads * sizeof(uint4);
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  check(cudaMemGetInfo(&free_bytes, &total_bytes));
  const std::size_t blocks = std::min(std::size_t{1} << 30, free_bytes / 4) / block_bytes;
  const std::size_t words = blocks * block_bytes / sizeof(u64);
  const buffer source(words * sizeof(u64));
  const buffer destination(source.size());
  auto* const from = source.data<u64>();
  auto* const to = destination.data<u64>();
  for_each_index(words, [=] __device__(std::size_t i) { from[i] = random_bits(i); });

  const workload copied{
      [&] { check(cudaMemsetAsync(to, 0, destination.size(), main_stream())); },
      [&] { return sum_over(words, [=] __device__(std::size_t i) { return to[i] ^ from[i]; }) == 0; }};
  const contender by_driver{"driver's copy", [&] {
                              copy_bytes(to, from, source.size());
                              wait();
                            }};
  const contender by_kernel{"kernel's copy", [&] {
                              copy_kernel<<<static_cast<unsigned>(blocks), loop_threads, 0, main_stream()>>>(
                                  destination.data<uint4>(), source.data<uint4>());
                              wait();
                            }};
  double best = 0.0;
  for (int round = 0; round < 5; ++round) {
    const double microseconds = std::min(median_time(copied, by_driver), median_time(copied, by_kernel));
    best = std::max(best, 2.0 * static_cast<double>(source.size()) / microseconds);
  }
  return best;
}

std::string describe_device() {
  int device = 0;
  cudaDeviceProp properties{};
  check(cudaGetDevice(&device));
  check(cudaGetDeviceProperties(&properties, device));
  return std::string(properties.name) + ", sm_" + std::to_string(10 * properties.major + properties.minor) +
         ", " + std::to_string(properties.multiProcessorCount) + " multiprocessors";
}

// All kernels of this program are built for the same architectures, so any of them tells which code runs.
std::string describe_code_path() {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, copy_kernel));
  return "PTX " + std::to_string(attributes.ptxVersion) +
         (attributes.ptxVersion >= 90 ? ", the path with bulk copies" : ", the path for sm_75 and later");
}

}  // namespace

const card& this_card() {
  static const card measured{describe_device(), describe_code_path(), best_copy_rate()};
  return measured;
}

}  // namespace bench
