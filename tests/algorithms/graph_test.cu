// Captured calls replay on new data, beside other graphs and plain calls.
#include "sort_then_scan.hpp"

#include <support/card_test.hpp>

namespace support {
namespace {

PPRIM_CARD_SUITE(capture);

/// The shapes take different branches on the device, which a graph must not have fixed.
void check_replays(const graph& captured, sort_then_scan& job, const stream& on) {
  for (const key_shape shape : {key_shape::sorted, key_shape::giant_bucket, key_shape::uniform}) {
    job.refill(shape, 1);
    captured.replay(on);
    on.wait();
    EXPECT_TRUE(job.is_done()) << job.size() << " keys, " << shape;
  }
}

// On the simulator each test starts with a reset card, so these are first calls.
TEST_P(capture, runs_nothing_and_replays_on_new_data) {
  for (const sort_method method : sort_methods) {
    sort_then_scan job(method);
    const graph captured(test_stream(), [&] { job.run(pprim::par_nosync.on(test_stream().get())); });
    test_stream().wait();
    EXPECT_TRUE(job.is_untouched());
    check_replays(captured, job, test_stream());
  }
}

TEST_P(capture, takes_a_workspace) {
  sort_then_scan job(sort_method::sample_sort);
  const device_array<std::byte> memory(std::max(pprim::sort_workspace_bytes<u32, u32>(job.size()),
                                                pprim::scan_workspace_bytes<u32>(job.size())),
                                       {1});
  const auto policy =
      pprim::par_nosync(pprim::workspace{memory.begin(), memory.size()}).on(test_stream().get());
  const graph captured(test_stream(), [&] { job.run(policy); });
  check_replays(captured, job, test_stream());
}

TEST_P(capture, replays_beside_another_graph_and_plain_calls) {
  // All three come from one warm stream, so a graph that kept that stream's scratch would collide.
  const auto policy = pprim::par_nosync.on(test_stream().get());
  sort_then_scan plain(sort_method::sample_sort);
  sort_then_scan first(sort_method::sample_sort);
  sort_then_scan second(sort_method::sample_sort);
  plain.run(policy);
  test_stream().wait();
  const graph first_graph(test_stream(), [&] { first.run(policy); });
  const graph second_graph(test_stream(), [&] { second.run(policy); });

  const stream first_stream;
  const stream second_stream;
  for (u64 round = 0; round < sized(2, 5); ++round) {
    plain.refill(key_shape::uniform, 3 * round);
    first.refill(key_shape::uniform, (3 * round) + 1);
    second.refill(key_shape::zipf, (3 * round) + 2);
    first_graph.replay(first_stream);
    plain.run(policy);
    second_graph.replay(second_stream);
    check(cudaDeviceSynchronize());
    EXPECT_TRUE(plain.is_done());
    EXPECT_TRUE(first.is_done());
    EXPECT_TRUE(second.is_done());
  }
}

TEST_P(capture, follows_a_length_that_changes_on_the_device) {
  const std::size_t size = sort_size(sort_method::radix_sort, sizeof(u32), sizeof(u32));
  const std::vector<u32> items = random_bits<u32>(size, 2);
  const device_array<u32> in(items);
  device_array<u16> flags(size);
  const device_array<u32> kept(size);
  const device_array<int> count(1);
  const graph captured(test_stream(), [&] {
    const auto policy = pprim::par_nosync.on(test_stream().get());
    pprim::compact(policy, size, in.begin(), flags.begin(), kept.begin(), count.begin());
    pprim::segmented_sort(policy, pprim::counted(count.begin(), size), kept.begin());
    pprim::segmented_inclusive_scan(policy, pprim::counted(count.begin(), size), kept.begin(), kept.begin());
  });

  for (const u64 per_thousand : {100, 0, 1000, 2}) {
    std::vector<u16> keep = random_below<u16>(size, 1000, per_thousand);
    for (u16& flag : keep) flag = flag < per_thousand ? 1 : 0;
    flags.write(keep);
    captured.replay(test_stream());
    test_stream().wait();

    std::vector<u32> expected = reference::compact(size, items, keep);
    std::sort(expected.begin(), expected.end());
    ASSERT_EQ(count.read()[0], static_cast<int>(expected.size()));
    std::vector<u32> sums = kept.read();
    sums.resize(expected.size());
    EXPECT_TRUE(same_bits(sums, reference::inclusive_scan(whole(expected.size()), expected)));
  }
}

}  // namespace
}  // namespace support
