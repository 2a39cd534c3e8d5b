// Sorts of whole arrays: every key type, kind of value, iterator and overload.
#include "sizes.hpp"
#include "sort_checks.hpp"

#include <support/card_test.hpp>
#include <support/key_shapes.hpp>

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <thrust/device_ptr.h>
#include <thrust/iterator/reverse_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <cuda/std/functional>

namespace support {
namespace {

__extension__ using i128 = __int128;
__extension__ using u128 = unsigned __int128;

PPRIM_CARD_SUITE(sort_types);

// Key types.

/// Random bits, among which the `special` keys and earlier keys recur.
template <class Key>
std::vector<Key> keys_with(const std::vector<Key>& special, std::size_t size) {
  std::vector<Key> keys = random_bits<Key>(size, size);
  random_words random(3);
  for (std::size_t i = 1; i < size; ++i) {
    const u64 choice = random.below(8);
    if (choice == 0) keys[i] = special[random.below(special.size())];
    if (choice == 1) keys[i] = keys[random.below(i)];
  }
  return keys;
}

template <class Key>
void check_key_type(const std::vector<Key>& special) {
  const auto keys = [&](sort_method method) {
    return keys_with(special, sort_size(method, sizeof(Key), sizeof(u32)));
  };
  check_pairs(keys(sort_method::one_block), ascending);
  check_pairs(keys(sort_method::one_block), descending);
  check_pairs(keys(sort_method::one_launch), std::is_integral_v<Key> ? descending : ascending);
  check_pairs(keys(sort_method::passes), std::is_integral_v<Key> ? ascending : descending);
  expect_not_ran({"cuda_cub"});
}

template <class Key>
void check_integer_type() {
  const auto top_bit = static_cast<Key>(u128{1} << ((8 * sizeof(Key)) - 1));
  check_key_type<Key>({0, 1, static_cast<Key>(-1), top_bit, static_cast<Key>(~top_bit)});
}

TEST_P(sort_types, takes_signed_8_bit_keys) { check_integer_type<std::int8_t>(); }
TEST_P(sort_types, takes_signed_16_bit_keys) { check_integer_type<std::int16_t>(); }
TEST_P(sort_types, takes_unsigned_16_bit_keys) { check_integer_type<u16>(); }
TEST_P(sort_types, takes_signed_32_bit_keys) { check_integer_type<std::int32_t>(); }
TEST_P(sort_types, takes_signed_64_bit_keys) { check_integer_type<std::int64_t>(); }
TEST_P(sort_types, takes_signed_128_bit_keys) { check_integer_type<i128>(); }

TEST_P(sort_types, takes_128_bit_keys_that_differ_in_one_half) {
  for (const sort_method method : sort_methods) {
    const std::vector<u64> halves =
        shaped_keys<u64>(key_shape::giant_bucket, sort_size(method, sizeof(u128), sizeof(u32)), 4);
    std::vector<u128> keys(halves.size());
    for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = u128{halves[i]} << (i % 2 == 0 ? 0U : 64U);
    check_pairs(keys, ascending);
  }
}

TEST_P(sort_types, takes_bool_keys) {
  for (const sort_method method : sort_methods) {
    const std::vector<u8> keys = random_below<u8>(sort_size(method, sizeof(bool), sizeof(u32)), 2, 5);
    check_pairs<u8, bool>(keys, method == sort_method::one_launch);
  }
}

/// Of both signs: zero, the least denormal, the greatest number, infinity, and the first and last NaN.
template <class Float, class Word>
std::vector<Float> special_floats(Word infinity) {
  constexpr auto sign = static_cast<Word>(Word{1} << ((8 * sizeof(Word)) - 1));
  std::vector<Float> floats;
  for (const u64 magnitude :
       {u64{0}, u64{1}, u64{infinity} - 1, u64{infinity}, u64{infinity} + 1, u64{sign} - 1}) {
    for (const auto bits : {static_cast<Word>(magnitude), static_cast<Word>(magnitude | sign)}) {
      std::memcpy(static_cast<void*>(&floats.emplace_back()), &bits, sizeof bits);
    }
  }
  return floats;
}

constexpr u32 float_infinity = 0x7F80'0000;

TEST_P(sort_types, takes_float_keys) { check_key_type(special_floats<float>(float_infinity)); }
TEST_P(sort_types, takes_double_keys) { check_key_type(special_floats<double>(u64{0x7FF} << 52U)); }
TEST_P(sort_types, takes_half_keys) { check_key_type(special_floats<__half>(u16{0x7C00})); }
TEST_P(sort_types, takes_bfloat16_keys) { check_key_type(special_floats<__nv_bfloat16>(u16{0x7F80})); }

TEST_P(sort_types, ties_the_zeros_and_puts_nans_at_the_ends) {
  constexpr u32 minus = 0x8000'0000;
  constexpr u32 one = 0x3F80'0000;
  constexpr u32 nan = 0x7FC0'0000;
  const std::vector<u32> bits = {
      0, nan + 1, minus, minus | nan, one, 0, nan, minus | (nan + 1), minus | float_infinity};
  device_array<u32> data(bits);
  auto* const first = reinterpret_cast<float*>(data.begin());

  thrust::sort(pprim::par, first, first + bits.size());
  EXPECT_TRUE(
      holds(data, {minus | (nan + 1), minus | nan, minus | float_infinity, 0, minus, 0, one, nan, nan + 1}));
  data.write(bits);
  thrust::sort(pprim::par, first, first + bits.size(), thrust::greater<float>{});
  EXPECT_TRUE(
      holds(data, {nan + 1, nan, one, 0, minus, 0, minus | float_infinity, minus | nan, minus | (nan + 1)}));
}

TEST_P(sort_types, leaves_a_mix_of_zeros_as_it_is) {
  for (const sort_method method : sort_methods) {
    std::vector<float> keys = random_below<float>(sort_size(method, sizeof(float), sizeof(u32)), 2, 6);
    for (float& key : keys) key = key == 0 ? 0.0F : -0.0F;
    check_pairs(keys, ascending);
    keys.back() = 1;  // so that it is not sorted already
    check_pairs(keys, descending);
  }
}

// Keys alone.

template <class Key>
void check_keys_alone(const std::vector<Key>& keys, bool is_descending, misaligned_by offset = {}) {
  SCOPED_TRACE(testing::Message() << keys.size() << " keys alone of " << sizeof(Key) << " bytes");
  const device_array<Key> data(keys, offset);
  if (is_descending) {
    thrust::sort(pprim::par, data.begin(), data.end(), thrust::greater<>{});
  } else {
    thrust::sort(pprim::par, data.begin(), data.end());
  }
  EXPECT_TRUE(
      holds(data, reference::gather(reference::sorted_order(whole(keys.size()), keys, is_descending), keys)));
}

TEST_P(sort_types, takes_keys_alone) {
  for (const sort_method method : sort_methods) {
    check_keys_alone(random_bits<u8>(sort_size(method, sizeof(u8), 0), 7), ascending, {3});
    check_keys_alone(shaped_keys<u32>(key_shape::zipf, sort_size(method, sizeof(u32), 0), 8), descending,
                     {1});
  }
  expect_not_ran({"cuda_cub"});
}

TEST_P(sort_types, is_stable_on_float_keys_alone) {
  // The two zeros are the only keys alone whose order shows.
  for (const sort_method method : sort_methods) {
    check_keys_alone(keys_with(special_floats<float>(float_infinity), sort_size(method, sizeof(float), 0)),
                     ascending);
  }
}

// Values.

template <class Value>
void check_values(std::initializer_list<sort_method> methods) {
  for (const sort_method method : methods) {
    const std::size_t n = sort_size(method, sizeof(u32), sizeof(Value));
    SCOPED_TRACE(testing::Message() << n << " values of " << sizeof(Value) << " bytes");
    const std::vector<u32> keys = shaped_keys<u32>(key_shape::cell_numbers, n, 10);
    const std::vector<Value> values = random_bits<Value>(n, 11);
    const device_array<u32> device_keys(keys);
    const device_array<Value> device_values(values, {1});
    thrust::sort_by_key(pprim::par, device_keys.begin(), device_keys.end(), device_values.begin());

    const std::vector<std::size_t> order = reference::sorted_order(whole(n), keys, ascending);
    EXPECT_TRUE(holds(device_keys, reference::gather(order, keys)));
    EXPECT_TRUE(holds(device_values, reference::gather(order, values)));
  }
  expect_not_ran({"cuda_cub"});
}

TEST_P(sort_types, takes_1_byte_values) { check_values<u8>(sort_methods); }
TEST_P(sort_types, takes_8_byte_values) { check_values<double>(sort_methods); }
TEST_P(sort_types, takes_values_less_aligned_than_a_word_of_their_size) {
  check_values<record<u8, 4>>(sort_methods);
}
TEST_P(sort_types, takes_values_of_hundreds_of_bytes) {
  check_values<record<u32, 75>>({sort_method::one_block, sort_method::one_launch});
}

// Iterators and overloads.

TEST_P(sort_types, takes_reverse_keys_and_zipped_values) {
  for (const sort_method method : sort_methods) {
    const std::size_t n = sort_size(method, sizeof(u32), sizeof(u32));
    const std::vector<u32> keys = shaped_keys<u32>(key_shape::cell_numbers, n, 12);
    const std::vector<u16> tags = random_bits<u16>(n, 13);
    const device_array<u32> backward_keys(std::vector<u32>(keys.rbegin(), keys.rend()));
    const device_array<u32> device_positions(positions<u32>(n));
    const device_array<u16> device_tags(tags);
    sort_pairs(thrust::make_reverse_iterator(backward_keys.end()),
               thrust::make_reverse_iterator(backward_keys.begin()),
               thrust::make_zip_iterator(device_positions.begin(), device_tags.begin()), descending);

    const std::vector<u32> order = device_positions.read();
    ASSERT_TRUE(reference::is_sorted_order(whole(n), keys, order, descending));
    EXPECT_TRUE(holds(device_tags, reference::gather(order, tags)));
    EXPECT_TRUE(
        holds(backward_keys, reference::gather(std::vector<u32>(order.rbegin(), order.rend()), keys)));
  }
  expect_not_ran({"cuda_cub"});
}

/// Calls all four sorts with the order, if one is given, through the iterators of a `device_vector`.
template <class... Order>
void check_overloads(bool is_descending, Order... order) {
  const std::vector<u32> keys = random_below<u32>(100, 20, 14);
  const std::vector<std::size_t> expected = reference::sorted_order(whole(keys.size()), keys, is_descending);
  const auto check_call = [&](bool has_values, auto call) {
    const device_array<u32> data(keys);
    const device_array<u32> values(positions<u32>(keys.size()));
    call(thrust::device_ptr<u32>(data.begin()), thrust::device_ptr<u32>(data.end()),
         thrust::device_ptr<u32>(values.begin()));
    EXPECT_TRUE(holds(data, reference::gather(expected, keys)));
    if (has_values) {
      EXPECT_TRUE(holds(values, std::vector<u32>(expected.begin(), expected.end())));
    }
  };
  check_call(false, [&](auto first, auto last, auto) { thrust::sort(pprim::par, first, last, order...); });
  check_call(false,
             [&](auto first, auto last, auto) { thrust::stable_sort(pprim::par, first, last, order...); });
  check_call(true, [&](auto first, auto last, auto values) {
    thrust::sort_by_key(pprim::par, first, last, values, order...);
  });
  check_call(true, [&](auto first, auto last, auto values) {
    thrust::stable_sort_by_key(pprim::par, first, last, values, order...);
  });
}

TEST_P(sort_types, serves_every_overload_and_spelling_of_the_order) {
  check_overloads(ascending);
  check_overloads(ascending, thrust::less<u32>{});
  check_overloads(ascending, cuda::std::less<>{});
  check_overloads(ascending, std::less<>{});
  check_overloads(descending, thrust::greater<>{});
  check_overloads(descending, cuda::std::greater<u32>{});
  check_overloads(descending, std::greater<u32>{});
  expect_not_ran({"cuda_cub"});
}

struct by_last_digit {
  __host__ __device__ bool operator()(u32 a, u32 b) const { return a % 10 < b % 10; }
};

static_assert(pprim::is_radix_sortable_v<float, thrust::greater<float>>);
static_assert(pprim::is_radix_sortable_v<__half, thrust::less<>>);
static_assert(!pprim::is_radix_sortable_v<u32, by_last_digit>);
static_assert(!pprim::is_radix_sortable_v<affine, thrust::less<>>);
static_assert(!pprim::is_radix_sortable_v<float, thrust::less<int>>, "it compares truncated keys");

TEST_P(sort_types, leaves_other_comparators_to_thrust) {
  const std::vector<u32> keys = random_bits<u32>(10'000, 15);
  std::vector<u32> digits = keys;
  for (u32& digit : digits) digit %= 10;
  const device_array<u32> data(keys);
  const device_array<u32> values(positions<u32>(keys.size()));
  thrust::stable_sort_by_key(pprim::par.on(test_stream().get()), data.begin(), data.end(), values.begin(),
                             by_last_digit{});

  const std::vector<u32> order = values.read();
  ASSERT_TRUE(reference::is_sorted_order(whole(keys.size()), digits, order, ascending));
  EXPECT_TRUE(holds(data, reference::gather(order, keys)));
  expect_ran({"cuda_cub::stable_sort_by_key"});
}

}  // namespace
}  // namespace support
