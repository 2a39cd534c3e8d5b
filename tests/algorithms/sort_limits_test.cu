// Sorts whose keys, not only whose sizes, lie exactly at a limit, and schedules that few calls meet.
#include "sizes.hpp"
#include "sort_checks.hpp"

#include <support/card_test.hpp>

#include <thrustx/detail/sort/sample/sample_sort.cuh>
#include <thrustx/detail/sort/segmented/tuning.cuh>

namespace support {
namespace {

PPRIM_CARD_SUITE(sort_limits);

TEST_P(sort_limits, the_check_for_sorted_input_reads_the_last_keys_whatever_the_remainder) {
  for (std::size_t n = most_sampled_items() - 3; n <= most_sampled_items(); ++n) {
    std::vector<u32> keys = positions<u32>(n);
    std::swap(keys[n - 2], keys[n - 1]);
    check_pairs(keys, ascending);
  }
  // What those calls have found is forgotten.
  expect_not_ran<sort_branch::sample_sort_finds_sorted>();
  check_pairs(positions<u32>(most_sampled_items()), ascending);
  expect_ran<sort_branch::sample_sort_finds_sorted>();
}

/// Keys of which the next sort's last bucket takes `excess` more than a block holds. They ascend, so that the
/// bucket begins at a known sample, but for some of the first, which fill it up.
std::vector<u32> keys_for_a_full_bucket(int excess) {
  namespace sort = pprim::detail::sort;
  using sample_sort = sort::sample_sort<sort::pair_types<sort::codec_of<u32>, u32>>;
  const auto n = static_cast<u32>(sort_size(sort_method::sample_sort, sizeof(u32), sizeof(u32)) * 2);
  const sort::partition_limits limits = sample_sort(pprim::detail::current_device(), n).limits();
  const std::vector<std::size_t> sample = next_sample(n);
  const std::size_t splitter = sample[sample.size() - (sample.size() >> limits.shape_of(n).bucket_bits)];

  std::vector<u32> keys = positions<u32>(n);
  int missing = limits.room.capacity + excess - static_cast<int>(n - splitter);
  for (u32 i = 0; missing > 0; ++i) {
    if (std::binary_search(sample.begin(), sample.end(), i)) continue;
    // A thread that looks at the bucket before all of it has arrived misses the one high bit.
    keys[i] = --missing == 100 ? 1U << 30U : 2 * n - i;
  }
  return keys;
}

TEST_P(sort_limits, a_bucket_of_the_sample_sort_overflows_at_one_item_too_many) {
  for (const int excess : {0, 1, 2, 33, 300}) {
    check_pairs(keys_for_a_full_bucket(excess), ascending);
    expect_ran<sort_branch::sample_sort_overflow>(excess > 0);
  }
}

TEST_P(sort_limits, equal_keys_share_the_buckets_of_the_sample_sort) {
  check_pairs(random_below<u32>(most_sampled_items(), 2, 1), ascending);
  expect_ran<sort_branch::sample_sort>();
  expect_not_ran<sort_branch::sample_sort_overflow>();
}

TEST_P(sort_limits, the_transposition_reaches_both_ends) {
  for (const std::size_t n : {1000, 1001}) {
    // The keys crowd into one bin. The two least and the two greatest differ only in their last digit.
    std::vector<u64> keys = random_below<u64>(n, u64{1} << 52U, 2);
    keys[0] = 1;
    keys[1] = 0;
    keys[2] = (u64{1} << 63U) + 1;
    keys[3] = u64{1} << 63U;
    check_pairs(keys, ascending);
  }
  expect_ran<sort_branch::transposition>();
  expect_not_ran<sort_branch::transposition_gives_up>();
}

TEST_P(sort_limits, a_block_of_the_rank_sort_may_start_while_another_takes_its_slice) {
  const std::vector<u32> keys = random_bits<u32>(most_ranked_items(), 3);
  std::vector<u32> expected = keys;
  std::sort(expected.begin(), expected.end());
  device_array<u32> data(keys.size());
  // About one simulated schedule in 200 starts a block just before the last claim.
  for (int attempt = 0; attempt < 500; ++attempt) {
    data.write(keys);
    thrust::sort(pprim::par, data.begin(), data.end());
    ASSERT_TRUE(holds(data, expected)) << "attempt " << attempt;
  }
  expect_ran<sort_branch::rank_sort_takes_over>();
}

/// One that the next sort of so many keys does not sample.
std::size_t unsampled_position(std::size_t n) {
  const std::vector<std::size_t> sample = next_sample(n);
  std::size_t position = n / 3;
  while (std::find(sample.begin(), sample.end(), position) != sample.end()) ++position;
  return position;
}

TEST_P(sort_limits, the_plan_keeps_strays_out_of_the_bucket_of_a_frequent_key) {
  constexpr u32 frequent = 0x5a5a5a5a;
  std::vector<u32> keys = random_bits<u32>(sort_size(sort_method::radix_sort, sizeof(u32), sizeof(u32)), 7);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (i % 24 != 0 || keys[i] >> 28U == frequent >> 28U) keys[i] = frequent;
  }
  keys[unsampled_position(keys.size())] = frequent ^ 0x00ffffffU;
  check_pairs(keys, ascending);
  // Its bucket would else need a second round of passes.
  expect_ran<sort_branch::histogram_finds_sorted>();
}

// So many that strays cost a pass for every digit of 32 bits.
std::size_t size_for_strays() {
  return std::max<std::size_t>(sort_size(sort_method::radix_sort, sizeof(u32), sizeof(u32)), 600'000);
}

TEST_P(sort_limits, the_plan_takes_one_rare_key_for_a_stray_unless_it_ends_a_tail) {
  for (const bool has_tail : {false, true}) {
    // Their highest digit tells all apart.
    const auto key_of = [](u32 kind) {
      return kind << 24U | (kind + 1) * 0x9e3779b9U >> 8U | kind % 2 << 31U;
    };
    std::vector<u32> keys = random_below<u32>(size_for_strays(), 16, 8);
    for (u32& key : keys) key = key_of(key);
    const std::vector<std::size_t> sample = next_sample(keys.size());
    keys[sample[0]] = key_of(16);
    for (int i = 1; has_tail && i < 6; ++i) keys[sample[i]] = key_of(17);
    forget_what_ran();
    check_pairs(keys, ascending);
    expect_ran<sort_branch::local_sort>(has_tail);
  }
}

TEST_P(sort_limits, the_plan_sees_a_near_key_on_either_side_of_a_frequent_one) {
  constexpr u32 frequent = 0x5a5a5a5a;
  for (const u32 near : {frequent - 1, frequent + 1}) {
    std::vector<u32> keys =
        random_below<u32>(sort_size(sort_method::radix_sort, sizeof(u32), sizeof(u32)), 4, 8);
    for (u32& key : keys) key = key == 0 ? ~frequent : key == 1 ? 0 : frequent;
    const std::vector<std::size_t> sample = next_sample(keys.size());
    for (int i = 0; i < 3; ++i) keys[sample[i]] = near;
    check_pairs(keys, ascending);
  }
  expect_not_ran<sort_branch::local_sort>();
}

TEST_P(sort_limits, a_pass_for_every_byte_covers_the_bits_that_the_sample_missed) {
  const std::size_t n = sort_size(sort_method::radix_sort, sizeof(u32), sizeof(u32));
  // Small numbers and a few greater ones, which take a digit more for each of these masks.
  for (const u32 high : {0x0000'0400U, 0x0010'0400U, 0x4010'0400U}) {
    std::vector<u32> keys = random_below<u32>(n, 2, high);
    for (std::size_t i = 0; i < n; ++i) keys[i] = 2 * keys[i] + (i % 50 == 0 ? high : 0);
    keys[unsampled_position(n)] ^= 0x8000'0001;
    forget_what_ran();
    check_pairs(keys, high % 3 == 0);
    expect_ran<sort_branch::recount>(high >> 24U == 0);
  }
}

TEST_P(sort_limits, the_plan_takes_all_digits_of_text) {
  const std::size_t n = sort_size(sort_method::radix_sort, sizeof(u64), sizeof(u32));
  const std::vector<u64> random = random_bits<u64>(n, 9);
  const auto check_masked = [&](u64 mask, bool is_text) {
    std::vector<u64> keys = random;
    for (u64& key : keys) key &= mask;
    forget_what_ran();
    check_pairs(keys, ascending);
    expect_ran<sort_branch::text_like_digits>(is_text);
    expect_ran<sort_branch::local_sort>(!is_text);
  };
  // The first three letters tell little apart.
  check_masked(0x0101'010f'0f0f'0f0f, true);
  check_masked(0x0101'017f'7f7f'7f7f, false);
}

TEST_P(sort_limits, digits_leap_over_bits_that_decide_nothing) {
  const std::size_t n = sort_size(sort_method::radix_sort, sizeof(u64), sizeof(u32));
  const std::vector<u64> random = random_bits<u64>(n, 10);
  // Letters; a flag above a number; single bits; and a gap that the last digit reaches into.
  const std::vector<std::pair<u64, unsigned>> masks_and_gaps = {
      {0x1f1f'1f1f'1f1f'1f1f, 54}, {0x8000'0000'000f'ffff, 57}, {0x1010'0404'0000'2221, 54}, {0x3bf, 6}};
  for (const auto& [mask, gap] : masks_and_gaps) {
    forget_what_ran();
    std::vector<u64> keys = random;
    for (u64& key : keys) key = (key & mask) | (0x6060'6060'6060'6000 & ~mask);
    check_pairs(keys, mask % 3 == 0);
    expect_ran<sort_branch::split_digit>();

    keys[unsampled_position(n)] ^= u64{1} << gap;
    check_pairs(keys, mask % 3 != 0);
    expect_ran<sort_branch::recount>();
  }
}

TEST_P(sort_limits, a_block_takes_few_digits_of_small_numbers_among_marks) {
  for (const u64 mark : {~u64{0}, ~u64{0} << 9U, u64{0xffff} << 20U}) {
    std::vector<u64> keys = random_below<u64>(1500, 300, mark);
    for (std::size_t i = 0; i < keys.size(); i += 7) keys[i] |= mark;
    check_pairs(keys, mark % 2 == 0);
  }
  expect_ran<sort_branch::rank_by_digits>();
  expect_not_ran<sort_branch::transposition>();
}

TEST_P(sort_limits, a_block_merges_crowded_keys_of_many_digits) {
  for (const std::size_t n : {450, 513, 1900}) {
    std::vector<u64> keys = random_bits<u64>(n, n);
    for (u64& key : keys) key >>= key % 64;
    forget_what_ran();
    check_pairs(keys, n % 2 == 1);
    expect_ran<sort_branch::rank_by_merging>();
  }
}

/// Both ends of the type's range, which tie with padding, and keys that differ only in their lowest word.
template <class Key>
std::vector<Key> crowded_keys(std::size_t n) {
  std::vector<Key> keys;
  for (const u32 kind : random_below<u32>(n, 6, n)) keys.push_back(static_cast<Key>(Key{0} + kind - 3));
  return keys;
}

TEST_P(sort_limits, a_block_compares_few_keys_with_each_other) {
  for (const std::size_t n : {2, 3, 4, 5, 16, 17, 18, 19, 20, 21, 127, 129, 190, 210, 491, 520}) {
    forget_what_ran();
    check_pairs(crowded_keys<u32>(n), n % 3 == 0);
    expect_ran<sort_branch::rank_by_comparing>(n < 500);
    check_pairs(crowded_keys<u8>(n), n % 3 == 1);
    check_pairs(crowded_keys<u64>(n), n % 3 == 2);
    check_pairs(crowded_keys<pprim::detail::sort::u128>(n), n % 2 == 0);
    // The NaNs that tie with padding, one for each direction.
    std::vector<float> floats;
    for (const u32 bits : crowded_keys<u32>(n)) floats.push_back(cuda::std::bit_cast<float>(bits >> n % 2));
    check_pairs(floats, n % 2 == 0);
  }
}

TEST_P(sort_limits, a_lone_block_takes_periodic_keys) {
  for (const std::size_t n : {1984, 2015}) {
    std::vector<u32> keys = random_below<u32>(n, 200, n);
    for (std::size_t i = 0; i < n; ++i) keys[i] = static_cast<u32>(i % 32) << 24U | (keys[i] == 0 ? i : 0);
    check_pairs(keys, ascending);
  }
  expect_ran<sort_branch::rows_swizzled>();
}

void check_rows(std::vector<u32> keys, std::size_t length) {
  const std::size_t rows = keys.size() / length;
  const device_array<u32> data(keys);
  const device_array<u32> values(keys.size());
  pprim::segmented_sort_by_key(pprim::par, pprim::rows(rows, length, length), data.begin(), values.begin());
  for (std::size_t row = 0; row < rows; ++row)
    std::sort(&keys[row * length], keys.data() + (row + 1) * length);
  EXPECT_TRUE(holds(data, keys));
}

TEST_P(sort_limits, a_block_of_the_radix_sort_takes_parts_of_several_segments) {
  const std::size_t length = segment_sizes().back();
  const std::size_t rows = sized(5, 300);
  check_rows(random_bits<u32>(rows * length, 5), length);
  expect_ran<sort_branch::onesweep_pass, sort_branch::local_sort>();

  // No sample is likely to hold the one key with a high bit.
  std::vector<u32> keys = random_below<u32>(rows * length, 256, 5);
  for (std::size_t row = 0; row < rows; ++row) keys[row * length + row] = 1U << 30U;
  check_rows(keys, length);
  expect_ran<sort_branch::recount>();
}

TEST_P(sort_limits, a_block_brings_a_long_segment_home_after_any_number_of_passes) {
  const std::size_t length = segment_sizes().back() / 2;
  const std::size_t rows = (gap_for_radix_sort() / length) + 1;
  for (const u64 bound : {1U << 8U, 1U << 16U, 1U << 24U})
    check_rows(random_below<u32>(rows * length, bound, 6), length);
  expect_ran<sort_branch::block_passes>();
}

TEST_P(sort_limits, an_overlap_in_a_long_list_is_forgotten_by_the_next_call) {
  const std::size_t segments = segment_count_edges().back();
  const std::vector<u32> keys = random_bits<u32>(2 * segments, 4);
  std::vector<int> bounds(segments + 1);
  for (std::size_t i = 0; i <= segments; ++i) bounds[i] = static_cast<int>(2 * i);
  std::vector<u32> expected = keys;
  for (const bool overlaps : {true, true, false}) {
    bounds[segments - 1] = static_cast<int>(2 * segments) - (overlaps ? 5 : 2);
    const device_array<int> offsets(bounds);
    const device_array<u32> data(keys);
    const device_array<u32> values(keys.size());
    pprim::segmented_sort_by_key(pprim::par, pprim::offsets(offsets.begin(), segments, keys.size()),
                                 data.begin(), values.begin());
    for (std::size_t i = 0; !overlaps && i < keys.size(); i += 2) std::sort(&expected[i], &expected[i] + 2);
    EXPECT_TRUE(holds(data, expected)) << overlaps;
  }
}

TEST_P(sort_limits, an_overlap_is_found_wherever_warps_and_blocks_meet) {
  constexpr std::size_t part = pprim::detail::sort::tuning::overlaps_checked_at_once;
  for (const std::size_t segments : {part + 2, segment_count_edges().back()}) {
    const std::vector<u32> keys = random_bits<u32>(2 * segments, 4);
    std::vector<int> bounds(segments + 1);
    for (std::size_t i = 0; i <= segments; ++i) bounds[i] = static_cast<int>(2 * i);
    const device_array<int> ends(bounds);
    const device_array<u32> values(keys.size());
    for (const std::size_t early : {std::size_t{31}, std::size_t{32}, std::size_t{248}, std::size_t{249},
                                    std::size_t{497}, part, part + 1}) {
      std::vector<int> starts = bounds;
      --starts[early];
      const device_array<int> begins(starts);
      const device_array<u32> data(keys);
      pprim::segmented_sort_by_key(pprim::par,
                                   pprim::ranges(begins.begin(), ends.begin() + 1, segments, keys.size()),
                                   data.begin(), values.begin());
      EXPECT_TRUE(holds(data, keys)) << early << " of " << segments;
    }
  }
}

TEST_P(sort_limits, any_two_ranges_that_share_one_item_leave_all_keys_as_they_are) {
  const std::vector<u32> keys = random_bits<u32>(80, 4);
  const device_array<int> ends(std::vector<int>{20, 40, 60, 80});
  for (const int early : {1, 2, 3}) {
    std::vector<int> starts = {0, 20, 40, 60};
    --starts[early];
    const device_array<int> begins(starts);
    const device_array<u32> data(keys);
    const device_array<u32> values(keys.size());
    pprim::segmented_sort_by_key(pprim::par, pprim::ranges(begins.begin(), ends.begin(), 4, keys.size()),
                                 data.begin(), values.begin());
    EXPECT_TRUE(holds(data, keys)) << early;
  }
}

}  // namespace
}  // namespace support
