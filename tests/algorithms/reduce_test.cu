// Reductions of one array: every overload, the type that they add in, and their operands.
#include "items.hpp"

#include <support/card_test.hpp>
#include <support/reference.hpp>

#include <thrustx/pprim.cuh>

#include <thrust/count.h>
#include <thrust/extrema.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/transform_reduce.h>

namespace support {
namespace {

PPRIM_CARD_SUITE(reduction);

namespace tuning = pprim::detail::reduce::tuning;

/// Every warp of the largest grid takes several batches of words, and the last a part of one.
std::size_t many_items() { return (multiprocessors() * tuning::blocks_per_multiprocessor * 9000) + 77; }

/// Around a lane's items, a row, a batch, a block, and two blocks.
std::vector<std::size_t> edges() {
  std::vector<std::size_t> sizes = {0, 1, many_items()};
  for (const std::size_t edge : {4, 128, 512, 2048, 4096, 8192})
    sizes.insert(sizes.end(), {edge - 1, edge, edge + 1});
  return sizes;
}

template <class T>
void check_sums() {
  for (const std::size_t n : edges()) {
    const std::vector<T> items = random_bits<T>(n, n);
    const device_array<T> in(items, {n % 3});
    EXPECT_EQ(thrust::reduce(pprim::par, in.begin(), in.end()), reference::reduce(whole(n), items, T{0})[0])
        << n;
    EXPECT_EQ(thrust::reduce(pprim::par_nosync, in.begin(), in.end(), T{9}),
              reference::reduce(whole(n), items, T{9})[0])
        << n;
  }
  expect_no_fallback();
}

TEST_P(reduction, sums_bytes) { check_sums<u8>(); }
TEST_P(reduction, sums_words) { check_sums<u32>(); }

TEST_P(reduction, gives_the_operator_only_items_and_results_in_order) {
  for (const std::size_t n : edges()) {
    const std::vector<stretch> items = numbered_stretches(n);
    const device_array<stretch> in(items);
    const operand_watch watch;
    const stretch total = thrust::reduce(pprim::par, in.begin(), in.end(), init_stretch, watch.op());
    EXPECT_TRUE(same_bits({total}, reference::reduce(whole(n), items, init_stretch, join{}))) << n;
  }
}

TEST_P(reduction, adds_in_the_type_of_the_operators_result) {
  const device_array<u8> in(std::vector<u8>{200, 200, 200});
  EXPECT_EQ(thrust::reduce(pprim::par, in.begin(), in.end()), 88);
  const device_array<float> halves(std::vector<float>{0.5F, 0.75F, 1.0F});
  EXPECT_EQ(thrust::reduce(pprim::par, halves.begin(), halves.end(), 1, thrust::plus<>{}), 3)
      << "rounded once, at the end";
  EXPECT_EQ(thrust::reduce(pprim::par, halves.begin(), halves.begin(), 0.1, thrust::plus<float>{}), 0.1)
      << "without items, nothing is added";
}

TEST_P(reduction, returns_a_large_struct) {
  using item = record<u64, 100>;
  for (const std::size_t n : {3, 1000}) {
    const std::vector<item> items = random_bits<item>(n, 1);
    const device_array<item> in(items);
    const item total = thrust::reduce(pprim::par, in.begin(), in.end(), items[1], add_words{});
    EXPECT_TRUE(same_bits({total}, reference::reduce(whole(n), items, items[1], add_words{})));
  }
  expect_no_fallback();
}

TEST_P(reduction, assigns_only_to_objects) {
  const std::size_t n = 20'000;
  const std::vector<checked_number> items = checked_numbers(random_bits<u32>(n, 2));
  const device_array<checked_number> in(items);
  const checked_number total = thrust::reduce(pprim::par, in.begin(), in.end());
  EXPECT_TRUE(same_bits({total}, reference::reduce(whole(n), items, checked_number())));
}

TEST_P(reduction, into_device_memory_can_be_captured) {
  const std::vector<u32> items = random_bits<u32>(many_items(), 3);
  const device_array<u32> in(items);
  const device_array<u32> out(2);
  auto policy = pprim::par_nosync.on(test_stream().get());
  // Thrust finds the overloads in this way, from CCCL 3.1 on.
  const graph both(test_stream(), [&] {
    reduce_into(policy, in.begin(), in.end(), out.begin());
    reduce_into(policy, in.begin(), in.begin(), out.begin() + 1, 7U);
  });
  both.replay(test_stream());
  test_stream().wait();
  EXPECT_TRUE(holds(out, {reference::reduce(whole(in.size()), items, 0U)[0], 7}));
}

TEST_P(reduction, repeats_floats_bit_for_bit) {
  const std::vector<float> items = random_below<float>(many_items(), 1'000'000, 4);
  const auto sum = [&](misaligned_by offset) {
    const device_array<float> in(items, offset);
    return thrust::reduce(pprim::par, in.begin(), in.end());
  };
  const float first = sum({0});
  ASSERT_NE(first, reference::reduce(whole(items.size()), items, 0.0F)[0]) << "the order must matter";
  for (const std::size_t offset : {0, 1, 2}) EXPECT_EQ(sum({offset}), first);

  const device_array<float> zeros(std::vector<float>(777, -0.0F));
  EXPECT_TRUE(std::signbit(thrust::reduce(pprim::par, zeros.begin(), zeros.end(), -0.0F))) << "no padding";
}

/// Takes the references of a zip, and counts its calls in the second field.
struct map_and_count {
  template <class References>
  __host__ __device__ affine operator()(References fields) const {
    ++thrust::get<1>(fields);
    return thrust::get<0>(fields);
  }
};

TEST_P(reduction, transforms_each_item_once) {
  for (const std::size_t n : {std::size_t{0}, std::size_t{300}, many_items()}) {
    const std::vector<affine> maps = random_maps(n, 5);
    const device_array<affine> in(maps);
    const device_array<u8> calls(std::vector<u8>(n, 0));
    const affine total = thrust::transform_reduce(
        pprim::par, thrust::make_zip_iterator(in.begin(), calls.begin()),
        thrust::make_zip_iterator(in.end(), calls.end()), map_and_count{}, affine{3, 4}, compose{});
    EXPECT_TRUE(same_bits({total}, reference::reduce(whole(n), maps, affine{3, 4}, compose{})));
    EXPECT_TRUE(holds(calls, std::vector<u8>(n, 1)));
  }
  expect_no_fallback();
}

TEST_P(reduction, takes_inner_products) {
  for (const std::size_t n : {std::size_t{0}, std::size_t{300}, many_items()}) {
    const std::vector<u32> left = random_bits<u32>(n, 6);
    const std::vector<u16> right = random_bits<u16>(n, 7);
    const device_array<u32> a(left);
    const device_array<u16> b(right);
    EXPECT_EQ(thrust::inner_product(pprim::par, a.begin(), a.end(), b.begin(), u64{5}),
              std::inner_product(left.begin(), left.end(), right.begin(), u64{5}, std::plus<>{},
                                 std::multiplies<u64>{}));
    EXPECT_EQ(
        thrust::inner_product(pprim::par, a.begin(), a.end(), b.begin(), 5U, cuda::std::bit_xor<>{},
                              thrust::minus<>{}),
        std::inner_product(left.begin(), left.end(), right.begin(), 5U, std::bit_xor<>{}, std::minus<>{}));
  }
  expect_no_fallback();
}

struct is_odd {
  __host__ __device__ u32 operator()(u32 item) const { return item % 2 * 256; }  // true, but not 1
};

TEST_P(reduction, counts) {
  for (const std::size_t n : edges()) {
    const std::vector<u32> items = random_below<u32>(n, 5, n);
    const device_array<u32> in(items, {n % 2});
    EXPECT_EQ(thrust::count(pprim::par, in.begin(), in.end(), 0U), std::count(items.begin(), items.end(), 0U))
        << n;
    EXPECT_EQ(thrust::count_if(pprim::par, in.begin(), in.end(), is_odd{}),
              std::count_if(items.begin(), items.end(), is_odd{}))
        << n;
  }
  expect_no_fallback();
}

template <class... Less>
void check_extrema(const std::vector<int>& items, Less... less) {
  SCOPED_TRACE(items.size());
  const device_array<int> in(items);
  const int* const least =
      in.begin() + (std::min_element(items.begin(), items.end(), less...) - items.begin());
  const int* const greatest =
      in.begin() + (std::max_element(items.begin(), items.end(), less...) - items.begin());
  EXPECT_EQ(thrust::min_element(pprim::par, in.begin(), in.end(), less...), least);
  EXPECT_EQ(thrust::max_element(pprim::par, in.begin(), in.end(), less...), greatest);
  const auto both = thrust::minmax_element(pprim::par, in.begin(), in.end(), less...);
  EXPECT_EQ(both.first, least);
  EXPECT_EQ(both.second, greatest);
}

TEST_P(reduction, finds_the_first_of_the_least_and_of_the_greatest) {
  for (const std::size_t n : edges()) {
    // About ten of each value, none of which is what padding would be.
    std::vector<int> items = random_below<int>(n, (n / 10) + 1, n);
    for (int& item : items) item += 5;
    check_extrema(items);
    check_extrema(std::vector<int>(n, -3));
  }
  check_extrema(positions<int>(many_items()), thrust::greater<>{});
  expect_no_fallback();
}

}  // namespace
}  // namespace support
