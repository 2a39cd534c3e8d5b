// Sorts of whole arrays: every type of floating-point key.
#include "sort_key_checks.hpp"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <limits>

namespace support {
namespace {

PPRIM_CARD_SUITE(sort_floats);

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

TEST_P(sort_floats, takes_float_keys) { check_key_type(special_floats<float>(float_infinity)); }
TEST_P(sort_floats, takes_double_keys) { check_key_type(special_floats<double>(u64{0x7FF} << 52U)); }
TEST_P(sort_floats, takes_half_keys) { check_key_type(special_floats<__half>(u16{0x7C00})); }
TEST_P(sort_floats, takes_bfloat16_keys) { check_key_type(special_floats<__nv_bfloat16>(u16{0x7F80})); }

TEST_P(sort_floats, ties_the_zeros_and_puts_nans_at_the_ends) {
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

TEST_P(sort_floats, leaves_a_mix_of_zeros_as_it_is) {
  for (const sort_method method : sort_methods) {
    std::vector<float> keys = random_below<float>(sort_size(method, sizeof(float), sizeof(u32)), 2, 6);
    for (float& key : keys) key = key == 0 ? 0.0F : -0.0F;
    check_pairs(keys, ascending);
    keys.back() = 1;  // so that it is not sorted already
    check_pairs(keys, descending);
  }
}

TEST_P(sort_floats, takes_floats_that_are_spread_by_their_values) {
  // The largest overflow when they are subtracted, and the smallest when the range is inverted.
  for (const float unit : {0.001F, 3e32F, 1e-44F}) {
    for (const sort_method method : sort_methods) {
      std::vector<float> keys =
          random_below<float>(sort_size(method, sizeof(float), sizeof(u32)), 2'000'000, 7);
      for (float& key : keys) key = (key - 1'000'000) * unit;
      check_pairs(keys, unit < 1 ? descending : ascending);
    }
  }
}

TEST_P(sort_floats, finishes_the_lowest_bucket_together_with_positive_keys) {
  const std::size_t size = sort_size(sort_method::radix_sort, sizeof(float), sizeof(u32));
  const std::vector<u32> bits = random_below<u32>(size, float_infinity, 8);
  std::vector<float> keys(size);
  std::memcpy(keys.data(), bits.data(), size * sizeof(float));
  for (std::size_t i = 0; i < size; i += size / 300) keys[i] = -keys[i];
  keys[1] = -std::numeric_limits<float>::infinity();
  check_pairs(keys, ascending);
}

TEST_P(sort_floats, is_stable_on_float_keys_alone) {
  // The two zeros are the only keys alone whose order shows.
  for (const sort_method method : sort_methods) {
    check_keys_alone(keys_with(special_floats<float>(float_infinity), sort_size(method, sizeof(float), 0)),
                     ascending);
  }
}

}  // namespace
}  // namespace support
