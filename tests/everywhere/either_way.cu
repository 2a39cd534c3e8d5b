// Built with the header and without it. Unoptimized, the two objects define the same functions of Thrust's,
// and the linker keeps whichever comes first.
#include "checks.hpp"

#include <thrust/adjacent_difference.h>
#include <thrust/device_vector.h>
#include <thrust/scan.h>

#ifdef PPRIM_VERSION
#define CALLS calls_with_header
#else
#define CALLS calls_without_header
#endif

void CALLS() {
  const thrust::device_vector<int> ones(100'000, 1);
  thrust::device_vector<int> items = ones;
  thrust::inclusive_scan(items.begin(), items.end(), items.begin());
  require(items.back() == 100'000, "inclusive_scan is wrong");
  thrust::adjacent_difference(items.begin(), items.end(), items.begin());
  require(items.front() == 1 && items.back() == 1, "adjacent_difference is wrong");
}
