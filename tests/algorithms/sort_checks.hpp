// The check that the tests of whole sorts share.
#pragma once

#include "items.hpp"
#include "sizes.hpp"
#include "sort_instances.hpp"

#include <support/reference.hpp>

#include <thrustx/pprim.cuh>

#include <thrust/sort.h>

namespace support {

inline constexpr bool ascending = false;
inline constexpr bool descending = true;

template <class Policy, class Keys, class Values>
void sort_pairs(const Policy& policy, Keys first, Keys last, Values values, bool is_descending) {
  if (is_descending) {
    thrust::sort_by_key(policy, first, last, values, thrust::greater<>{});
  } else {
    thrust::sort_by_key(policy, first, last, values);
  }
}

/// Sorts the keys with their positions as values, in each method that their number allows. `Key` differs from
/// `Stored` for `bool` alone, which has no ordinary vector.
template <class Stored, class Key = Stored>
void check_pairs(const std::vector<Stored>& keys, bool is_descending, misaligned_by key_offset = {},
                 misaligned_by value_offset = {}) {
  const std::size_t n = keys.size();
  SCOPED_TRACE(testing::Message() << n << " keys of " << sizeof(Key) << " bytes, "
                                  << (is_descending ? "descending" : "ascending"));
  const auto check_under = [&](const auto& policy) {
    const device_array<Stored> device_keys(keys, key_offset);
    const device_array<u32> values(positions<u32>(n), value_offset);
    auto* const first = reinterpret_cast<Key*>(device_keys.begin());
    sort_pairs(policy, first, first + n, values.begin(), is_descending);

    const std::vector<u32> order = values.read();
    ASSERT_TRUE(reference::is_sorted_order(whole(n), keys, order, is_descending));
    EXPECT_TRUE(holds(device_keys, reference::gather(order, keys)));
  };
  check_under(pprim::par);
  if (n <= most_ranked_items()) check_under(pprim::par_nosync);
}

}  // namespace support
