// A function that needs well over 128 registers, and is compiled apart from its callers.
#include <cuda_runtime.h>

__device__ double hungry_join(double a, double b) {
  constexpr int terms = 80;
  double sums[terms];
#pragma unroll
  for (int i = 0; i < terms; ++i) sums[i] = a * i + b;
  for (int step = 0; step < static_cast<int>(b); ++step) {
#pragma unroll
    for (int i = 1; i < terms; ++i) sums[i] = sums[i] * a + sums[i - 1];
  }
  return sums[terms - 1];
}
