// The two loops that make inputs and check results on the device.
#pragma once

#include "harness/device.hpp"

#include <algorithm>

namespace bench {

inline constexpr int loop_threads = 256;

inline int loop_blocks(std::size_t n) {
  return static_cast<int>(std::min<std::size_t>(n / loop_threads + 1, 4096));
}

template <class Body>
__global__ void for_each_kernel(std::size_t n, Body body) {
  const std::size_t stride = std::size_t{gridDim.x} * loop_threads;
  for (std::size_t i = std::size_t{blockIdx.x} * loop_threads + threadIdx.x; i < n; i += stride) body(i);
}

template <class Term>
__global__ void sum_kernel(std::size_t n, Term term, unsigned long long* total) {
  const std::size_t stride = std::size_t{gridDim.x} * loop_threads;
  unsigned long long sum = 0;
  for (std::size_t i = std::size_t{blockIdx.x} * loop_threads + threadIdx.x; i < n; i += stride) {
    sum += term(i);
  }
  for (int lanes = 16; lanes > 0; lanes /= 2) sum += __shfl_down_sync(~0U, sum, lanes);
  if (threadIdx.x % 32 == 0 && sum != 0) atomicAdd(total, sum);
}

/// Queues `body(i)` for each i below `n` on the main stream.
template <class Body>
void for_each_index(std::size_t n, Body body) {
  for_each_kernel<<<loop_blocks(n), loop_threads, 0, main_stream()>>>(n, body);
  check(cudaGetLastError());
}

// Like any real program, the harness holds a small plain allocation. Without one, each small cudaMalloc of
// Thrust's par would have to map a page of its own, and would look far slower than it is.
inline unsigned long long* device_total() {
  static auto* const total = [] {
    unsigned long long* allocated = nullptr;
    check(cudaMalloc(&allocated, sizeof(*allocated)));
    return allocated;
  }();
  return total;
}

/// The sum of `term(i)` for each i below `n`, modulo 2^64.
template <class Term>
u64 sum_over(std::size_t n, Term term) {
  u64 total = 0;
  check(cudaMemsetAsync(device_total(), 0, sizeof(total), main_stream()));
  sum_kernel<<<loop_blocks(n), loop_threads, 0, main_stream()>>>(n, term, device_total());
  check(cudaGetLastError());
  copy_bytes(&total, device_total(), sizeof(total));
  wait();
  return total;
}

}  // namespace bench
