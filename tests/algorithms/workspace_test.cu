// The caller's own memory: the size queries cover every call, and too small a workspace harms nothing.
#include "segmentations.hpp"
#include "sort_then_scan.hpp"

#include <support/card_test.hpp>

#include <thrust/iterator/discard_iterator.h>

#include <array>
#include <cstdlib>
#include <new>
#include <sstream>

namespace support {
namespace {

PPRIM_CARD_SUITE(workspace);

/// Exactly `bytes` of random bits, at an odd address, between guard bands.
class dirty_workspace {
 public:
  explicit dirty_workspace(std::size_t bytes) : memory_(random_bits<u8>(bytes, 1), {1}) {}
  [[nodiscard]] auto policy() const { return pprim::par(pprim::workspace{memory_.begin(), memory_.size()}); }

 private:
  device_array<u8> memory_;
};

std::size_t job_bytes(std::size_t items) {
  return std::max(pprim::sort_workspace_bytes<u32, u32>(items), pprim::scan_workspace_bytes<u32>(items));
}

TEST_P(workspace, of_the_queried_size_serves_a_call_and_nothing_else_is_taken) {
  const std::size_t pool_misses = pprim::default_pool().stats().misses;
  for (const sort_method method : sort_methods) {
    const sort_then_scan job(method);
    const dirty_workspace memory(job_bytes(job.size()));
    job.run(memory.policy().on(test_stream().get()));
    EXPECT_TRUE(job.is_done());
  }
  EXPECT_EQ(pprim::default_pool().stats().misses, pool_misses);
}

TEST_P(workspace, serves_fewer_items_too) {
  const std::size_t most = sort_size(sort_method::radix_sort, sizeof(u32), sizeof(u32));
  const dirty_workspace memory(job_bytes(most));
  for (std::size_t n = most * 3 / 4; n > 0; n /= 3) {
    const sort_then_scan job(n);
    job.run(memory.policy());
    EXPECT_TRUE(job.is_done()) << n << " items";
  }
}

TEST_P(workspace, queries_never_fall_as_sizes_grow) {
  const auto queries = [](std::size_t items, std::size_t segments) {
    return std::array{pprim::scan_workspace_bytes<u8>(items, segments),
                      pprim::scan_workspace_bytes<stretch>(items, segments),
                      pprim::select_workspace_bytes<stretch>(items),
                      pprim::sort_workspace_bytes<u8>(items, segments),
                      pprim::sort_workspace_bytes<u32, u32>(items, segments),
                      pprim::sort_workspace_bytes<u64, stretch>(items, segments),
                      pprim::sort_workspace_bytes<thrust::tuple<int, double>, u32>(items, segments),
                      pprim::sort_workspace_bytes<stretch, u32>(items, segments)};
  };
  for (std::size_t items = 0, next = 1; next < (std::size_t{1} << 34U);
       items = next, next += 1 + (next / 50)) {
    for (const std::size_t segments : {1, 1000}) {
      const auto bytes = queries(items, segments);
      for (std::size_t query = 0; query < bytes.size(); ++query) {
        ASSERT_LE(bytes[query], queries(next, segments)[query]) << "query " << query << " at " << items;
        ASSERT_LE(bytes[query], queries(items, segments + 1)[query]) << "query " << query << " at " << items;
      }
    }
  }
}

TEST_P(workspace, for_a_scan_serves_every_kind_of_scan) {
  const segmentation cut = lay_out("", lengths_between(0, 90, many_scan_tiles(sizeof(u32)) / 2), gaps::none);
  const std::size_t n = cut.array_size;
  const dirty_workspace memory(pprim::scan_workspace_bytes<u32>(n, cut.parts.size()));
  const std::vector<u32> items = random_below<u32>(n, 3, 2);
  const device_array<int> offsets(offsets_of<int>(cut));
  const auto layout = pprim::offsets(offsets.begin(), cut.parts.size(), n);
  const device_array<u32> in(items);
  const device_array<u32> out(n);

  thrust::inclusive_scan_by_key(memory.policy(), in.begin(), in.end(), in.begin(), out.begin());
  const segments runs = split_at(n, [&](std::size_t i) { return items[i - 1] != items[i]; });
  EXPECT_TRUE(holds(out, reference::inclusive_scan(runs, items)));

  const device_array<u32> totals(cut.parts.size());
  pprim::segmented_reduce(memory.policy(), layout, in.begin(), totals.begin());
  EXPECT_TRUE(holds(totals, reference::reduce(cut.parts, items, 0U)));

  EXPECT_EQ(thrust::reduce(memory.policy(), in.begin(), in.end()), reference::reduce(whole(n), items, 0U)[0]);

  const std::vector<u32> expected = reference::compact(n, items, items);
  const device_array<u32> kept(expected.size());
  const device_array<int> count(1);
  pprim::compact(memory.policy(), n, in.begin(), in.begin(), kept.begin(), count.begin());
  EXPECT_TRUE(holds(kept, expected));
}

struct is_odd {
  __host__ __device__ bool operator()(u32 item) const { return item % 2 == 1; }
};

TEST_P(workspace, for_a_selection_serves_partitions_and_runs) {
  for (const std::size_t n : {std::size_t{1}, std::size_t{3000}, many_scan_tiles(sizeof(u32))}) {
    const dirty_workspace memory(pprim::select_workspace_bytes<u32>(n));
    const device_array<u32> data(std::vector<u32>(n, 2));  // all are rejected, and wait in scratch
    EXPECT_EQ(thrust::stable_partition(memory.policy(), data.begin(), data.end(), is_odd{}), data.begin());
    EXPECT_EQ(thrust::reduce(pprim::par(pprim::workspace{}), data.begin(), data.begin() + 1), 2U)
        << "needs none";
    thrust::reduce_by_key(memory.policy(), data.begin(), data.end(), data.begin(),
                          thrust::make_discard_iterator(), data.begin());
    EXPECT_EQ(data.read()[0], 2 * n);
  }
}

TEST_P(workspace, for_a_sort_serves_segments_and_argsorts) {
  const segmentation cut = lay_out("", segment_sizes(), gaps::none);
  const std::size_t n = cut.array_size;
  const dirty_workspace memory(pprim::sort_workspace_bytes<u32, u32>(n, cut.parts.size()));
  const std::vector<u32> keys = shaped_keys<u32>(key_shape::nested_buckets, n, 3);
  const device_array<int> offsets(offsets_of<int>(cut));
  const device_array<u32> device_keys(keys);
  device_array<u32> order(n);

  pprim::argsort(memory.policy(), device_keys.begin(), device_keys.end(), order.begin());
  EXPECT_TRUE(reference::is_sorted_order(whole(n), keys, order.read(), false));
  order.write(positions<u32>(n));
  pprim::segmented_sort_by_key(memory.policy(), pprim::offsets(offsets.begin(), cut.parts.size(), n),
                               device_keys.begin(), order.begin());
  EXPECT_TRUE(reference::is_sorted_order(cut.parts, keys, order.read(), false));
}

TEST_P(workspace, for_a_sort_serves_class_values) {
  using value = record<u32, 75>;
  for (const std::size_t n : {std::size_t{100}, std::size_t{20'000}}) {
    const dirty_workspace memory(pprim::sort_workspace_bytes<u32, value>(n));
    const std::vector<u32> keys = random_bits<u32>(n, 4);
    const std::vector<value> values = random_bits<value>(n, 5);
    const device_array<u32> device_keys(keys);
    const device_array<value> device_values(values);
    thrust::sort_by_key(memory.policy(), device_keys.begin(), device_keys.end(), device_values.begin());
    EXPECT_TRUE(
        holds(device_values, reference::gather(reference::sorted_order(whole(n), keys, false), values)));
  }
}

/// The largest number in the message of the `std::bad_alloc` that `call` throws, or 0.
template <class Call>
std::size_t bytes_asked_for(Call call) {
  std::size_t largest = 0;
  try {
    call();
  } catch (const std::bad_alloc& error) {
    std::istringstream words(error.what());
    for (std::string word; words >> word;) {
      largest = std::max<std::size_t>(largest, std::strtoull(word.c_str(), nullptr, 10));
    }
  }
  return largest;
}

TEST_P(workspace, too_small_for_a_sort_names_a_size_that_serves) {
  const dirty_workspace tiny(16);
  for (const sort_method method : {sort_method::sample_sort, sort_method::radix_sort}) {
    const sort_then_scan job(method);
    const std::size_t needed = bytes_asked_for([&] { job.run(tiny.policy()); });
    ASSERT_GT(needed, 16U);
    EXPECT_LE(needed, job_bytes(job.size()));
    EXPECT_TRUE(job.is_untouched());

    const dirty_workspace enough(needed);
    job.run(enough.policy());
    EXPECT_TRUE(job.is_done());
  }
}

TEST_P(workspace, too_small_for_a_scan_changes_no_data) {
  const std::vector<u32> items = random_bits<u32>(several_scan_tiles(sizeof(u32)), 6);
  const device_array<u32> data(items);
  const auto scan_in = [&](pprim::workspace memory) {
    thrust::inclusive_scan(pprim::par(memory), data.begin(), data.end(), data.begin());
  };
  const std::size_t needed = bytes_asked_for([&] { scan_in({nullptr, 0}); });
  EXPECT_GT(needed, 0U);
  EXPECT_LE(needed, pprim::scan_workspace_bytes<u32>(items.size()));
  EXPECT_TRUE(holds(data, items));
}

}  // namespace
}  // namespace support
