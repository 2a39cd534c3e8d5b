// The most scratch that any sort of some types takes, found by laying out the neediest calls.
#pragma once

#include <thrustx/detail/sort/sort.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// Stands for any iterator whose items have to be copied.
template <class T>
struct any_iterator {
  using value_type = T;
};

template <class Arrays>
std::size_t most_workspace_bytes(const device_info& device, Arrays arrays, std::size_t items,
                                 std::size_t segments) {
  using bounds = any_iterator<u64>;
  // With its length on the device, one array takes the scratch of every method that a shorter one might use.
  auto one_array = bounds_of(layout::counted<bounds>{{}, items});
  auto many = bounds_of(layout::ranges<bounds, bounds, true>{{}, {}, max<std::size_t>(segments, 1), items});
  return max(workspace_bytes(lay_out(device, one_array, arrays, false, nullptr).need()),
             workspace_bytes(lay_out(device, many, arrays, true, nullptr).need()));
}

template <class Key, class Value>
std::size_t most_workspace_bytes(const device_info& device, std::size_t items, std::size_t segments) {
  const any_iterator<Key> keys{};
  using values = std::conditional_t<std::is_void_v<Value>, no_values, any_iterator<Value>>;
  // Whatever `Value` is, the query covers an argsort.
  const sorted_indices<any_iterator<Key>, written_indices<u32*>> argsort{{keys}, {nullptr}};
  return max(most_workspace_bytes(device, arrays_of(keys, values{}), items, segments),
             most_workspace_bytes(device, argsort, items, segments));
}

}  // namespace sort
PPRIM_END_DETAIL
