// Sorts of whole arrays: every type of integer key.
#include "sort_key_checks.hpp"

#include <support/key_shapes.hpp>

namespace support {
namespace {

__extension__ using i128 = __int128;
__extension__ using u128 = unsigned __int128;

PPRIM_CARD_SUITE(sort_integers);

template <class Key>
void check_integer_type() {
  const auto top_bit = static_cast<Key>(u128{1} << ((8 * sizeof(Key)) - 1));
  check_key_type<Key>({0, 1, static_cast<Key>(-1), top_bit, static_cast<Key>(~top_bit)});
}

TEST_P(sort_integers, takes_signed_8_bit_keys) { check_integer_type<std::int8_t>(); }
TEST_P(sort_integers, takes_signed_16_bit_keys) { check_integer_type<std::int16_t>(); }
TEST_P(sort_integers, takes_unsigned_16_bit_keys) { check_integer_type<u16>(); }
TEST_P(sort_integers, takes_signed_32_bit_keys) { check_integer_type<std::int32_t>(); }
TEST_P(sort_integers, takes_signed_64_bit_keys) { check_integer_type<std::int64_t>(); }
TEST_P(sort_integers, takes_signed_128_bit_keys) { check_integer_type<i128>(); }

TEST_P(sort_integers, takes_128_bit_keys_that_differ_in_one_half) {
  for (const sort_method method : sort_methods) {
    const std::vector<u64> halves =
        shaped_keys<u64>(key_shape::giant_bucket, sort_size(method, sizeof(u128), sizeof(u32)), 4);
    std::vector<u128> keys(halves.size());
    for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = u128{halves[i]} << (i % 2 == 0 ? 0U : 64U);
    check_pairs(keys, ascending);
  }
}

TEST_P(sort_integers, takes_bool_keys) {
  for (const sort_method method : sort_methods) {
    const std::vector<u8> keys = random_below<u8>(sort_size(method, sizeof(bool), sizeof(u32)), 2, 5);
    check_pairs<u8, bool>(keys, method == sort_method::sample_sort);
  }
}

TEST_P(sort_integers, takes_keys_alone) {
  for (const sort_method method : sort_methods) {
    check_keys_alone(random_bits<u8>(sort_size(method, sizeof(u8), 0), 7), ascending, {3});
    check_keys_alone(shaped_keys<u32>(key_shape::zipf, sort_size(method, sizeof(u32), 0), 8), descending,
                     {1});
  }
  expect_no_fallback();
}

}  // namespace
}  // namespace support
