// What stock Thrust and CUB offer for segments. No header of pprim is included here.
#include "harness/thrust_policy.cuh"
#include "many/segmented_job.hpp"

#include <thrust/functional.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/scan.h>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_sort.cuh>

namespace bench {
namespace {

struct row_of {
  u32 row_length;

  __host__ __device__ u32 operator()(u32 position) const { return position / row_length; }
};

auto row_numbers(u32 row_length) {
  return thrust::make_transform_iterator(thrust::counting_iterator<u32>(0), row_of{row_length});
}

}  // namespace

bool cub_segmented_sort(const sort_job& job, device_offsets layout, void* storage, std::size_t& bytes) {
  cub::DoubleBuffer<u32> keys(static_cast<u32*>(job.keys), static_cast<u32*>(job.spare_keys));
  cub::DoubleBuffer<u32> values(static_cast<u32*>(job.values), static_cast<u32*>(job.spare_values));
  check(cub::DeviceSegmentedSort::StableSortPairs(storage, bytes, keys, values, static_cast<int>(job.n),
                                                  static_cast<int>(layout.segments), layout.offsets,
                                                  layout.offsets + 1, main_stream()));
  return keys.selector != 0;
}

void thrust_scan_rows(const scan_job& job, u32 row_length, const policy_choice& choice) {
  const auto keys = row_numbers(row_length);
  with_thrust_policy(choice, [&](auto policy) {
    thrust::exclusive_scan_by_key(policy, keys, keys + static_cast<std::ptrdiff_t>(job.n),
                                  static_cast<u32*>(job.in), static_cast<u32*>(job.out), u32{});
  });
}

void cub_scan_rows(const scan_job& job, u32 row_length, void* storage, std::size_t& bytes) {
  check(cub::DeviceScan::ExclusiveScanByKey(
      storage, bytes, row_numbers(row_length), static_cast<u32*>(job.in), static_cast<u32*>(job.out),
      thrust::plus<>{}, u32{}, static_cast<u32>(job.n), thrust::equal_to<>{}, main_stream()));
}

}  // namespace bench
