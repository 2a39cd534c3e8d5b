// Calls as most programs make them. The build forces the header in.
#include "checks.hpp"

#include <thrustx/pool.hpp>

#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/host_vector.h>
#include <thrust/merge.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>

namespace {

constexpr int size = 100'000;

template <class Work>
bool uses_the_pool(Work work) {
  check(cudaDeviceSynchronize());
  pprim::default_pool().trim();
  work();
  return pprim::default_pool().stats().held != 0;
}

__global__ void scan_in_one_thread(int* items) {
  thrust::inclusive_scan(thrust::device, items, items + 3, items);
}

void check_calls() {
  thrust::device_vector<int> items;
  thrust::device_vector<int> twice(2 * size);
  require(!uses_the_pool([&] { items.resize(size); }), "a device_vector uses the pool");

  thrust::sequence(items.rbegin(), items.rend());
  require(uses_the_pool([&] { thrust::sort(items.begin(), items.end()); }) && items[7] == 7,
          "sort, with no policy");
  require(uses_the_pool([&] {
            thrust::merge(thrust::device, items.begin(), items.end(), items.begin(), items.end(),
                          twice.begin());
          }) &&
              twice[15] == 7,
          "merge, with thrust::device");

  thrust::host_vector<int> on_host(3, 2);
  require(!uses_the_pool([&] { thrust::inclusive_scan(on_host.begin(), on_host.end(), on_host.begin()); }) &&
              on_host[2] == 6,
          "a scan on the host");

  scan_in_one_thread<<<1, 1>>>(items.data().get());
  require(items[2] == 3, "a scan in device code");

  const auto policy = thrust::cuda::par_nosync.on(cudaStreamPerThread);
  require(queues_our_kernels(cudaStreamPerThread, [&] { thrust::sort(policy, items.begin(), items.end()); }),
          "a sort under par_nosync");
}

}  // namespace

int main() { return run(check_calls); }
