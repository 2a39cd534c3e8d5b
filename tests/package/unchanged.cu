// A program that has never heard of pprim.
#include <thrust/device_vector.h>
#include <thrust/scan.h>

#include <cstdio>

int main() try {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess) return 77;  // a skip: there is no GPU

  thrust::device_vector<int> items(1000, 3);
  thrust::exclusive_scan(items.begin(), items.end(), items.begin());
  return items.back() == 2997 ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
