// The calls on runs of equal keys: every overload, runs of every length, and outputs over their inputs.
#include "items.hpp"
#include "sizes.hpp"

#include <support/card_test.hpp>
#include <support/reference.hpp>

#include <thrustx/pprim.cuh>

#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/unique.h>

namespace support {
namespace {

PPRIM_CARD_SUITE(runs);

template <class Equal = std::equal_to<>>
segments runs_of(const std::vector<u32>& keys, Equal equal = {}) {
  return split_at(keys.size(), [&](std::size_t i) { return !equal(keys[i - 1], keys[i]); });
}

template <class T>
std::vector<T> heads_of(const segments& parts, const std::vector<T>& items) {
  std::vector<T> heads;
  for (const segment& part : parts) heads.push_back(items[part.begin]);
  return heads;
}

/// With a predicate or without. Outputs have exactly the size that they need.
template <class... Equal>
void check_all_calls(const std::vector<u32>& keys, Equal... equal) {
  const std::size_t n = keys.size();
  const segments parts = runs_of(keys, equal...);
  SCOPED_TRACE(testing::Message() << n << " items in " << parts.size() << " runs");
  const std::vector<u16> values = random_bits<u16>(n, n);
  const std::vector<u32> first_keys = heads_of(parts, keys);
  const std::vector<u16> first_values = heads_of(parts, values);
  const std::vector<u16> sums = reference::reduce(parts, values, u16{0});
  device_array<u32> in(keys, {n % 4});
  device_array<u16> in_values(values, {n % 7});
  const auto policy = pprim::par_nosync;

  const auto check_copies = [&](const std::vector<u16>& expected, auto call) {
    const device_array<u32> out(parts.size(), {1});
    const device_array<u16> out_values(parts.size());
    EXPECT_EQ(call(out.begin(), out_values.begin()), thrust::make_pair(out.end(), out_values.end()));
    EXPECT_TRUE(holds(out, first_keys));
    EXPECT_TRUE(holds(out_values, expected));

    EXPECT_EQ(call(in.begin(), in_values.begin()).first, in.begin() + parts.size());
    EXPECT_TRUE(holds(in, overwritten(keys, first_keys))) << "in place";
    EXPECT_TRUE(holds(in_values, overwritten(values, expected))) << "in place";
    in.write(keys);
    in_values.write(values);
  };
  check_copies(first_values, [&](u32* out, u16* out_values) {
    return out == in.begin()
               ? thrust::unique_by_key(policy, in.begin(), in.end(), in_values.begin(), equal...)
               : thrust::unique_by_key_copy(policy, in.begin(), in.end(), in_values.begin(), out, out_values,
                                            equal...);
  });
  check_copies(sums, [&](u32* out, u16* out_values) {
    return thrust::reduce_by_key(policy, in.begin(), in.end(), in_values.begin(), out, out_values, equal...);
  });

  EXPECT_EQ(thrust::unique_count(policy, in.begin(), in.end(), equal...),
            static_cast<std::ptrdiff_t>(parts.size()));
  const device_array<u32> out(parts.size());
  EXPECT_EQ(thrust::unique_copy(policy, in.begin(), in.end(), out.begin(), equal...), out.end());
  EXPECT_TRUE(holds(out, first_keys));
  EXPECT_EQ(thrust::unique(policy, in.begin(), in.end(), equal...), in.begin() + parts.size());
  EXPECT_TRUE(holds(in, overwritten(keys, first_keys)));
}

TEST_P(runs, are_right_at_every_size) {
  for (const std::size_t n : scan_sizes(sizeof(u32))) check_all_calls(keys_in_runs(n, 9, n));
  for (const std::size_t n : {31, 32, 255, 256, 257, 768, 769}) check_all_calls(keys_in_runs(n, 3, n));
  expect_no_fallback();
}

TEST_P(runs, may_have_any_length) {
  const std::size_t n = many_scan_tiles(sizeof(u32));
  for (const std::size_t longest : {1, 100, 20'000}) check_all_calls(keys_in_runs(n, longest, 1));
  check_all_calls(std::vector<u32>(n, 7));
}

TEST_P(runs, may_end_with_the_tiles) {
  constexpr std::size_t run = 32;  // every warp's part of a tile is a multiple of this long
  for (const std::size_t shift : {run - 1, run, run + 1}) {
    std::vector<u32> keys(several_scan_tiles(sizeof(u32)));
    for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = static_cast<u32>((i + shift) / run);
    check_all_calls(keys);
  }
}

/// Not symmetric, so it shows which key is passed first. A run's keys differ, so it shows which is kept.
struct not_falling {
  __host__ __device__ bool operator()(u32 earlier, u32 later) const { return earlier <= later; }
};

TEST_P(runs, take_a_predicate) {
  for (const std::size_t n : {std::size_t{50}, several_scan_tiles(sizeof(u32))})
    check_all_calls(keys_in_runs(n, 400, 2), not_falling{});
  expect_no_fallback();
}

TEST_P(runs, give_the_operator_only_items_and_results_in_order) {
  for (const std::size_t n : scan_sizes(sizeof(stretch))) {
    for (const std::size_t longest : {4, 5000}) {
      const std::vector<u32> keys = keys_in_runs(n, longest, 3);
      const segments parts = runs_of(keys);
      const device_array<u32> in(keys);
      const device_array<stretch> values(numbered_stretches(n));
      const device_array<stretch> out(parts.size());
      const operand_watch watch;
      thrust::reduce_by_key(pprim::par, in.begin(), in.end(), values.begin(), thrust::make_discard_iterator(),
                            out.begin(), thrust::equal_to<>{}, watch.op());
      std::vector<stretch> expected;
      for (const segment& part : parts) {
        expected.push_back({static_cast<u32>(part.begin + 1), static_cast<u32>(part.end),
                            static_cast<u32>(part.end - part.begin), stretch::genuine});
      }
      EXPECT_TRUE(holds(out, expected)) << n << " items in runs of up to " << longest;
    }
  }
}

TEST_P(runs, add_in_the_type_of_the_input) {
  const device_array<u32> keys(std::vector<u32>{1, 1, 2});
  const device_array<u32> out(2);
  thrust::reduce_by_key(pprim::par, keys.begin(), keys.end(), thrust::make_constant_iterator(u8{200}),
                        keys.begin(), out.begin());
  EXPECT_TRUE(holds(out, {144, 200}));
}

TEST_P(runs, take_zipped_keys_and_objects) {
  const std::size_t n = several_scan_tiles(20);
  const std::vector<u32> keys = keys_in_runs(n, 50, 4);
  const segments parts = runs_of(keys);
  const std::vector<checked_number> values = checked_numbers(random_bits<u32>(n, 5));
  const device_array<checked_number> first(checked_numbers(keys));
  const device_array<u8> second(std::vector<u8>(n, 1));
  const device_array<checked_number> data(values);
  const auto zipped = thrust::make_zip_iterator(first.begin(), second.begin());
  thrust::reduce_by_key(pprim::par, zipped, zipped + static_cast<std::ptrdiff_t>(n), data.begin(), zipped,
                        data.begin());
  EXPECT_TRUE(holds(first, checked_numbers(overwritten(keys, heads_of(parts, keys)))));
  EXPECT_TRUE(holds(data, overwritten(values, reference::reduce(parts, values, checked_number()))));
}

TEST_P(runs, take_wide_sums_that_reach_over_many_tiles) {
  using value = record<u32, 9>;
  const std::size_t n = (2 * a_group_of_scan_tiles(sizeof(value))) + 1000;
  std::vector<u32> keys = keys_in_runs(n, 2000, 6);
  std::fill(keys.begin() + 5000, keys.end() - 5000, 9);
  const std::vector<value> values = random_bits<value>(n, 7);
  const std::vector<value> expected = reference::reduce(runs_of(keys), values, value{}, add_words{});
  const device_array<u32> in(keys, {1});
  const device_array<value> in_values(values);
  const device_array<value> out(expected.size());
  const device_array<u8> memory(pprim::select_workspace_bytes<value>(n), {1});
  thrust::reduce_by_key(pprim::par(pprim::workspace{memory.begin(), memory.size()}), in.begin(), in.end(),
                        in_values.begin(), in.begin(), out.begin(), thrust::equal_to<>{}, add_words{});
  EXPECT_TRUE(holds(out, expected));
}

}  // namespace
}  // namespace support
