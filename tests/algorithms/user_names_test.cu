// A user's functions may share their names with our helpers. None may be found through a call's arguments.
#include <cuda_runtime_api.h>

// These come before our headers, and lie in the namespace of CUDA's types.
void check(cudaError_t status, const char* action) = delete;
void require(cudaError_t status, const char* action) = delete;
void succeeded(cudaError_t status) = delete;
void wait_for(cudaStream_t stream) = delete;

#include "sizes.hpp"
#include "sort_instances.hpp"

#include <support/card_test.hpp>
#include <support/device_array.hpp>
#include <support/random.hpp>
#include <support/reference.hpp>

#include <thrust/scan.h>
#include <thrust/sort.h>

namespace user {

struct amount {
  std::uint32_t parts[3];

  __host__ __device__ amount operator+(const amount& other) const {
    return {{parts[0] + other.parts[0], parts[1] + other.parts[1], parts[2] + other.parts[2]}};
  }
  __host__ __device__ bool operator==(const amount& other) const { return parts[0] == other.parts[0]; }
  __host__ __device__ bool operator<(const amount& other) const { return parts[0] < other.parts[0]; }
};

// Each matches any call at least as well as a template of ours.
#define TAKES_ANYTHING(name)    \
  template <class... Arguments> \
  void name(Arguments&&...) = delete

TAKES_ANYTHING(add);
TAKES_ANYTHING(address_of);
TAKES_ANYTHING(construct);
TAKES_ANYTHING(find_cuts);
TAKES_ANYTHING(for_each_fetched);
TAKES_ANYTHING(join);
TAKES_ANYTHING(lay_out);
TAKES_ANYTHING(merge_path);
TAKES_ANYTHING(merge_share);
TAKES_ANYTHING(prefetch);
TAKES_ANYTHING(read);
TAKES_ANYTHING(run);
TAKES_ANYTHING(shuffle);
TAKES_ANYTHING(shuffle_up);
TAKES_ANYTHING(unwrap);
TAKES_ANYTHING(within);
TAKES_ANYTHING(writer);

}  // namespace user

namespace support {
namespace {

using user::amount;

PPRIM_CARD_SUITE(user_names);

TEST_P(user_names, do_not_reach_a_scan) {
  const std::size_t n = several_scan_tiles(sizeof(amount));
  const std::vector<amount> items = random_bits<amount>(n, 1);
  const device_array<amount> equal_keys(std::vector<amount>(n, amount{}));
  const device_array<amount> data(items);
  thrust::inclusive_scan_by_key(pprim::par, equal_keys.begin(), equal_keys.end(), data.begin(), data.begin());
  EXPECT_TRUE(holds(data, reference::inclusive_scan(whole(n), items)));
}

TEST_P(user_names, do_not_reach_a_sort) {
  const std::vector<std::uint32_t> keys = random_bits<std::uint32_t>(100, 2);
  const std::vector<amount> values = random_bits<amount>(keys.size(), 3);
  const device_array<std::uint32_t> device_keys(keys);
  const device_array<amount> device_values(values);
  thrust::sort_by_key(pprim::par, device_keys.begin(), device_keys.end(), device_values.begin());
  EXPECT_TRUE(holds(device_values,
                    reference::gather(reference::sorted_order(whole(keys.size()), keys, false), values)));
}

TEST_P(user_names, do_not_reach_a_sort_by_their_own_order) {
  std::vector<amount> keys = random_bits<amount>(5000, 4);
  const device_array<amount> data(keys);
  thrust::sort(pprim::par, data.begin(), data.end());
  std::sort(keys.begin(), keys.end());
  EXPECT_TRUE(holds(data, keys));
}

}  // namespace
}  // namespace support
