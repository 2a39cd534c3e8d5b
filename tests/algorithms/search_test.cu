// Searches for many needles: any order and number of them, and any haystack.
#include "items.hpp"

#include <support/card_test.hpp>

#include <thrustx/pprim.cuh>

#include <thrust/binary_search.h>
#include <thrust/iterator/counting_iterator.h>

#include <algorithm>

namespace support {
namespace {

PPRIM_CARD_SUITE(searches);

using search_branch = pprim::detail::search::branch;

std::vector<u32> sorted(std::vector<u32> items) {
  std::sort(items.begin(), items.end());
  return items;
}

template <class Item, class... Less>
void check_searches(const std::vector<Item>& items, const std::vector<u32>& needles, Less... less) {
  SCOPED_TRACE(testing::Message() << needles.size() << " needles in " << items.size() << " items");
  std::vector<u32> lower;
  std::vector<u32> upper;
  std::vector<u32> present;
  for (const u32 needle : needles) {
    lower.push_back(
        static_cast<u32>(std::lower_bound(items.begin(), items.end(), needle, less...) - items.begin()));
    upper.push_back(
        static_cast<u32>(std::upper_bound(items.begin(), items.end(), needle, less...) - items.begin()));
    present.push_back(lower.back() != upper.back() ? 1 : 0);
  }
  const device_array<Item> in(items);
  const device_array<u32> wanted(needles);
  const device_array<u32> out(needles.size());
  EXPECT_EQ(thrust::lower_bound(pprim::par, in.begin(), in.end(), wanted.begin(), wanted.end(), out.begin(),
                                less...),
            out.end());
  EXPECT_TRUE(holds(out, lower));
  EXPECT_EQ(thrust::binary_search(pprim::par, in.begin(), in.end(), wanted.begin(), wanted.end(), out.begin(),
                                  less...),
            out.end());
  EXPECT_TRUE(holds(out, present));
  EXPECT_EQ(thrust::upper_bound(pprim::par, in.begin(), in.end(), wanted.begin(), wanted.end(),
                                wanted.begin(), less...),
            wanted.end());
  EXPECT_TRUE(holds(wanted, upper)) << "in place";
}

const std::size_t many_items = sized(140'000, 3'000'000);

TEST_P(searches, are_right_at_every_size) {
  for (const std::size_t items : {0, 1, 2, 100, 4096, 4097, 9216, 9217, 20'000}) {
    for (const std::size_t needles : {0, 1, 255, 1025, 7000}) {
      std::vector<u32> haystack = sorted(random_below<u32>(items, items + 1, items));
      for (u32& item : haystack) item += 2;  // so that some needles lie before it, as some lie after
      const std::vector<u32> wanted = random_below<u32>(needles, items + 5, needles);
      check_searches(haystack, items % 2 == 0 ? sorted(wanted) : wanted);
    }
  }
  expect_no_fallback();
}

TEST_P(searches, of_sorted_needles_stay_in_shared_memory) {
  const std::vector<u32> items = sorted(random_below<u32>(many_items, many_items, 1));
  std::vector<u32> needles = sorted(random_below<u32>(many_items / 4, many_items, 2));
  check_searches(items, needles);
  std::reverse(needles.begin(), needles.end());
  check_searches(items, needles);
  expect_ran<search_branch::window_of_span>();
  expect_not_ran<search_branch::samples_of_haystack, search_branch::beyond_window>();
}

TEST_P(searches, take_a_span_that_just_fits_the_window_or_just_does_not) {
  const std::vector<u32> items = positions<u32>(many_items);
  const auto capacity = static_cast<u32>(
      pprim::detail::search::tuning::shape_for(many_items, 2, sizeof(u32), pprim::detail::current_device())
          .capacity);
  for (u32 distance = capacity - 3; distance <= capacity; ++distance)
    check_searches(items, {10, 10 + distance});
  expect_ran<search_branch::window_of_span, search_branch::samples_of_span>();
}

TEST_P(searches, find_strays_among_sorted_needles) {
  std::vector<u32> needles = sorted(random_below<u32>(many_items, many_items, 3));
  random_words random(4);
  for (std::size_t i = 0; i < needles.size(); i += 1 + random.below(20))
    needles[i] = static_cast<u32>(random.below(many_items));
  check_searches(sorted(random_below<u32>(many_items, many_items, 5)), needles);
  expect_ran<search_branch::window_of_span, search_branch::samples_of_haystack,
             search_branch::beyond_window>();
}

TEST_P(searches, of_sparse_needles_sample_their_span) {
  check_searches(sorted(random_below<u32>(many_items, many_items, 9)),
                 sorted(random_below<u32>(many_items / 50, many_items, 10)));
  expect_ran<search_branch::samples_of_span>();
  expect_not_ran<search_branch::samples_of_haystack>();
}

TEST_P(searches, take_more_tiles_than_a_block_bounds_at_once) {
  const thrust::counting_iterator<u64> first(0);
  const std::size_t count = multiprocessors() * 8 * 33 * 256;  // eight blocks at most, and tiles of 256
  std::vector<u64> needles = positions<u64>(count);
  for (u64& needle : needles) needle *= 1'000'003;  // beyond 2^32
  const device_array<u64> data(needles);
  const device_array<u64> out(count);
  thrust::lower_bound(pprim::par, first, first + static_cast<std::ptrdiff_t>(needles.back()), data.begin(),
                      data.end(), out.begin());
  EXPECT_TRUE(holds(out, needles));
}

TEST_P(searches, take_long_runs_of_equal_items) {
  check_searches(sorted(random_below<u32>(many_items, 5, 6)),
                 sorted(random_below<u32>(many_items / 8, 7, 7)));
}

/// Descending, and only between an item and a needle.
struct by_first_word {
  using item = record<u32, 10>;

  __host__ __device__ bool operator()(const item& left, u32 right) const { return left.words[0] > right; }
  __host__ __device__ bool operator()(u32 left, const item& right) const { return left > right.words[0]; }
};

TEST_P(searches, take_large_items_and_a_comparator_of_two_types) {
  std::vector<by_first_word::item> items(3000);
  for (std::size_t i = 0; i < items.size(); ++i)
    items[i].words[0] = static_cast<u32>((items.size() - i) / 3 * 2);
  check_searches(items, random_below<u32>(5000, 2100, 8), by_first_word{});
}

TEST_P(searches, take_counting_needles_and_can_be_captured) {
  std::vector<u32> items(many_items, 3);  // enough for the largest window
  std::fill_n(items.begin(), 5, 2);
  std::fill_n(items.begin(), 2, 0);
  const device_array<u32> rows(items);
  const device_array<u64> starts(many_items);
  const thrust::counting_iterator<u32> first(0);
  const graph search(test_stream(), [&] {
    thrust::lower_bound(pprim::par_nosync.on(test_stream().get()), rows.begin(), rows.end(), first,
                        first + static_cast<std::ptrdiff_t>(many_items), starts.begin());
  });
  search.replay(test_stream());
  test_stream().wait();
  EXPECT_TRUE(holds(starts, overwritten(std::vector<u64>(many_items, many_items), {0, 2, 2, 5})));
}

}  // namespace
}  // namespace support
