// Checks of one key type under every method of sorting.
#pragma once

#include "sizes.hpp"
#include "sort_checks.hpp"

#include <support/card_test.hpp>

namespace support {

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
  for (const bool direction : {ascending, descending}) {
    check_pairs(keys(sort_method::rank_sort), direction);
    check_pairs(keys(sort_method::single_block), direction);
  }
  check_pairs(keys(sort_method::sample_sort), std::is_integral_v<Key> ? descending : ascending);
  check_pairs(keys(sort_method::radix_sort), std::is_integral_v<Key> ? ascending : descending);
  expect_no_fallback();
}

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

}  // namespace support
