// What the examples share, none of which is part of using pprim.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <exception>
#include <stdexcept>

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
