// Sorts by keys of several fields, and by projections, against `std::stable_sort`.
#include "items.hpp"
#include "limited_allocator.hpp"
#include "random_fields.hpp"
#include "segmentations.hpp"
#include "sizes.hpp"
#include "sort_instances.hpp"

#include <support/card_test.hpp>

#include <thrustx/pprim.cuh>

#include <cuda_fp16.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/sort.h>

namespace support {
namespace {

PPRIM_CARD_SUITE(sort_fields);

/// Ranked by their fields, in one run and in several; packed, in one block and in several; and, if asked for,
/// by the radix sort.
std::vector<std::size_t> usual_sizes(bool with_radix_sort) {
  std::vector<std::size_t> sizes = {1,
                                    2,
                                    97,
                                    most_ranked_items() + 1,
                                    most_ranked_rows(8),
                                    most_ranked_rows(32),
                                    most_ranked_rows(32) + 1,
                                    sort_size(sort_method::sample_sort, sizeof(u64), sizeof(u32))};
  if (with_radix_sort) sizes.push_back(sort_size(sort_method::radix_sort, sizeof(u64), sizeof(u32)));
  return sizes;
}

/// Too many for the rank sort, and few enough to try often.
std::size_t packed_size() { return most_ranked_rows(32) + 70; }

/// Sorts the zipped columns with their positions.
template <class Policy, class... Fields>
void check_zip(const Policy& policy, const columns<Fields...>& keys, bool is_descending) {
  const std::size_t n = keys.size();
  SCOPED_TRACE(testing::Message() << n << " rows, " << (is_descending ? "descending" : "ascending"));
  const device_columns<Fields...> data(keys);
  const device_array<u32> values(positions<u32>(n));
  if (is_descending) {
    thrust::sort_by_key(policy, data.begin(), data.end(), values.begin(), thrust::greater<>{});
  } else {
    thrust::stable_sort_by_key(policy, data.begin(), data.end(), values.begin());
  }
  const std::vector<u32> order = keys.sorted_order(whole(n), is_descending);
  ASSERT_TRUE(holds(values, order));
  data.expect(keys, order);
}

template <class... Fields>
void check_random_zips(std::size_t tries, bool with_radix_sort) {
  u64 seed = 0;
  std::vector<std::size_t> sizes = usual_sizes(with_radix_sort);
  sizes.insert(sizes.end(), tries, packed_size());
  for (const std::size_t n : sizes) {
    SCOPED_TRACE(testing::Message() << "seed " << ++seed);
    check_zip(pprim::par, columns<Fields...>::random(n, seed), seed % 2 == 0);
  }
  expect_no_fallback();
}

TEST_P(sort_fields, takes_two_integers) {
  check_random_zips<int, int>(20, true);
  expect_ran<sort_branch::rows_ranked, sort_branch::runs_ranked, sort_branch::narrow_packed_key>();
  expect_not_ran<sort_branch::rows_gathered>();
}

TEST_P(sort_fields, takes_an_id_a_time_and_a_float) {
  check_random_zips<u32, std::int64_t, float>(40, true);
  expect_ran<sort_branch::narrow_packed_key, sort_branch::wide_packed_key, sort_branch::rows_gathered>();
}

TEST_P(sort_fields, takes_ten_fields_of_every_width) {
  check_random_zips<std::int8_t, u16, __half, int, double, i128, u64, float, u8, std::int16_t>(12, false);
  expect_ran<sort_branch::round_after_narrow, sort_branch::later_round>();
}

/// Three fields that use just so many bits, and tie often.
columns<u32, std::int64_t, float> fields_of_bits(int id_bits, int time_bits, std::size_t n) {
  auto keys = columns<u32, std::int64_t, float>::random(n, 1);
  auto& [ids, times, floats] = keys.fields;
  const auto spread = [&](std::size_t i, int bits) {
    const u64 all = ~u64{0} >> (64 - bits);
    return i % 3 == 0 ? all : i % 3 == 1 ? i % 2 : all - 1;
  };
  for (std::size_t i = 0; i < n; ++i) {
    ids[i] = static_cast<u32>(spread(i / 7, id_bits));
    times[i] = static_cast<std::int64_t>(spread(i * 5, time_bits)) - 1000;
    floats[i] = 2.5F;
  }
  return keys;
}

TEST_P(sort_fields, takes_the_wide_word_only_for_bits_that_exceed_the_narrow_one) {
  for (const int time_bits : {43, 44, 45}) {
    forget_what_ran();
    check_zip(pprim::par, fields_of_bits(20, time_bits, packed_size()), false);
    expect_ran<sort_branch::wide_packed_key>(20 + time_bits > 64);
    expect_not_ran<sort_branch::rows_gathered>();
  }
}

TEST_P(sort_fields, takes_floats_that_lead_and_are_spread_by_their_values) {
  check_random_zips<float, std::int64_t>(10, false);
  // The largest overflow when they are subtracted, and the smallest when the range is inverted.
  for (u64 seed = 0; seed < 12; ++seed) {
    auto keys = columns<float, std::int64_t>::random(packed_size(), seed);
    std::vector<float>& first = std::get<0>(keys.fields);
    first = random_below<float>(keys.size(), 2000, seed);
    for (float& key : first) key = (key - 1000) * std::array{0.001F, 3e35F, 1e-44F}[seed % 3];
    check_zip(pprim::par, keys, seed % 2 == 0);
  }
}

TEST_P(sort_fields, ties_the_zeros_and_keeps_their_bits) {
  for (const std::size_t n : {std::size_t{50}, packed_size()}) {
    auto keys = fields_of_bits(2, 2, n);
    for (std::size_t i = 0; i < n; ++i) std::get<2>(keys.fields)[i] = i % 5 == 0 ? -1.0F : 0.0F;
    check_zip(pprim::par, keys, true);
    std::get<2>(keys.fields)[n / 2 + 1] = -0.0F;
    check_zip(pprim::par, keys, false);
  }
}

TEST_P(sort_fields, keeps_the_greatest_keys_in_their_order) {
  auto keys = columns<int, int>::random(most_ranked_rows(8), 4);
  auto& [firsts, seconds] = keys.fields;
  for (std::size_t i = 0; i < keys.size(); i += 3) firsts[i] = seconds[i] = INT32_MAX;
  check_zip(pprim::par, keys, false);
}

TEST_P(sort_fields, replays_a_capture_on_keys_of_other_ranges) {
  const std::size_t n = sort_size(sort_method::sample_sort, sizeof(u64), sizeof(u32));
  device_columns<u32, std::int64_t, float> data(fields_of_bits(2, 2, n));
  device_array<u32> values(n);
  const graph captured(test_stream(), [&] {
    thrust::sort_by_key(pprim::par_nosync.on(test_stream().get()), data.begin(), data.end(), values.begin());
  });
  for (const int time_bits : {5, 60, 30}) {
    const auto keys = fields_of_bits(20, time_bits, n);
    data.write(keys);
    values.write(positions<u32>(n));
    captured.replay(test_stream());
    test_stream().wait();
    EXPECT_TRUE(holds(values, keys.sorted_order(whole(n), false)));
  }
}

TEST_P(sort_fields, succeeds_within_the_scratch_of_a_merge_sort) {
  for (const std::size_t n : {std::size_t{200}, std::size_t{20'011}, sized(40'000, 3'000'000)}) {
    limited_allocator memory{thrust_scratch_bytes(n, 2 * sizeof(int), sizeof(u32))};
    check_zip(pprim::par(memory), columns<int, int>::random(n, 3), true);
  }
  expect_ran<sort_branch::merge_pass>();
}

TEST_P(sort_fields, keeps_ties_in_their_order_when_it_merges_parts) {
  const std::size_t n = sized(20'011, 200'003);
  limited_allocator memory{thrust_scratch_bytes(n, 2 * sizeof(int), sizeof(u32))};
  memory.has_own_exception = true;
  check_zip(pprim::par(memory), columns<int, int>{{random_below<int>(n, 3, 1), random_below<int>(n, 5, 2)}},
            false);
  expect_ran<sort_branch::merge_pass>();
}

TEST_P(sort_fields, takes_a_second_round_only_for_bits_that_exceed_the_wide_word) {
  const std::size_t n = packed_size();
  for (const u64 leading_values : {1, 2}) {
    auto keys =
        columns<std::int8_t, u16, __half, int, double, i128, u64, float, u8, std::int16_t>::random(n, 1);
    std::apply([&](auto&... field) { (field.assign(n, {}), ...); }, keys.fields);
    std::get<std::vector<u16>>(keys.fields) = random_below<u16>(n, leading_values, 2);
    std::get<std::vector<i128>>(keys.fields) = random_bits<i128>(n, 3);
    check_zip(pprim::par, keys, false);
    expect_ran<sort_branch::round_after_narrow>(leading_values > 1);
  }
}

TEST_P(sort_fields, merges_a_medium_array_of_three_doubles) {
  for (const std::size_t each : {300, 1000, 6000}) {
    forget_what_ran();
    check_zip(pprim::par, columns<double, double, double>::random(each * multiprocessors(), each),
              each == 1000);
    expect_ran<sort_branch::multiway_merge>(each == 1000);
  }
}

TEST_P(sort_fields, fits_the_queried_workspace) {
  using key = thrust::tuple<u32, std::int64_t, float>;
  const std::vector<std::size_t> sizes = usual_sizes(false);
  const device_array<std::byte> memory(pprim::sort_workspace_bytes<key, u32>(sizes.back()));
  for (const std::size_t n : sizes)
    check_zip(pprim::par(pprim::workspace{memory.begin(), memory.size()}), fields_of_bits(30, 50, n), false);
  expect_not_ran<sort_branch::merge_pass>();
}

TEST_P(sort_fields, takes_an_array_of_nested_pairs_alone) {
  using key = thrust::pair<bool, thrust::tuple<std::int8_t, u16>>;
  for (const std::size_t n : usual_sizes(false)) {
    const std::vector<u32> bits = random_bits<u32>(n, n);
    std::vector<key> keys(n);
    for (std::size_t i = 0; i < n; ++i)
      keys[i] = {bits[i] % 2 == 0,
                 {static_cast<std::int8_t>(bits[i] >> 8U), static_cast<u16>(bits[i] >> 20U)}};
    const device_array<key> data(keys);
    thrust::sort(pprim::par, data.begin(), data.end(), thrust::less<key>{});
    std::sort(keys.begin(), keys.end());
    EXPECT_TRUE(data.read() == keys) << n;
  }
  expect_no_fallback();
}

TEST_P(sort_fields, sorts_segments_and_writes_their_order) {
  for (const u64 seed : {1, 2, 3}) {
    const segmentation cut =
        lay_out("a mix", {40, 0, 3, 700, 1, sized(9000, 60'000), 17}, gaps::between_segments);
    const auto keys = columns<int, u32>::random(cut.array_size, seed);
    const device_array<int> begins(begins_of<int>(cut));
    const device_array<int> ends(ends_of<int>(cut));
    const auto layout = pprim::ranges(begins.begin(), ends.begin(), cut.parts.size(), cut.array_size);
    const device_columns<int, u32> data(keys);
    const std::vector<u32> order = keys.sorted_order(cut.parts, true);

    const device_array<u32> indices(positions<u32>(cut.array_size));
    pprim::segmented_argsort(pprim::par, layout, data.begin(), indices.begin(), thrust::greater<>{});
    EXPECT_TRUE(holds(indices, order));
    const device_array<u32> values(positions<u32>(cut.array_size));
    pprim::segmented_sort_by_key(pprim::par, layout, data.begin(), values.begin(), thrust::greater<>{});
    EXPECT_TRUE(holds(values, order));
    data.expect(keys, order);
  }
}

// Projections.

struct hit {
  float score;
  int id;
  u32 tag;
};

struct best_first {
  __host__ __device__ auto operator()(const hit& own) const {
    return thrust::make_tuple(pprim::descending(own.score), own.id);
  }
};

TEST_P(sort_fields, takes_structs_in_mixed_directions_as_the_standard_library_does) {
  for (const std::size_t n : usual_sizes(false)) {
    random_words random(n);
    std::vector<hit> hits(n);
    for (u32 i = 0; i < n; ++i)
      hits[i] = {static_cast<float>(random.below(9)) - 4, static_cast<int>(random.below(40)) - 20, i};
    const device_array<hit> data(hits);
    thrust::sort(pprim::par, data.begin(), data.end(), pprim::by(best_first{}));
    std::stable_sort(hits.begin(), hits.end(), pprim::by(best_first{}));
    EXPECT_TRUE(holds(data, hits)) << n;
    EXPECT_TRUE(n < 97 || (hits.front().score == 4 && hits.front().id < 0));
  }
  expect_no_fallback();
}

/// Rows by three columns, of which the first descends.
struct through_columns {
  __host__ __device__ auto operator()(u32 row) const {
    return thrust::make_tuple(pprim::descending(first[row]), second[row], third[row]);
  }
  __host__ __device__ auto operator()(const checked_number& row) const { return (*this)(row.value()); }

  const u64* first;
  const double* second;
  const int* third;
};

TEST_P(sort_fields, takes_row_numbers_through_columns) {
  for (u64 seed = 0; seed < 12; ++seed) {
    const std::size_t n = seed == 0 ? 100 : packed_size();
    auto keys = columns<u64, double, int>::random(n, seed);
    const device_columns<u64, double, int> data(keys);
    for (u64& first : std::get<0>(keys.fields)) first = ~first;
    const std::vector<u32> order = keys.sorted_order(whole(n), false);
    const auto& [first, second, third] = data.arrays;
    const auto by_columns = pprim::by(through_columns{first.begin(), second.begin(), third.begin()});

    const device_array<u32> rows(positions<u32>(n));
    const device_array<u32> indices(n);
    pprim::argsort(pprim::par, rows.begin(), rows.end(), indices.begin(), by_columns);
    EXPECT_TRUE(holds(indices, order)) << seed;
    const device_array<std::byte> memory(pprim::sort_workspace_bytes<u32, void, decltype(by_columns)>(n));
    thrust::sort(pprim::par(pprim::workspace{memory.begin(), memory.size()}), rows.begin(), rows.end(),
                 by_columns);
    EXPECT_TRUE(holds(rows, order)) << seed;
    const device_array<checked_number> objects(checked_numbers(positions<u32>(n)));
    thrust::sort(pprim::par, objects.begin(), objects.end(), by_columns);
    EXPECT_TRUE(holds(objects, checked_numbers(order))) << seed;
  }
  expect_ran<sort_branch::narrow_packed_key, sort_branch::wide_packed_key, sort_branch::round_after_narrow>();
  expect_not_ran<sort_branch::merge_pass>();
}

struct first_word {
  __host__ __device__ u8 operator()(const record<u32, 25>& own) const {
    return static_cast<u8>(own.words[0]);
  }
};

TEST_P(sort_fields, takes_structs_too_large_for_a_block_within_the_scratch_of_a_merge_sort) {
  using item = record<u32, 25>;
  const std::size_t n = packed_size();
  std::vector<item> items = random_bits<item>(n, 5);
  const device_array<item> data(items);
  limited_allocator memory{thrust_scratch_bytes(n, sizeof(item), 0)};
  thrust::sort(pprim::par(memory), data.begin(), data.end(), pprim::by(first_word{}));
  std::stable_sort(items.begin(), items.end(), pprim::by(first_word{}));
  EXPECT_TRUE(holds(data, items));
  expect_ran<sort_branch::merge_pass>();
}

// What is no radix sort.

enum class suit : u8 { clubs, hearts, spades };
__host__ __device__ bool operator<(suit a, suit b) { return static_cast<u8>(b) < static_cast<u8>(a); }

struct derived_pair : thrust::pair<int, int> {};
struct to_suit {
  __host__ __device__ suit operator()(int number) const { return static_cast<suit>(number); }
};

static_assert(pprim::is_radix_sortable_v<thrust::tuple<int, thrust::pair<float, u8>>, thrust::greater<>>);
static_assert(pprim::is_radix_sortable_v<hit, decltype(pprim::by(best_first{}))>);
static_assert(!pprim::is_radix_sortable_v<int, decltype(pprim::by(to_suit{}))>);
static_assert(!pprim::is_radix_sortable_v<thrust::tuple<int, suit>>);
static_assert(!pprim::is_radix_sortable_v<thrust::tuple<int, int*>>);
static_assert(!pprim::is_radix_sortable_v<thrust::tuple<>>);
static_assert(!pprim::is_radix_sortable_v<derived_pair>);
static_assert(!pprim::is_radix_sortable_v<thrust::pair<int, int>, thrust::less<thrust::pair<u32, int>>>);

TEST_P(sort_fields, keeps_a_programs_own_order_of_an_enum) {
  const device_array<int> ranks(std::vector<int>{2, 1, 1, 1});
  const device_array<suit> suits(std::vector<suit>{suit::clubs, suit::hearts, suit::clubs, suit::spades});
  const auto cards = thrust::make_zip_iterator(ranks.begin(), suits.begin());
  thrust::sort(pprim::par, cards, cards + 4);
  EXPECT_TRUE(holds(suits, {suit::spades, suit::hearts, suit::clubs, suit::clubs}));
  expect_no_fallback();
}

}  // namespace
}  // namespace support
