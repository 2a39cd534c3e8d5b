// What the examples share, none of which is part of using pprim.
#pragma once

#include <cuda_runtime.h>

#include <thrust/copy.h>
#include <thrust/device_vector.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <exception>
#include <functional>
#include <stdexcept>
#include <vector>

namespace example {

/// The tests also run the examples on a simulated card, which is small, and whose times mean nothing.
#ifdef PPRIM_SIMULATOR
inline constexpr bool is_simulated = true;
#else
inline constexpr bool is_simulated = false;
#endif

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

inline void require(bool holds, const char* otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

/// Of several runs of `work`. Before each comes `prepare`, which is not timed.
inline double median_microseconds(
    const std::function<void()>& work, const std::function<void()>& prepare = [] {}) {
  std::vector<double> times(is_simulated ? 1 : 51);
  for (double& time : times) {
    prepare();
    check(cudaDeviceSynchronize());
    const auto start = std::chrono::steady_clock::now();
    work();
    time = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

template <class T>
std::vector<T> to_host(const thrust::device_vector<T>& items) {
  std::vector<T> copy(items.size());
  thrust::copy(items.begin(), items.end(), copy.begin());
  return copy;
}

/// Returns the program's exit status: 77, which CTest reports as a skip, if there is no GPU.
inline int run(void (*body)(cudaStream_t)) {
  int devices = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&devices); status != cudaSuccess) {
    std::fprintf(stderr, "This example needs a GPU: %s\n", cudaGetErrorString(status));
    return 77;
  }
  try {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreate(&stream));
    body(stream);
    check(cudaStreamDestroy(stream));
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "Failed: %s\n", error.what());
    return 1;
  }
}

}  // namespace example
