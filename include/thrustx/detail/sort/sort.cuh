// The sort's entry: any layout, iterators and radix order, as one call of the driver.
#pragma once

#include <thrustx/detail/layout/arguments.cuh>
#include <thrustx/detail/sort/keys/radix_order.cuh>
#include <thrustx/detail/sort/merge/sort_in_parts.cuh>
#include <thrustx/detail/sort/number_sort.cuh>
#include <thrustx/detail/sort/packed_sort.cuh>

#include <new>

PPRIM_BEGIN_DETAIL
namespace sort {

/// The algorithm for a sort, whose indices are `Index`es if it moves any.
template <class Index, class Order, class Layout, class Table, class Codec>
auto sort_of(const device_info& device, const Layout& layout, const Table& rows, const Codec& codec) {
  using item = typename Table::item;
  if constexpr (radix_order<item, Order>::is_number) {
    const auto columns = sort::columns_of<Index>(rows);
    return number_sort<Layout, std::remove_const_t<decltype(columns)>>(device, layout, columns,
                                                                       make_codec<item>(codec.descends));
  } else {
    return packed_sort<Layout, Table, Codec>(device, layout, rows, codec);
  }
}

template <class Order, class Keys, class Values, class Codec>
constexpr bool may_move_indices() {
  if constexpr (radix_order<value_of<Keys>, Order>::is_number) {
    return moves_indices_v<Keys, Values>;
  } else {
    return packed_arrays<table<Keys, Values>, Codec>::may_move_indices;
  }
}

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
template <class Order, class Keys, class Values, class Codec>
void run_whole(const call_context& call, std::size_t length, const table<Keys, Values>& rows,
               const Codec& codec) {
  const auto of_part = [&](const table<Keys, Values>& part, std::size_t size) {
    return sort::sort_of<u32, Order>(call.device, layout::whole{size}, part, codec);
  };
  const auto run_in_parts = [&] { detail::run_call(call, sort_in_parts(rows, codec, length, of_part)); };
  if (may_move_indices<Order, Keys, Values, Codec>() && is_huge(length)) return run_in_parts();

  bool has_begun = false;
  try {
    detail::run_call(call, watched<decltype(of_part(rows, length))>{of_part(rows, length), has_begun});
  } catch (const std::bad_alloc&) {
    // A workspace that is too small for numbers says so, since a query gives its size.
    if (has_begun || (call.user.aligned && radix_order<value_of<Keys>, Order>::is_number)) throw;
    run_in_parts();
  }
}

template <class Layout, class Keys, class Values, class Order>
void run(const call_context& call, const Layout& layout, const table<Keys, Values>& rows,
         const Order& order) {
  using radix = radix_order<value_of<Keys>, Order>;
  static_assert(layout::is_list_v<Layout>, "pprim's sorts take no head_flags or backward layout");
  static_assert(radix::applies, "this sort takes only what pprim::is_radix_sortable_v accepts");
  using codec_type = decltype(radix::codec(order));
  const codec_type codec = radix::codec(order);

  if (layout.array_size() == 0) return detail::run_call(call, nothing_to_sort{});
  if constexpr (std::is_same_v<Layout, layout::whole> && !is_argsort_v<Values>) {
    sort::run_whole<Order>(call, layout.length, rows, codec);
  } else {
    if constexpr (may_move_indices<Order, Keys, Values, codec_type>() && takes_huge_v<Values>) {
      if (is_huge(layout.array_size())) {
        if constexpr (!radix::is_number)
          layout::refuse("keys", "of several fields may be at most 2^32 in this call");
        return detail::run_call(call, sort::sort_of<u64, Order>(call.device, layout, rows, codec));
      }
    }
    detail::run_call(call, sort::sort_of<u32, Order>(call.device, layout, rows, codec));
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
