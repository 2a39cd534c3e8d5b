// Scans by key: every overload, runs of every length, and outputs over their inputs.
#include "items.hpp"
#include "sizes.hpp"

#include <support/card_test.hpp>
#include <support/reference.hpp>

#include <thrustx/pprim.cuh>

#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/scan.h>

namespace support {
namespace {

PPRIM_CARD_SUITE(scan_by_key);

template <class Equal = std::equal_to<>>
segments runs_of(const std::vector<u32>& keys, Equal equal = {}) {
  return split_at(keys.size(), [&](std::size_t i) { return !equal(keys[i - 1], keys[i]); });
}

void check_both_kinds(const std::vector<u32>& keys, misaligned_by key_offset = {},
                      misaligned_by value_offset = {}) {
  const std::size_t n = keys.size();
  const segments runs = runs_of(keys);
  SCOPED_TRACE(testing::Message() << n << " items in " << runs.size() << " runs");
  const std::vector<u32> values = random_bits<u32>(n, n);
  const device_array<u32> device_keys(keys, key_offset);
  const device_array<u32> in(values, value_offset);
  const device_array<u32> out(n);

  EXPECT_EQ(thrust::inclusive_scan_by_key(pprim::par, device_keys.begin(), device_keys.end(), in.begin(),
                                          out.begin()),
            out.end());
  EXPECT_TRUE(holds(out, reference::inclusive_scan(runs, values)));
  EXPECT_EQ(thrust::exclusive_scan_by_key(pprim::par, device_keys.begin(), device_keys.end(), in.begin(),
                                          in.begin(), 9U),
            in.end());
  EXPECT_TRUE(holds(in, reference::exclusive_scan(runs, values, 9U))) << "in place";
  EXPECT_TRUE(holds(device_keys, keys));
}

TEST_P(scan_by_key, is_right_around_every_edge) {
  for (const std::size_t n : scan_edges(sizeof(u32))) check_both_kinds(keys_in_runs(n, 300, n));
}

TEST_P(scan_by_key, takes_runs_of_any_length_and_any_alignment) {
  const std::size_t n = many_scan_tiles(sizeof(u32));
  check_both_kinds(keys_in_runs(n, 1, 1));
  check_both_kinds(keys_in_runs(n, 5, 2), {1}, {0});
  check_both_kinds(keys_in_runs(n, 20'000, 3), {0}, {3});
  check_both_kinds(std::vector<u32>(n, 7), {2}, {1});
}

TEST_P(scan_by_key, takes_runs_that_end_with_the_tiles) {
  // Every tile is a multiple of this long.
  constexpr std::size_t run = 256;
  for (const std::size_t shift : {run - 1, run, run + 1}) {
    std::vector<u32> keys(several_scan_tiles(sizeof(u32)));
    for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = static_cast<u32>((i + shift) / run);
    check_both_kinds(keys);
  }
}

TEST_P(scan_by_key, scans_the_short_tiles_of_blocks_that_start_late) {
  // One short tile for each multiprocessor. Only some schedules leave a block waiting for an earlier one.
  const std::size_t n = (multiprocessors() * 1024) - 5;
  for (u64 seed = 0; seed < 24; ++seed) {
    const std::vector<u32> keys = keys_in_runs(n, seed % 2 == 0 ? 2 : 3000, seed);
    const std::vector<u32> values = random_below<u32>(n, 3, seed);  // so that a result can pass for a key
    const device_array<u32> data(keys);
    const device_array<u32> in(values);
    thrust::inclusive_scan_by_key(pprim::par, data.begin(), data.end(), in.begin(), data.begin());
    EXPECT_TRUE(holds(data, reference::inclusive_scan(runs_of(keys), values)));
    check_both_kinds(keys);
  }
  expect_ran<scan_branch::short_scan, scan_branch::short_scan_takes_over>();
}

TEST_P(scan_by_key, may_write_over_its_keys) {
  const std::size_t n = many_scan_tiles(sizeof(u32));
  for (const std::size_t longest : {2, 10'000}) {
    const std::vector<u32> keys = keys_in_runs(n, longest, 4);
    const std::vector<u32> values = random_below<u32>(n, 3, 5);  // so that a result can pass for a key
    const device_array<u32> in(values);
    device_array<u32> data(keys);

    thrust::inclusive_scan_by_key(pprim::par, data.begin(), data.end(), in.begin(), data.begin());
    EXPECT_TRUE(holds(data, reference::inclusive_scan(runs_of(keys), values)));
    data.write(keys);
    thrust::exclusive_scan_by_key(pprim::par, data.begin(), data.end(), in.begin(), data.begin());
    EXPECT_TRUE(holds(data, reference::exclusive_scan(runs_of(keys), values, 0U)));
  }
}

/// Not symmetric, so it shows which key is passed first: a run lasts as long as the keys do not fall.
struct not_falling {
  __host__ __device__ bool operator()(u32 earlier, u32 later) const { return earlier <= later; }
};

TEST_P(scan_by_key, serves_the_overloads_with_a_predicate) {
  for (const std::size_t n : {std::size_t{0}, std::size_t{50}, several_scan_tiles(sizeof(u32))}) {
    const std::vector<u32> keys = keys_in_runs(n, 9, 6);
    const segments runs = runs_of(keys, not_falling{});
    const std::vector<u32> values = random_bits<u32>(n, 7);
    const device_array<u32> device_keys(keys);
    const device_array<u32> in(values);
    const device_array<u32> out(n);
    const auto policy = pprim::par.on(test_stream().get());

    EXPECT_EQ(thrust::inclusive_scan_by_key(policy, device_keys.begin(), device_keys.end(), in.begin(),
                                            out.begin(), not_falling{}),
              out.end());
    EXPECT_TRUE(holds(out, reference::inclusive_scan(runs, values)));
    EXPECT_EQ(thrust::exclusive_scan_by_key(policy, device_keys.begin(), device_keys.end(), in.begin(),
                                            out.begin(), 9U, not_falling{}),
              out.end());
    EXPECT_TRUE(holds(out, reference::exclusive_scan(runs, values, 9U)));
  }
  expect_no_fallback();
}

TEST_P(scan_by_key, gives_the_operator_only_items_and_results_in_order) {
  for (const std::size_t n : scan_sizes(sizeof(stretch))) {
    for (const std::size_t longest : {4, 5000}) {
      SCOPED_TRACE(testing::Message() << n << " items in runs of up to " << longest);
      const std::vector<u32> keys = keys_in_runs(n, longest, 8);
      const std::vector<stretch> items = numbered_stretches(n);
      const device_array<u32> device_keys(keys);
      const device_array<stretch> in(items);
      const device_array<stretch> out(n);
      const thrust::equal_to<> equal;
      const operand_watch watch;

      EXPECT_EQ(thrust::inclusive_scan_by_key(pprim::par, device_keys.begin(), device_keys.end(), in.begin(),
                                              out.begin(), equal, watch.op()),
                out.end());
      EXPECT_TRUE(holds(out, reference::inclusive_scan(runs_of(keys), items, join{})));
      EXPECT_EQ(thrust::exclusive_scan_by_key(pprim::par, device_keys.begin(), device_keys.end(), in.begin(),
                                              out.begin(), init_stretch, equal, watch.op()),
                out.end());
      EXPECT_TRUE(holds(out, reference::exclusive_scan(runs_of(keys), items, init_stretch, join{})));
    }
  }
  expect_no_fallback();
}

TEST_P(scan_by_key, adds_in_the_type_that_thrust_does) {
  using words = std::vector<u32>;
  const device_array<u64> keys(std::vector<u64>{1, 1, 1, u64{1} << 40U | 1U});
  const device_array<u8> in(std::vector<u8>{200, 200, 200, 200});
  const device_array<u32> out(4);

  thrust::inclusive_scan_by_key(pprim::par, keys.begin(), keys.end(), in.begin(), out.begin());
  EXPECT_EQ(out.read(), (words{200, 144, 88, 200})) << "inclusive: the values'";
  thrust::exclusive_scan_by_key(pprim::par, keys.begin(), keys.end(), in.begin(), out.begin());
  EXPECT_EQ(out.read(), (words{0, 200, 144, 0})) << "exclusive without an init: the values'";
  thrust::exclusive_scan_by_key(pprim::par, keys.begin(), keys.end(), in.begin(), out.begin(), 1);
  EXPECT_EQ(out.read(), (words{1, 201, 401, 1})) << "exclusive: the init's";
}

struct row_of {
  __host__ __device__ u32 operator()(u32 position) const { return position / length; }
  u32 length;
};

TEST_P(scan_by_key, takes_computed_keys_and_values) {
  const std::size_t n = several_scan_tiles(sizeof(u32));
  const auto rows = thrust::make_transform_iterator(thrust::counting_iterator<u32>(0), row_of{777});
  const device_array<u32> out(n);
  thrust::exclusive_scan_by_key(pprim::par, rows, rows + static_cast<std::ptrdiff_t>(n),
                                thrust::make_constant_iterator(1U), out.begin());

  std::vector<u32> columns = positions<u32>(n);
  for (u32& column : columns) column %= 777;
  EXPECT_TRUE(holds(out, columns));
}

struct same_hundred {
  __host__ __device__ bool operator()(u32 earlier, u32 later) const { return earlier / 100 == later / 100; }
};

TEST_P(scan_by_key, reads_only_the_keys_at_the_edges_of_warps_twice) {
  for (const std::size_t n :
       {std::size_t{1}, std::size_t{1025}, std::size_t{2047}, several_scan_tiles(sizeof(u32))}) {
    const read_watch watch(n);
    const device_array<u32> data(std::vector<u32>(n, 1));
    thrust::exclusive_scan_by_key(pprim::par, watch.positions(),
                                  watch.positions() + static_cast<std::ptrdiff_t>(n), data.begin(),
                                  data.begin(), 0U, same_hundred{});
    std::vector<u32> expected = positions<u32>(n);
    for (u32& column : expected) column %= 100;
    EXPECT_TRUE(holds(data, expected));
    EXPECT_LE(watch.repeated_reads(), n / 128);
  }
}

TEST_P(scan_by_key, repeats_floats_bit_for_bit) {
  const std::size_t n = many_scan_tiles(sizeof(u32));
  const std::vector<u32> keys = keys_in_runs(n, 30'000, 9);
  const std::vector<float> items = random_below<float>(n, 1'000'000, 10);
  const auto sums = [&](misaligned_by key_offset, misaligned_by value_offset) {
    const device_array<u32> device_keys(keys, key_offset);
    const device_array<float> data(items, value_offset);
    thrust::inclusive_scan_by_key(pprim::par, device_keys.begin(), device_keys.end(), data.begin(),
                                  data.begin());
    return data.read();
  };
  const std::vector<float> first = sums({0}, {0});
  ASSERT_FALSE(same_bits(first, reference::inclusive_scan(runs_of(keys), items))) << "the order must matter";
  EXPECT_TRUE(same_bits(sums({0}, {0}), first));
  EXPECT_TRUE(same_bits(sums({1}, {2}), first));
}

}  // namespace
}  // namespace support
