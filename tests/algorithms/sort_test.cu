// Sorts of whole arrays: every method, at every size and on every shape of keys.
#include "sizes.hpp"
#include "sort_checks.hpp"

#include <support/card_test.hpp>
#include <support/key_shapes.hpp>

#include <list>

namespace support {
namespace {

PPRIM_CARD_SUITE(sort);

template <class Key>
void check_edges() {
  for (const std::size_t n : sort_edges(sizeof(Key), sizeof(u32))) {
    check_pairs(shaped_keys<Key>(n % 3 == 0 ? key_shape::cell_numbers : key_shape::uniform, n, n),
                n % 2 == 1);
  }
}

TEST_P(sort, is_right_around_every_edge_with_32_bit_keys) { check_edges<u32>(); }
TEST_P(sort, is_right_around_every_edge_with_64_bit_keys) { check_edges<u64>(); }

/// The two key widths take opposite directions, so that each shape meets both.
template <class Shapes>
void check_shapes(const Shapes& shapes, sort_method method) {
  for (const key_shape shape : shapes) {
    SCOPED_TRACE(shape);
    const auto seed = static_cast<u64>(shape);
    const bool is_descending = seed % 2 == 1;
    check_pairs(shaped_keys<u32>(shape, sort_size(method, sizeof(u32), sizeof(u32)), seed), is_descending);
    check_pairs(shaped_keys<u64>(shape, sort_size(method, sizeof(u64), sizeof(u32)), seed), !is_descending);
  }
}

TEST_P(sort, takes_any_keys_in_the_rank_sort) {
  check_shapes(usual_shapes, sort_method::rank_sort);
  check_shapes(hurtful_shapes, sort_method::rank_sort);
  // Among so many schedules, some leave a block waiting for one that has not started.
  expect_ran<sort_branch::rank_sort, sort_branch::rank_sort_takes_over>();
}

TEST_P(sort, takes_one_block_while_others_hold_all_claims) {
  std::list<pprim::detail::sort::borrowed_claims> held;
  while (held.emplace_back().borrow()) {
  }
  check_pairs(random_bits<u32>(sort_size(sort_method::rank_sort, sizeof(u32), sizeof(u32)), 1), ascending);
  expect_not_ran<sort_branch::rank_sort>();
}

TEST_P(sort, takes_usual_keys_in_one_block) {
  check_shapes(usual_shapes, sort_method::single_block);
  expect_ran<sort_branch::single_block, sort_branch::rank_by_bins, sort_branch::rank_by_digits>();
  expect_not_ran<sort_branch::sample_sort, sort_branch::hybrid_radix_sort>();
}

TEST_P(sort, takes_usual_keys_in_the_sample_sort) {
  check_shapes(usual_shapes, sort_method::sample_sort);
  expect_ran<sort_branch::sample_sort>();
  expect_not_ran<sort_branch::single_block, sort_branch::hybrid_radix_sort>();
}

TEST_P(sort, takes_usual_keys_in_the_radix_sort) {
  check_shapes(usual_shapes, sort_method::radix_sort);
  expect_ran<sort_branch::onesweep_pass, sort_branch::local_sort, sort_branch::histogram_finds_sorted>();
  expect_not_ran<sort_branch::sample_sort>();
}

TEST_P(sort, takes_hurtful_keys_in_one_block) {
  check_shapes(hurtful_shapes, sort_method::single_block);
  expect_ran<sort_branch::block_finds_sorted>();
}

TEST_P(sort, takes_hurtful_keys_in_the_sample_sort) {
  check_shapes(hurtful_shapes, sort_method::sample_sort);
}

TEST_P(sort, takes_hurtful_keys_in_the_radix_sort) {
  check_shapes(hurtful_shapes, sort_method::radix_sort);
  expect_ran<sort_branch::recount>();
}

TEST_P(sort, tells_apart_keys_that_differ_only_in_their_lowest_bits) {
  std::vector<u64> keys = random_bits<u64>(1000, 1);
  for (std::size_t i = 0; i < keys.size(); i += 50) keys[i + 7] = keys[i] ^ (i % 3);
  check_pairs(keys, ascending);
  expect_ran<sort_branch::close_keys>();
}

/// Keys that crowd into one bin, and differ in their leading digits. Only the first `twins` agree in those,
/// and descend: they lie too close together for the sample of pairs to hold two of them.
std::vector<u64> crowded_keys(std::size_t twins) {
  std::vector<u64> keys = random_below<u64>(1000, u64{1} << 52U, 2);
  keys.back() = u64{1} << 63U;
  for (std::size_t i = 0; i < twins; ++i) keys[i] = (u64{12345} << 32U) + twins - i;
  return keys;
}

TEST_P(sort, swaps_the_neighbours_that_the_leading_digits_leave) {
  check_pairs(crowded_keys(3), ascending);
  expect_ran<sort_branch::transposition>();
  expect_not_ran<sort_branch::transposition_gives_up>();

  check_pairs(crowded_keys(40), ascending);
  expect_ran<sort_branch::transposition_gives_up>();
}

/// Sorts `keys`, but with those of `decoys` wherever the sort takes its sample.
void check_unlucky_sample(std::vector<u32> keys, const std::vector<u32>& decoys) {
  for (const std::size_t position : next_sample(keys.size())) keys[position] = decoys[position];
  forget_what_ran();
  check_pairs(keys, ascending);
}

TEST_P(sort, survives_a_sample_that_puts_all_keys_in_one_bucket) {
  const std::size_t n = sort_size(sort_method::sample_sort, sizeof(u32), sizeof(u32)) * 3 / 2;
  for (const key_shape shape : {key_shape::uniform, key_shape::cell_numbers}) {
    check_unlucky_sample(shaped_keys<u32>(shape, n, 1), std::vector<u32>(n, 0));
    expect_ran<sort_branch::sample_sort_overflow>();
  }
}

TEST_P(sort, survives_a_sample_that_hides_full_buckets) {
  const std::size_t n = sort_size(sort_method::radix_sort, sizeof(u32), sizeof(u32));
  const std::vector<u32> decoys = random_bits<u32>(n, 1);
  const auto in_buckets_of = [&](std::size_t bucket_size, u64 low_keys) {
    const std::size_t buckets = n / bucket_size;
    std::vector<u32> keys = random_below<u32>(n, low_keys, 2);
    for (std::size_t i = 0; i < n; ++i) keys[i] |= static_cast<u32>(i % buckets) << 24U;
    return keys;
  };

  check_unlucky_sample(in_buckets_of(12'000, 1U << 16U), decoys);
  expect_ran<sort_branch::bucket_overflow>();

  // With three digits left, a bucket is split first. Its parts fit, or else nearly all its keys are in one.
  check_unlucky_sample(in_buckets_of(12'000, 1U << 24U), decoys);
  // The TMA may not read the parts, which the block has just written.
  expect_ran<sort_branch::bucket_split, sort_branch::filled_by_threads>();
  expect_not_ran<sort_branch::part_overflow>();
  std::vector<u32> lopsided = in_buckets_of(12'000, 1U << 16U);
  for (std::size_t i = 0; i < n; i += 101) lopsided[i] |= decoys[i] >> 8U;
  check_unlucky_sample(lopsided, decoys);
  expect_ran<sort_branch::bucket_split, sort_branch::part_overflow>();

  for (const u64 low_keys : {1U << 16U, 1U << 8U, 1U}) {
    check_unlucky_sample(in_buckets_of(sized(n, n / 3), low_keys), decoys);
    expect_ran<sort_branch::big_overflow>();
  }
}

TEST_P(sort, sorts_distant_clusters_apart) {
  const std::size_t n = sort_size(sort_method::radix_sort, sizeof(u32), sizeof(u32));
  std::vector<u32> keys = random_below<u32>(n, 1U << 20U, 6);
  for (std::size_t i = 0; i < n; ++i) keys[i] |= static_cast<u32>(i % 3) << 30U;
  check_pairs(keys, ascending);
  expect_ran<sort_branch::gap_between_buckets>();
}

TEST_P(sort, sorts_crowded_keys_one_digit_at_a_time) {
  const std::size_t n = sort_size(sort_method::radix_sort, sizeof(u32), sizeof(u32));
  // Each key occurs 14 times or more, and there are too many with one leading digit to fit a block.
  std::vector<u32> keys = random_below<u32>(n, 1024, 7);
  const std::size_t leading_digits = std::max<std::size_t>(n / 16'000, 2);
  for (std::size_t i = 0; i < n; ++i) keys[i] |= static_cast<u32>(i % leading_digits) << 24U;
  check_pairs(keys, ascending);
  expect_ran<sort_branch::buckets_of_one_digit>();
}

TEST_P(sort, survives_a_sample_that_hides_the_bits_that_differ) {
  const std::size_t n = sort_size(sort_method::radix_sort, sizeof(u32), sizeof(u32));
  check_unlucky_sample(random_bits<u32>(n, 3), std::vector<u32>(n, 5));
  expect_ran<sort_branch::recount>();
}

TEST_P(sort, passes_only_over_bits_that_differ) {
  const std::size_t n = sort_size(sort_method::radix_sort, sizeof(u32), sizeof(u32));
  check_pairs(shaped_keys<u32>(key_shape::sorted, n, 4), ascending);
  expect_not_ran<sort_branch::onesweep_pass, sort_branch::local_sort>();

  // Only an odd number of passes leaves the pairs on the spare side, to be copied back.
  std::vector<u32> keys = random_below<u32>(n, 256, 5);
  for (u32& key : keys) key <<= 13U;
  check_pairs(keys, ascending);
  expect_ran<sort_branch::onesweep_pass, sort_branch::copy_home>();
  expect_not_ran<sort_branch::local_sort>();
}

TEST_P(sort, passes_over_no_bits_that_follow_the_one_above) {
  // All 64 bits differ, and eight passes would leave nothing for a local sort.
  const std::size_t n = sort_size(sort_method::radix_sort, sizeof(u64), sizeof(u32));
  const std::vector<u64> small = random_below<u64>(n, 1U << 16U, 9);
  for (const std::size_t mark_every : {std::size_t{20}, n}) {
    std::vector<u64> keys = small;
    for (std::size_t i = 0; i < n; i += mark_every) keys[i] = ~u64{0};
    forget_what_ran();
    check_pairs(keys, ascending);
    expect_ran<sort_branch::local_sort>();
  }

  std::vector<u64> around_half = random_below<u64>(n, 1U << 20U, 9);
  for (u64& key : around_half) key += (u64{1} << 63U) - (1U << 19U);
  forget_what_ran();
  check_pairs(around_half, descending);
  expect_ran<sort_branch::local_sort>();
}

TEST_P(sort, notices_the_few_keys_whose_bits_do_not_follow) {
  const std::size_t n = sort_size(sort_method::radix_sort, sizeof(u64), sizeof(u32));
  std::vector<u64> keys = random_below<u64>(n, 1U << 16U, 10);
  for (std::size_t i = 0; i < n; i += 20) keys[i] = ~u64{0};
  // The marks make these bits differ already, and a sample will hardly hold all four keys.
  for (const unsigned bit : {20U, 30U, 40U, 50U}) keys[bit + 1] = u64{1} << bit;
  check_pairs(keys, ascending);
  expect_ran<sort_branch::recount>();
}

TEST_P(sort, notices_one_pair_out_of_order_anywhere) {
  // The places are where a check for sorted input is cut into threads, warps and tiles.
  for (const sort_method method : sort_methods) {
    const std::size_t n = sort_size(method, sizeof(u32), sizeof(u32));
    for (const std::size_t place :
         {std::size_t{1}, std::size_t{32}, std::size_t{1024}, n / 8192 * 8192, n - 1}) {
      if (place == 0 || place >= n) continue;
      SCOPED_TRACE(place);
      std::vector<u32> keys = positions<u32>(n);
      std::swap(keys[place - 1], keys[place]);
      check_pairs(keys, ascending);
    }
  }
}

TEST_P(sort, leaves_a_sorted_array_after_one_read_in_the_sample_sort) {
  const std::size_t n = most_sampled_items() - 13;
  check_pairs(shaped_keys<u32>(key_shape::sorted, n, 8), ascending);
  expect_ran<sort_branch::sample_sort_finds_sorted>();
  expect_not_ran<sort_branch::rank_by_bins, sort_branch::rank_by_digits>();

  // Each block reads one part of the keys.
  const std::size_t part = (n + multiprocessors() - 1) / multiprocessors();
  for (const std::size_t place : {std::size_t{1}, part, n - 1}) {
    SCOPED_TRACE(place);
    std::vector<u32> keys = positions<u32>(n);
    std::swap(keys[place - 1], keys[place]);
    check_pairs(keys, ascending);
  }
}

TEST_P(sort, counts_in_wide_words_where_narrow_ones_would_overflow) {
  const std::size_t n = sort_size(sort_method::radix_sort, sizeof(u32), sizeof(u32));
  for (const std::size_t most_narrow : {n, n - 1}) {
    const lowered_huge_count huge(4 * most_narrow);  // two bits of a word are flags
    check_pairs(shaped_keys<u32>(key_shape::and_of_four, n, 11), ascending);
    expect_ran<sort_branch::wide_tile_status>(most_narrow < n);
  }
}

TEST_P(sort, takes_pointers_aligned_only_to_their_items) {
  for (const sort_method method : sort_methods) {
    check_pairs(random_bits<u32>(sort_size(method, sizeof(u32), sizeof(u32)), 1), ascending, {1}, {3});
    check_pairs(random_bits<u8>(sort_size(method, sizeof(u8), sizeof(u32)), 2), descending, {15}, {2});
  }
}

TEST_P(sort, takes_null_pointers_for_no_items) {
  u32* const none = nullptr;
  EXPECT_NO_THROW(thrust::sort(pprim::par, none, none));
  EXPECT_NO_THROW(thrust::sort_by_key(pprim::par, none, none, none));
}

}  // namespace
}  // namespace support
