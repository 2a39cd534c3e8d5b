#include <thrustx/pprim.cuh>

#include <thrust/device_vector.h>
#include <thrust/scan.h>

#include <cstdio>

int main() try {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess) return 77;  // a skip: there is no GPU

  thrust::device_vector<int> items(100'000, 2);
  thrust::inclusive_scan(pprim::par, items.begin(), items.end(), items.begin());
  return items.back() == 200'000 ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
