// Plain and transformed scans: every overload, the type that they add in, and their operands.
#include "items.hpp"
#include "sizes.hpp"

#include <support/card_test.hpp>
#include <support/reference.hpp>

#include <thrustx/pprim.cuh>

#include <thrust/device_vector.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/reverse_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/scan.h>
#include <thrust/transform_scan.h>

namespace support {
namespace {

using reference::scan_kind;

PPRIM_CARD_SUITE(scan);

template <class T, class Op>
void check_both_kinds(std::size_t n, Op op, misaligned_by in_offset = {}, misaligned_by out_offset = {}) {
  SCOPED_TRACE(testing::Message() << n << " items of " << sizeof(T) << " bytes, misaligned by "
                                  << in_offset.items << " and " << out_offset.items);
  const std::vector<T> items = random_bits<T>(n, n);
  const T init = random_bits<T>(1, 7)[0];
  const device_array<T> in(items, in_offset);
  const device_array<T> out(n, out_offset);

  EXPECT_EQ(thrust::inclusive_scan(pprim::par, in.begin(), in.end(), out.begin(), op), out.end());
  EXPECT_TRUE(holds(out, reference::inclusive_scan(whole(n), items, op)));
  EXPECT_TRUE(holds(in, items));

  EXPECT_EQ(thrust::exclusive_scan(pprim::par, in.begin(), in.end(), in.begin(), init, op), in.end());
  EXPECT_TRUE(holds(in, reference::exclusive_scan(whole(n), items, init, op))) << "in place";
}

TEST_P(scan, is_right_around_every_edge) {
  for (const std::size_t n : scan_edges(sizeof(u32))) check_both_kinds<u32>(n, thrust::plus<>{});
}

template <class T>
void check_sizes_and_alignments() {
  for (const std::size_t n : scan_sizes(sizeof(T))) check_both_kinds<T>(n, thrust::plus<>{});
  constexpr std::size_t last = (16 / sizeof(T)) - 1;
  for (const std::size_t n : {std::size_t{1}, last + 2, std::size_t{777}, several_scan_tiles(sizeof(T))}) {
    check_both_kinds<T>(n, thrust::plus<>{}, {1}, {1});
    check_both_kinds<T>(n, thrust::plus<>{}, {last}, {0});
    check_both_kinds<T>(n, thrust::plus<>{}, {0}, {last});
  }
  check_both_kinds<T>(many_scan_tiles(sizeof(T)), thrust::plus<>{}, {last}, {1});
}

TEST_P(scan, takes_1_byte_items) { check_sizes_and_alignments<u8>(); }
TEST_P(scan, takes_2_byte_items) { check_sizes_and_alignments<u16>(); }
TEST_P(scan, takes_4_byte_items) { check_sizes_and_alignments<u32>(); }
TEST_P(scan, takes_8_byte_items) { check_sizes_and_alignments<u64>(); }

TEST_P(scan, loads_by_tma_where_there_is_one) {
  check_both_kinds<u32>(several_scan_tiles(sizeof(u32)), thrust::plus<>{}, {1}, {0});
  expect_ran<scan_branch::load_by_tma>(GetParam() == "sm_90");
  expect_ran<scan_branch::load_by_threads>(GetParam() != "sm_90");
}

TEST_P(scan, takes_few_items_in_registers) {
  check_both_kinds<u32>(1000, thrust::plus<>{});
  expect_ran<scan_branch::short_scan>();
  expect_not_ran<scan_branch::short_scan_takes_over, scan_branch::load_by_tma,
                 scan_branch::load_by_threads>();
}

TEST_P(scan, takes_items_of_an_odd_size) {
  using item = record<u8, 3>;
  for (const std::size_t n : scan_sizes(sizeof(item))) check_both_kinds<item>(n, add_words{}, {n % 4}, {1});
}

TEST_P(scan, takes_items_of_hundreds_of_bytes) {
  using item = record<u64, 27>;
  for (const std::size_t n : scan_sizes(sizeof(item))) check_both_kinds<item>(n, add_words{}, {n % 2}, {1});
  check_both_kinds<item>(a_group_of_scan_tiles(sizeof(item)) + 1000, add_words{});
}

TEST_P(scan, moves_the_words_of_wide_items_side_by_side) {
  using item = record<u32, 16>;
  for (const std::size_t n : scan_sizes(sizeof(item))) check_both_kinds<item>(n, add_words{}, {n % 2}, {1});
  check_both_kinds<item>(4 * many_scan_tiles(sizeof(item)), add_words{});
  expect_ran<scan_branch::load_words, scan_branch::store_words>();
}

// With items this large a block is one warp, and joins one group in a round. Among a GPU's hundreds of
// blocks, those with small items take several rounds too.
TEST_P(scan, looks_back_in_several_rounds) {
  using item = record<u64, 112>;
  check_both_kinds<item>(a_group_of_scan_tiles(sizeof(item)) + 1, add_words{});
}

TEST_P(scan, assigns_only_to_objects) {
  for (const std::size_t n :
       {std::size_t{100}, std::size_t{2000}, several_scan_tiles(sizeof(checked_number))}) {
    const std::vector<checked_number> items = checked_numbers(random_bits<u32>(n, 1));
    const std::vector<checked_number> sums = reference::inclusive_scan(whole(n), items);
    const device_array<checked_number> data(items);
    thrust::inclusive_scan(pprim::par, data.begin(), data.end(), data.begin());
    EXPECT_TRUE(holds(data, sums));
    thrust::exclusive_scan(pprim::par, data.begin(), data.end(), data.begin());
    EXPECT_TRUE(holds(data, reference::exclusive_scan(whole(n), sums, checked_number())));
  }
}

TEST_P(scan, reads_each_item_of_an_iterator_once) {
  // Short tiles, whose blocks start in any order, and then a thread's items of every odd number.
  std::vector<std::size_t> sizes(24, sized(multiprocessors() * 1024 * 2, 100'000) - 5);
  for (std::size_t per_thread = 1; per_thread <= 31; per_thread += 2)
    sizes.push_back((multiprocessors() * 256 * per_thread) - 3);
  for (const std::size_t n : sizes) {
    const read_watch watch(n);
    const device_array<u32> out(n);
    const auto size = static_cast<std::ptrdiff_t>(n);
    thrust::inclusive_scan_by_key(pprim::par, out.begin(), out.begin() + size, watch.positions(),
                                  out.begin());
    EXPECT_TRUE(holds(out, reference::inclusive_scan(whole(n), positions<u32>(n))));
    EXPECT_EQ(watch.repeated_reads(), 0U) << n << " items";
  }
  expect_ran<scan_branch::short_scan, scan_branch::load_by_threads>();
}

/// It can be made from a number, but assigning one is ambiguous, as for the half types.
struct reading {
  float value;

  reading() = default;
  __host__ __device__ reading(u32 from)
      : value(static_cast<float>(from)) {}  // NOLINT(*-explicit-*): the case
  reading& operator=(float) = delete;
  reading& operator=(double) = delete;
};

TEST_P(scan, converts_to_an_output_that_cannot_be_assigned_the_sum) {
  const device_array<u32> in(std::vector<u32>{1, 2, 3});
  const device_array<reading> out(3);
  thrust::inclusive_scan(pprim::par, in.begin(), in.end(), thrust::device_pointer_cast(out.begin()));
  EXPECT_TRUE(holds(out, {1U, 3U, 6U}));
}

struct map_of_word {
  __host__ __device__ affine operator()(u32 word) const { return {word | 1U, word >> 3U}; }
};

TEST_P(scan, serves_the_overloads_without_an_operator) {
  for (const std::size_t n : {std::size_t{0}, std::size_t{50}, several_scan_tiles(sizeof(u32))}) {
    const std::vector<u32> items = random_bits<u32>(n, 1);
    const device_array<u32> in(items);
    const device_array<u32> out(n);
    const auto policy = pprim::par.on(test_stream().get());

    EXPECT_EQ(thrust::inclusive_scan(policy, in.begin(), in.end(), out.begin()), out.end());
    EXPECT_TRUE(holds(out, reference::inclusive_scan(whole(n), items)));
    EXPECT_EQ(thrust::exclusive_scan(policy, in.begin(), in.end(), out.begin()), out.end());
    EXPECT_TRUE(holds(out, reference::exclusive_scan(whole(n), items, 0U)));
    EXPECT_EQ(thrust::exclusive_scan(policy, in.begin(), in.end(), out.begin(), 42U), out.end());
    EXPECT_TRUE(holds(out, reference::exclusive_scan(whole(n), items, 42U)));
  }
  expect_no_fallback();
}

TEST_P(scan, serves_the_transformed_overloads) {
  for (const std::size_t n : {std::size_t{0}, std::size_t{50}, several_scan_tiles(sizeof(affine))}) {
    const std::vector<u32> words = random_bits<u32>(n, 2);
    std::vector<affine> maps(n);
    std::transform(words.begin(), words.end(), maps.begin(), map_of_word{});
    const affine init{3, 5};
    const device_array<u32> in(words);
    const device_array<affine> out(n);
    const auto policy = pprim::par.on(test_stream().get());

    EXPECT_EQ(
        thrust::transform_inclusive_scan(policy, in.begin(), in.end(), out.begin(), map_of_word{}, compose{}),
        out.end());
    EXPECT_TRUE(holds(out, reference::inclusive_scan(whole(n), maps, compose{})));
    EXPECT_EQ(thrust::transform_inclusive_scan(policy, in.begin(), in.end(), out.begin(), map_of_word{}, init,
                                               compose{}),
              out.end());
    EXPECT_TRUE(
        holds(out, reference::scan<affine>(whole(n), maps, maps, scan_kind::inclusive, init, compose{})));
    EXPECT_EQ(thrust::transform_exclusive_scan(policy, in.begin(), in.end(), out.begin(), map_of_word{}, init,
                                               compose{}),
              out.end());
    EXPECT_TRUE(holds(out, reference::exclusive_scan(whole(n), maps, init, compose{})));
  }
  expect_no_fallback();
}

TEST_P(scan, gives_the_operator_only_items_and_results_in_order) {
  for (const std::size_t n : scan_sizes(sizeof(stretch))) {
    SCOPED_TRACE(n);
    const std::vector<stretch> items = numbered_stretches(n);
    const device_array<stretch> in(items);
    const device_array<stretch> out(n);
    const operand_watch watch;

    thrust::inclusive_scan(pprim::par, in.begin(), in.end(), out.begin(), watch.op());
    EXPECT_TRUE(holds(out, reference::inclusive_scan(whole(n), items, join{})));
    EXPECT_EQ(thrust::inclusive_scan(pprim::par, in.begin(), in.end(), out.begin(), init_stretch, watch.op()),
              out.end());
    EXPECT_TRUE(holds(
        out, reference::scan<stretch>(whole(n), items, items, scan_kind::inclusive, init_stretch, join{})));
    thrust::exclusive_scan(pprim::par, in.begin(), in.end(), out.begin(), init_stretch, watch.op());
    EXPECT_TRUE(holds(out, reference::exclusive_scan(whole(n), items, init_stretch, join{})));
  }
  expect_no_fallback();
}

// The type of the sums shows in where they wrap: 200 + 200 is 144 in a byte.

using words = std::vector<u32>;

TEST_P(scan, adds_in_the_type_that_thrust_does) {
  const device_array<u8> in(std::vector<u8>{200, 200, 200});
  const device_array<u32> out(3);

  thrust::inclusive_scan(pprim::par, in.begin(), in.end(), out.begin());
  EXPECT_EQ(out.read(), (words{200, 144, 88})) << "inclusive: the input's";
  thrust::exclusive_scan(pprim::par, in.begin(), in.end(), out.begin());
  EXPECT_EQ(out.read(), (words{0, 200, 144})) << "exclusive without an init: the input's";
  thrust::exclusive_scan(pprim::par, in.begin(), in.end(), out.begin(), 1);
  EXPECT_EQ(out.read(), (words{1, 201, 401})) << "exclusive: the init's";
  thrust::exclusive_scan(pprim::par, in.begin(), in.end(), out.begin(), u8{1}, thrust::plus<>{});
  EXPECT_EQ(out.read(), (words{1, 201, 145})) << "exclusive: the init's, though the operator returns an int";
  thrust::inclusive_scan(pprim::par, in.begin(), in.end(), out.begin(), u8{1}, thrust::plus<>{});
  EXPECT_EQ(out.read(), (words{201, 401, 601})) << "inclusive with an init: the operator's result";
}

struct low_byte {
  __host__ __device__ u8 operator()(u32 word) const { return static_cast<u8>(word); }
};

TEST_P(scan, adds_transformed_items_in_the_type_that_thrust_does) {
  const device_array<u32> in(words{456, 456, 456});  // whose low byte is 200
  const device_array<u32> out(3);
  const thrust::plus<> plus;

  thrust::transform_inclusive_scan(pprim::par, in.begin(), in.end(), out.begin(), low_byte{}, plus);
  EXPECT_EQ(out.read(), (words{200, 144, 88})) << "inclusive: the transform's result";
  thrust::transform_inclusive_scan(pprim::par, in.begin(), in.end(), out.begin(), low_byte{}, u8{1}, plus);
  EXPECT_EQ(out.read(), (words{201, 401, 601})) << "inclusive with an init: the operator's result";
  thrust::transform_exclusive_scan(pprim::par, in.begin(), in.end(), out.begin(), low_byte{}, 1, plus);
  EXPECT_EQ(out.read(), (words{1, 201, 401})) << "exclusive: the init's";
}

TEST_P(scan, widens_items_to_the_init_across_tiles) {
  for (const std::size_t n : scan_sizes(sizeof(u64))) {
    const std::vector<u32> items = random_bits<u32>(n, 3);
    const device_array<u32> in(items, {1});
    const device_array<u64> out(n);
    thrust::exclusive_scan(pprim::par, in.begin(), in.end(), out.begin(), u64{1});
    EXPECT_TRUE(holds(out, reference::exclusive_scan(whole(n), items, u64{1})));
  }
}

TEST_P(scan, reads_an_init_that_refers_into_the_output_before_it_stores) {
  for (const std::size_t n : {std::size_t{3000}, several_scan_tiles(sizeof(u32))}) {
    for (const std::size_t place : {std::size_t{0}, n - 1}) {
      const std::vector<u32> items = random_bits<u32>(n, 8);
      const device_array<u32> data(items);
      thrust::inclusive_scan(pprim::par, data.begin(), data.end(), data.begin(),
                             *thrust::device_ptr<u32>(data.begin() + place), cuda::std::plus<u32>{});
      EXPECT_TRUE(holds(data, reference::scan<u32>(whole(n), items, items, scan_kind::inclusive, items[place],
                                                   std::plus<>{})));
    }
  }
}

TEST_P(scan, converts_to_an_output_of_the_same_size) {
  const std::size_t n = several_scan_tiles(sizeof(u32));
  const std::vector<u32> items = random_below<u32>(n, 100, 4);
  const device_array<u32> in(items);
  const device_array<float> out(n);
  thrust::inclusive_scan(pprim::par, in.begin(), in.end(), out.begin());
  EXPECT_TRUE(holds(out, reference::scan<u32>(whole(n), items, std::vector<float>(n), scan_kind::inclusive,
                                              std::nullopt, std::plus<>{})));
}

TEST_P(scan, takes_the_iterators_of_a_device_vector) {
  const std::size_t n = several_scan_tiles(sizeof(u32));
  const std::vector<u32> items = random_bits<u32>(n, 5);
  const thrust::device_vector<u32> in(items.begin(), items.end());
  const device_array<u32> out(n);
  const thrust::device_ptr<u32> first(out.begin());

  EXPECT_EQ(thrust::inclusive_scan(pprim::par, in.begin(), in.end(), first).get(), out.end());
  EXPECT_TRUE(holds(out, reference::inclusive_scan(whole(n), items)));
}

TEST_P(scan, takes_reverse_iterators_in_place) {
  for (const std::size_t n : scan_sizes(sizeof(affine))) {
    const std::vector<affine> maps = random_maps(n, 6);
    const device_array<affine> data(maps);
    const auto first = thrust::make_reverse_iterator(data.end());
    const auto last = thrust::make_reverse_iterator(data.begin());

    EXPECT_EQ(thrust::inclusive_scan(pprim::par, first, last, first, compose{}).base(), data.begin());
    EXPECT_TRUE(holds(data, reference::scan<affine>(whole(n), maps, maps, scan_kind::inclusive, std::nullopt,
                                                    compose{}, reference::direction::backward)));
  }
}

struct add_fields {
  using fields = thrust::tuple<u32, u64>;
  __host__ __device__ fields operator()(const fields& a, const fields& b) const {
    return {thrust::get<0>(a) + thrust::get<0>(b), thrust::get<1>(a) + thrust::get<1>(b)};
  }
};

TEST_P(scan, takes_zip_counting_and_discard_iterators) {
  const std::size_t n = several_scan_tiles(sizeof(add_fields::fields));
  const device_array<u32> ignored(random_bits<u32>(n, 7));
  const device_array<u64> out(n);
  const auto first = thrust::make_zip_iterator(ignored.begin(), thrust::counting_iterator<u64>(0));
  const auto result = thrust::make_zip_iterator(thrust::make_discard_iterator(), out.begin());

  const auto size = static_cast<std::ptrdiff_t>(n);
  EXPECT_EQ(thrust::inclusive_scan(pprim::par, first, first + size, result, add_fields{}) - result, size);
  EXPECT_TRUE(holds(out, reference::inclusive_scan(whole(n), positions<u64>(n))));
}

TEST_P(scan, takes_permutation_and_transform_output_iterators) {
  const std::size_t n = several_scan_tiles(sizeof(u32));
  const std::vector<u32> table = random_bits<u32>(100, 8);
  const std::vector<std::size_t> picks = random_below<std::size_t>(n, table.size(), 9);
  const device_array<u32> device_table(table);
  const device_array<std::size_t> device_picks(picks);
  const device_array<u8> out(n);

  thrust::inclusive_scan(pprim::par,
                         thrust::make_permutation_iterator(device_table.begin(), device_picks.begin()),
                         thrust::make_permutation_iterator(device_table.begin(), device_picks.end()),
                         thrust::make_transform_output_iterator(out.begin(), low_byte{}));
  EXPECT_TRUE(holds(out, reference::scan<u32>(whole(n), reference::gather(picks, table), std::vector<u8>(n),
                                              scan_kind::inclusive, std::nullopt, std::plus<>{})));
}

TEST_P(scan, takes_null_pointers_for_no_items) {
  u32* const none = nullptr;
  EXPECT_EQ(thrust::inclusive_scan(pprim::par, none, none, none), none);
  EXPECT_EQ(thrust::exclusive_scan(pprim::par, none, none, none), none);
}

// Floating point.

/// Of both signs and many magnitudes, so that any other order of additions rounds differently.
std::vector<float> rough_floats(std::size_t size) {
  random_words random(10);
  std::vector<float> items(size);
  for (float& item : items) {
    item = static_cast<float>(std::ldexp(random.fraction() - 0.5, static_cast<int>(random.below(12))));
  }
  return items;
}

TEST_P(scan, is_exact_on_floats_that_never_round) {
  const std::size_t n = many_scan_tiles(sizeof(float));
  std::vector<float> items = random_below<float>(n, 3, 11);
  for (float& item : items) item -= 1;
  const device_array<float> data(items);
  thrust::inclusive_scan(pprim::par, data.begin(), data.end(), data.begin());
  EXPECT_TRUE(holds(data, reference::inclusive_scan(whole(n), items)));
}

TEST_P(scan, keeps_a_negative_zero) {
  // One addition of a padding +0 would turn all later sums into +0.
  const std::vector<float> zeros(several_scan_tiles(sizeof(float)), -0.0F);
  const device_array<float> data(zeros);
  thrust::inclusive_scan(pprim::par, data.begin(), data.end(), data.begin());
  EXPECT_TRUE(holds(data, zeros));
}

TEST_P(scan, repeats_floats_bit_for_bit) {
  for (const std::size_t n :
       {std::size_t{900}, several_scan_tiles(sizeof(float)), many_scan_tiles(sizeof(float))}) {
    SCOPED_TRACE(n);
    const std::vector<float> items = rough_floats(n);
    const auto sums = [&](auto policy, misaligned_by in_offset, misaligned_by out_offset) {
      const device_array<float> in(items, in_offset);
      const device_array<float> out(n, out_offset);
      thrust::inclusive_scan(policy, in.begin(), in.end(), out.begin());
      return out.read();
    };
    const std::vector<float> first = sums(pprim::par, {0}, {0});
    ASSERT_FALSE(same_bits(first, reference::inclusive_scan(whole(n), items))) << "the order must matter";

    EXPECT_TRUE(same_bits(sums(pprim::par, {0}, {0}), first));
    EXPECT_TRUE(same_bits(sums(pprim::par.on(test_stream().get()), {1}, {3}), first));
    const device_array<std::byte> memory(pprim::scan_workspace_bytes<float>(n), {1});
    EXPECT_TRUE(
        same_bits(sums(pprim::par(pprim::workspace{memory.begin(), memory.size()}), {2}, {0}), first));
  }
}

}  // namespace
}  // namespace support
