// The sorts of stock Thrust and CUB. No header of pprim is included here.
#include "harness/thrust_policy.cuh"
#include "sort/calls.cuh"

#include <cub/device/device_radix_sort.cuh>

namespace bench {

void thrust_sort(const sort_job& job, const policy_choice& choice) {
  with_thrust_policy(choice, [&](auto policy) { run_sort(job, policy); });
}

bool cub_sort(const sort_job& job, void* storage, std::size_t& bytes, cudaStream_t stream) {
  return with_sort_types(job.kind, [&](auto types) {
    using key = typename decltype(types)::key;
    using value = typename decltype(types)::value;
    using sorts = cub::DeviceRadixSort;
    constexpr int bits = 8 * sizeof(key);
    const auto n = static_cast<u32>(job.n);  // CUB's fastest kernels count in 32 bits; Thrust's do not
    cub::DoubleBuffer<key> keys(static_cast<key*>(job.keys), static_cast<key*>(job.spare_keys));
    if constexpr (std::is_void_v<value>) {
      check(sorts::SortKeys(storage, bytes, keys, n, 0, bits, stream));
    } else {
      cub::DoubleBuffer<value> values(static_cast<value*>(job.values), static_cast<value*>(job.spare_values));
      if constexpr (decltype(types)::descending) {
        check(sorts::SortPairsDescending(storage, bytes, keys, values, n, 0, bits, stream));
      } else {
        check(sorts::SortPairs(storage, bytes, keys, values, n, 0, bits, stream));
      }
    }
    return keys.selector != 0;
  });
}

}  // namespace bench
