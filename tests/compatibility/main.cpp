#include "calls.hpp"

#include <cuda_runtime_api.h>

#include <cstdio>
#include <stdexcept>

int main(int /*argc*/, char** argv) try {
  int devices = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&devices); status != cudaSuccess) {
    std::printf("%s: compiled only, no GPU: %s\n", argv[0], cudaGetErrorString(status));
    return 77;
  }
  [[maybe_unused]] const void* pool = first_calls();
#ifdef TWO_LIBRARIES
  if (second_calls() != pool) throw std::runtime_error("the libraries have different default pools");
  first_calls();
#endif
  std::printf("%s: passed\n", argv[0]);
  return 0;
} catch (const std::exception& failure) {
  std::printf("%s: FAILED: %s\n", argv[0], failure.what());
  return 1;
}
