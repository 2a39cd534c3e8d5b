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

/// Stands for a projection, which may be a lambda that cannot be made.
template <class Result>
struct any_projection {
  template <class Item>
  Result operator()(const Item& item) const;
};

template <class Order, class Keys, class Values, class Codec>
std::size_t most_workspace_bytes(const device_info& device, const table<Keys, Values>& rows,
                                 const Codec& codec, std::size_t items, std::size_t segments) {
  const auto bytes_for = [&](const auto& layout) {
    return is_huge(layout.array_size())
               ? detail::workspace_bytes_of(sort::sort_of<u64, Order>(device, layout, rows, codec))
               : detail::workspace_bytes_of(sort::sort_of<u32, Order>(device, layout, rows, codec));
  };
  using bounds = any_iterator<u64>;
  // With its length on the device, one array takes the scratch of every method that a shorter one might use,
  // but for the rank sort.
  return std::max(
      {bytes_for(layout::counted<bounds>{{}, items}),
       bytes_for(layout::whole{min(items, slicing::longest_on(device))}),
       bytes_for(layout::ranges<bounds, bounds, true>{{}, {}, max<std::size_t>(segments, 1), items})});
}

template <class Key, class Value, class Order>
std::size_t most_workspace_bytes(const device_info& device, std::size_t items, std::size_t segments) {
  if (items == 0) return 0;
  using radix = radix_order<Key, Order>;
  using codec = decltype(radix::codec(std::declval<Order>()));
  using stand_in = std::conditional_t<codec::is_invertible, itself,
                                      any_projection<projected_t<Key, decltype(codec::projection)>>>;
  using order = std::conditional_t<codec::is_invertible, Order, by_projection<stand_in>>;
  using values = std::conditional_t<std::is_void_v<Value>, no_values, any_iterator<Value>>;
  const field_codec<Key, stand_in> fields{};
  // Whatever `Value` is, the query covers an argsort.
  return max(
      most_workspace_bytes<order>(device, table<any_iterator<Key>, values>{}, fields, items, segments),
      most_workspace_bytes<order>(device, table<any_iterator<Key>, written_indices<any_iterator<u64>>>{},
                                  fields, items, segments));
}

}  // namespace sort
PPRIM_END_DETAIL
