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

// The caller's order may be a lambda, which cannot be made. Only its types count, so these stand for it.

template <class Result>
struct any_projection {
  template <class Item>
  Result operator()(const Item& item) const;
};

template <class Key, class Order, bool IsRadix = radix_order<Key, Order>::applies>
struct stand_in {
  using type = std::conditional_t<IsRadix, Order, any_projection<bool>>;
};
template <class Key, class Projection>
struct stand_in<Key, by_projection<Projection>, true> {
  using type = by_projection<any_projection<projected_t<Key, Projection>>>;
};

template <class Table, class Order>
std::size_t most_workspace_bytes_for(const device_info& device, std::size_t items, std::size_t segments) {
  const auto sorter = sort::sorter_for<Table>(Order{});
  const auto bytes_for = [&](const auto& layout) {
    return is_huge(layout.array_size())
               ? detail::workspace_bytes_of(sorter.template make<u64>(device, layout, Table{}))
               : detail::workspace_bytes_of(sorter.template make<u32>(device, layout, Table{}));
  };
  using bounds = any_iterator<u64>;
  // With its length on the device, one array takes the scratch of every method that a shorter one might use,
  // but for the rank sort of rows and the merge sort of a short array.
  const std::size_t most =
      max(bytes_for(layout::counted<bounds>{{}, items}),
          bytes_for(layout::ranges<bounds, bounds, true>{{}, {}, max<std::size_t>(segments, 1), items}));
  using radix = radix_order<typename Table::item, Order>;
  if constexpr (!radix::applies) {
    return max(most, bytes_for(layout::whole{items}));
  } else if constexpr (!radix::is_number) {
    const std::size_t ranked = row_rank_sort<Table, decltype(sorter.codec)>::longest_on(device);
    return max(most, bytes_for(layout::whole{clamp<std::size_t>(ranked, 1, items)}));
  }
  return most;
}

template <class Key, class Value, class Order>
std::size_t most_workspace_bytes(const device_info& device, std::size_t items, std::size_t segments) {
  if (items == 0) return 0;
  using order = typename stand_in<Key, Order>::type;
  using values = std::conditional_t<std::is_void_v<Value>, no_values, any_iterator<Value>>;
  // Whatever `Value` is, the query covers an argsort.
  const auto bytes_for = [&](std::size_t count) {
    return max(most_workspace_bytes_for<table<any_iterator<Key>, values>, order>(device, count, segments),
               most_workspace_bytes_for<table<any_iterator<Key>, written_indices<any_iterator<u64>>>, order>(
                   device, count, segments));
  };
  // A small call may have smaller blocks than a larger one, and so longer lists, and another method.
  return std::max({bytes_for(items), bytes_for(min(items, small_call_items)),
                   bytes_for(min(items, tuning::most_items_with_merged_segments(device)))});
}

}  // namespace sort
PPRIM_END_DETAIL
