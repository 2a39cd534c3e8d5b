// Selections and partitions: every overload, any share of kept items, and outputs over their inputs.
#include "items.hpp"
#include "sizes.hpp"

#include <support/card_test.hpp>
#include <support/reference.hpp>

#include <thrustx/pprim.cuh>

#include <thrust/copy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/partition.h>
#include <thrust/remove.h>

namespace support {
namespace {

PPRIM_CARD_SUITE(selection);

struct is_below {
  u32 bound;

  __host__ __device__ bool operator()(u32 item) const { return item < bound; }
};

/// The items that pass a test and those that fail it, each in their order.
template <class T>
struct parts {
  std::vector<T> passing;
  std::vector<T> failing;

  template <class Tested, class Test>
  parts(const std::vector<T>& items, const std::vector<Tested>& tested, Test test) {
    for (std::size_t i = 0; i < items.size(); ++i) (test(tested[i]) ? passing : failing).push_back(items[i]);
  }

  [[nodiscard]] std::vector<T> joined() const {
    std::vector<T> all = passing;
    all.insert(all.end(), failing.begin(), failing.end());
    return all;
  }
};

/// With a stencil or without. Outputs have exactly the size that they need.
template <class... Stencil>
void check_all_calls(const std::vector<u32>& items, const parts<u32>& expected, is_below test,
                     Stencil... stencil) {
  SCOPED_TRACE(testing::Message() << expected.passing.size() << " of " << items.size() << " pass");
  device_array<u32> in(items, {items.size() % 4});
  const auto policy = pprim::par_nosync;
  const auto check_copies = [&](auto call) {
    const device_array<u32> passing(expected.passing.size(), {1});
    const device_array<u32> failing(expected.failing.size());
    EXPECT_EQ(call(passing.begin(), failing.begin()), thrust::make_pair(passing.end(), failing.end()));
    EXPECT_TRUE(holds(passing, expected.passing));
    EXPECT_TRUE(holds(failing, expected.failing));
  };
  check_copies([&](u32* passing, u32* failing) {
    return thrust::make_pair(thrust::copy_if(policy, in.begin(), in.end(), stencil..., passing, test),
                             thrust::remove_copy_if(policy, in.begin(), in.end(), stencil..., failing, test));
  });
  check_copies([&](u32* passing, u32* failing) {
    return items.size() % 2 == 0
               ? thrust::partition_copy(policy, in.begin(), in.end(), stencil..., passing, failing, test)
               : thrust::stable_partition_copy(policy, in.begin(), in.end(), stencil..., passing, failing,
                                               test);
  });
  EXPECT_TRUE(holds(in, items));

  EXPECT_EQ(thrust::remove_if(policy, in.begin(), in.end(), stencil..., test),
            in.begin() + expected.failing.size());
  EXPECT_TRUE(holds(in, overwritten(items, expected.failing)));
  in.write(items);
  EXPECT_EQ(items.size() % 2 == 0 ? thrust::partition(policy, in.begin(), in.end(), stencil..., test)
                                  : thrust::stable_partition(policy, in.begin(), in.end(), stencil..., test),
            in.begin() + expected.passing.size());
  EXPECT_TRUE(holds(in, expected.joined()));
}

void check_items(std::size_t n, u32 bound) {
  const std::vector<u32> items = random_below<u32>(n, 1000, n);
  check_all_calls(items, {items, items, is_below{bound}}, is_below{bound});
}

void check_stencil(std::size_t n, u32 bound) {
  const std::vector<u32> items = random_bits<u32>(n, 1);
  const std::vector<u16> tested = random_below<u16>(n, 1000, n);
  const device_array<u16> stencil(tested, {1});
  check_all_calls(items, {items, tested, is_below{bound}}, is_below{bound}, stencil.begin());
}

TEST_P(selection, is_right_around_every_edge) {
  for (const std::size_t n : scan_edges(sizeof(u32))) {
    if (n <= several_scan_tiles(sizeof(u32)) / 4 || n % 2 == 1) check_items(n, 500);
  }
  expect_no_fallback();
}

TEST_P(selection, keeps_any_share) {
  for (const u32 bound : {0, 1, 990, 1000}) check_items(many_scan_tiles(sizeof(u32)) + bound % 4, bound);
}

TEST_P(selection, moves_any_number_of_rejected_items_back) {
  // A warp moves 512 at a time.
  const std::size_t n = 3000;
  for (const u32 rejected : {1, 511, 512, 513}) {
    std::vector<u32> items = positions<u32>(n);
    std::reverse(items.begin(), items.end());
    const is_below test{static_cast<u32>(n) - rejected};
    check_all_calls(items, {items, items, test}, test);
  }
}

TEST_P(selection, takes_a_stencil) {
  for (const std::size_t n : scan_sizes(sizeof(u32))) check_stencil(n, 300);
  check_stencil(many_scan_tiles(sizeof(u32)), 999);
  expect_no_fallback();
}

TEST_P(selection, removes_a_value) {
  const std::vector<u8> items = random_below<u8>(several_scan_tiles(sizeof(u32)), 3, 2);
  const parts<u8> expected(items, items, [](u8 item) { return item == 2; });
  const device_array<u8> in(items, {3});
  const device_array<float> out(expected.failing.size());
  EXPECT_EQ(thrust::remove_copy(pprim::par, in.begin(), in.end(), out.begin(), 2), out.end());
  EXPECT_TRUE(holds(out, {expected.failing.begin(), expected.failing.end()}));
  EXPECT_EQ(thrust::remove(pprim::par, in.begin(), in.end(), 2), in.begin() + out.size());
  EXPECT_TRUE(holds(in, overwritten(items, expected.failing)));
  expect_no_fallback();
}

/// Keeps every third position, and counts its calls for each.
struct watchful_test {
  u8* calls;

  __host__ __device__ bool operator()(u32 position) const {
    ++calls[position];
    return position % 3 == 0;
  }
};

TEST_P(selection, tests_each_item_once_and_nothing_else) {
  for (const std::size_t n : {std::size_t{45}, std::size_t{256} * 27, several_scan_tiles(sizeof(u32))}) {
    const device_array<u32> in(positions<u32>(n));
    const device_array<u8> calls(std::vector<u8>(n, 0));
    const thrust::discard_iterator<> nowhere;
    const auto kept = static_cast<std::ptrdiff_t>((n + 2) / 3);
    const thrust::counting_iterator<u32> first(0);
    const auto last = first + static_cast<std::ptrdiff_t>(n);
    EXPECT_EQ(thrust::copy_if(pprim::par, first, last, nowhere, watchful_test{calls.begin()}) - nowhere,
              kept);
    EXPECT_EQ(
        thrust::copy_if(pprim::par, first, last, in.begin(), nowhere, watchful_test{calls.begin()}) - nowhere,
        kept);
    EXPECT_TRUE(holds(calls, std::vector<u8>(n, 2)));
  }
}

struct has_odd_number {
  __host__ __device__ bool operator()(const thrust::tuple<checked_number, u8>& item) const {
    return thrust::get<0>(item).value() % 2 == 1;
  }
};

TEST_P(selection, partitions_zipped_objects_in_place) {
  for (const std::size_t n : {std::size_t{100}, several_scan_tiles(12)}) {
    const std::vector<u32> numbers = random_bits<u32>(n, 3);
    const std::vector<u8> tags = random_bits<u8>(n, 4);
    const auto is_odd = [](u32 number) { return number % 2 == 1; };
    const device_array<checked_number> first(checked_numbers(numbers));
    const device_array<u8> second(tags);
    thrust::stable_partition(pprim::par, thrust::make_zip_iterator(first.begin(), second.begin()),
                             thrust::make_zip_iterator(first.end(), second.end()), has_odd_number{});
    EXPECT_TRUE(holds(first, checked_numbers(parts(numbers, numbers, is_odd).joined())));
    EXPECT_TRUE(holds(second, parts(tags, numbers, is_odd).joined()));
  }
}

struct begins_odd {
  template <class Record>
  __host__ __device__ bool operator()(const Record& item) const {
    return item.words[0] % 2 == 1;
  }
};

template <class Record>
void check_records() {
  const std::vector<Record> items = random_bits<Record>(1001, 5);
  const parts<Record> expected(items, items, begins_odd{});
  const device_array<Record> data(items);
  EXPECT_EQ(thrust::remove_if(pprim::par, data.begin(), data.end(), begins_odd{}),
            data.begin() + expected.failing.size());
  std::vector<Record> kept = data.read();
  kept.resize(expected.failing.size());
  EXPECT_TRUE(same_bits(kept, expected.failing));
}

TEST_P(selection, takes_items_of_up_to_896_bytes_and_leaves_larger_ones_to_thrust) {
  check_records<record<u64, 112>>();
  expect_no_fallback();
  check_records<record<u64, 113>>();
  expect_fallback();
}

}  // namespace
}  // namespace support
