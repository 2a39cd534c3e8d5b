// The sort's entry: any layout, iterators and order, as one call of the driver.
#pragma once

#include <thrustx/detail/layout/arguments.cuh>
#include <thrustx/detail/sort/keys/indexed_rows.cuh>
#include <thrustx/detail/sort/keys/radix_order.cuh>
#include <thrustx/detail/sort/packed_sort.cuh>
#include <thrustx/detail/sort/parts/sort_in_parts.cuh>
#include <thrustx/detail/sort/staged_sort.cuh>

#include <new>

PPRIM_BEGIN_DETAIL
namespace sort {

// Each of these three makes the algorithm for one kind of key: `make<Index>(device, layout, rows)`. Its
// indices are `Index`es, if it `moves_indices`. `less()` is its order as a comparator.

template <class Table>
struct by_number {
  static constexpr bool moves_indices = moves_indices_v<decltype(Table::keys), decltype(Table::values)>;
  static constexpr bool takes_wide_indices = true;

  field_codec<typename Table::item, itself> codec;

  template <class Index, class Layout>
  auto make(const device_info& device, const Layout& layout, const Table& rows) const {
    auto columns = sort::columns_of<Index>(rows);
    return staged_sort<Layout, decltype(columns)>(device, layout, columns,
                                                  make_codec<typename Table::item>(codec.descends));
  }
  [[nodiscard]] auto less() const { return less_by_codec<decltype(codec)>{codec}; }
};

template <class Table, class Codec>
struct by_fields {
  static constexpr bool moves_indices = packed_arrays<Table, Codec>::may_move_indices;
  static constexpr bool takes_wide_indices = false;  // their kernels would double the time to compile

  Codec codec;

  template <class Index, class Layout>
  auto make(const device_info& device, const Layout& layout, const Table& rows) const {
    return packed_sort<Layout, Table, Codec>(device, layout, rows, codec);
  }
  [[nodiscard]] auto less() const { return less_by_codec<Codec>{codec}; }
};

template <class Table, class Less>
struct by_comparator {
  static constexpr bool moves_indices = !is_held_row_v<Table>;
  static constexpr bool takes_wide_indices = true;

  Less order;

  template <class Index, class Layout>
  auto make(const device_info& device, const Layout& layout, const Table& rows) const {
    const compared_columns<Table, Less, Index> columns{rows};
    return staged_sort<Layout, compared_columns<Table, Less, Index>>(device, layout, columns,
                                                                     columns.codec_for(order));
  }
  [[nodiscard]] Less less() const { return order; }
};

template <class Table, class Order>
auto sorter_for(const Order& order) {
  using radix = radix_order<typename Table::item, Order>;
  if constexpr (!radix::applies) {
    return by_comparator<Table, Order>{order};
  } else if constexpr (radix::is_number) {
    return by_number<Table>{radix::codec(order)};
  } else {
    return by_fields<Table, decltype(radix::codec(order))>{radix::codec(order)};
  }
}

template <class Sorter>
inline constexpr bool may_merge_fields_v = false;
template <class Table, class Codec>
inline constexpr bool may_merge_fields_v<by_fields<Table, Codec>> = has_long_floats_v<typename Codec::fields>;

/// Whether a position does not fit 32 bits.
inline bool is_huge(std::size_t size) { return size > 0 && size - 1 > hw::largest_narrow_count(); }

/// An argsort into 32 bits has refused such an array already, and so needs no kernels for it.
template <class Values>
inline constexpr bool takes_huge_v = true;
template <class Indices>
inline constexpr bool takes_huge_v<written_indices<Indices>> =
    !std::is_integral_v<typename layout::written<Indices>::type> ||
    sizeof(typename layout::written<Indices>::type) > sizeof(u32);

/// Tells whether an algorithm may have changed data.
template <class Algorithm>
struct watched {
  Algorithm algorithm;
  bool& has_begun;

  void load(const device_info& device) { algorithm.load(device); }
  void lay_out(scratch_plan& scratch) { algorithm.lay_out(scratch); }
  void enqueue(const call_context& call) {
    has_begun = true;
    algorithm.enqueue(call);
  }
};

struct nothing_to_sort {
  static void load(const device_info& /*device*/) {}
  static void lay_out(scratch_plan& /*scratch*/) {}
  static void enqueue(const call_context& /*call*/) {}
};

/// What Thrust has a call for. Where the scratch is refused, or the indices would be too long, it goes in
/// parts.
template <class Table, class Sorter>
void run_whole(const call_context& call, std::size_t length, const Table& rows, const Sorter& sorter) {
  const auto of_part = [&](const Table& part, std::size_t size) {
    return sorter.template make<u32>(call.device, layout::whole{size}, part);
  };
  constexpr bool is_number = std::is_same_v<Sorter, by_number<Table>>;
  const auto run_in_parts = [&] {
    detail::run_call(call, sort_in_parts(rows, sorter.less(), length, 0, of_part));
  };
  if (Sorter::moves_indices && is_huge(length)) return run_in_parts();

  bool has_begun = false;
  try {
    detail::run_call(call, watched<decltype(of_part(rows, length))>{of_part(rows, length), has_begun});
  } catch (const std::bad_alloc&) {
    // A workspace that is too small for numbers says so, as it does for a scan.
    if (has_begun || (call.user.aligned && is_number)) throw;
    run_in_parts();
  } catch (...) {
    // A user's allocator may refuse with an exception of its own. Any other error will come again.
    if (has_begun || is_number || call.user.owner == nullptr) throw;
    run_in_parts();
  }
}

template <class Layout, class Keys, class Values, class Order>
void run(const call_context& call, const Layout& layout, const table<Keys, Values>& rows,
         const Order& order) {
  static_assert(layout::is_list_v<Layout>, "pprim's sorts take no head_flags or backward layout");
  auto sorter = sort::sorter_for<table<Keys, Values>>(order);
  using sorter_type = decltype(sorter);

  if (layout.array_size() == 0) return detail::run_call(call, nothing_to_sort{});
  if constexpr (std::is_same_v<Layout, layout::whole> && !is_argsort_v<Values>) {
    if constexpr (may_merge_fields_v<sorter_type>) {
      if (merges_long_floats(call.device, layout.length)) return sort::run(call, layout, rows, sorter.less());
    }
    sort::run_whole(call, layout.length, rows, sorter);
  } else {
    if constexpr (sorter_type::moves_indices && takes_huge_v<Values>) {
      if (is_huge(layout.array_size())) {
        if (!sorter_type::takes_wide_indices)
          layout::refuse("keys", "of several fields may be at most 2^32 in this call");
        return detail::run_call(call, sorter.template make<u64>(call.device, layout, rows));
      }
    }
    detail::run_call(call, sorter.template make<u32>(call.device, layout, rows));
  }
}

/// `values` may be `no_values`.
template <class Layout, class Keys, class Values, class Order>
void within(const call_context& call, const Layout& layout, Keys keys, Values values, const Order& order) {
  using unwrapped_keys = decltype(detail::unwrap(keys));
  if constexpr (std::is_same_v<Values, no_values>) {
    sort::run(call, layout, table<unwrapped_keys, no_values>{detail::unwrap(keys), values}, order);
  } else {
    using rows = table<unwrapped_keys, decltype(detail::unwrap(values))>;
    sort::run(call, layout, rows{detail::unwrap(keys), detail::unwrap(values)}, order);
  }
}

template <class Layout, class Keys, class Indices, class Order>
void indices_within(const call_context& call, const Layout& layout, Keys keys, Indices indices,
                    const Order& order) {
  if (layout.array_size() > 0) layout::check_holds<Indices>(layout.array_size() - 1, "d_indices");
  using rows =
      table<decltype(detail::unwrap_input(keys)), written_indices<decltype(detail::unwrap(indices))>>;
  sort::run(call, layout, rows{detail::unwrap_input(keys), {detail::unwrap(indices)}}, order);
}

}  // namespace sort
PPRIM_END_DETAIL
