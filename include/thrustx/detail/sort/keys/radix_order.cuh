// Which sorts are radix sorts, and by what.
#pragma once

#include <thrustx/detail/sort/keys/fields.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// For `less` and `greater`.
template <class Item, class Order, class = void>
struct radix_order {
  static constexpr bool descends = is_descending_v<Order>;
  /// Whether the items are numbers, which are sorted as they are. Other keys are packed.
  static constexpr bool is_number = is_number_v<Item, descends>;
  static constexpr bool applies = (is_number || (!is_floating_key_v<Item> && fields_of<Item>::are_numbers)) &&
                                  (is_less_on_v<Order, Item> || is_less_on_v<Order, void> ||
                                   is_greater_on_v<Order, Item> || is_greater_on_v<Order, void>);

  static field_codec<Item, itself> codec(const Order& /*order*/) { return {{}, descends}; }
};

template <class Item, class Projection>
struct radix_order<Item, by_projection<Projection>, std::void_t<projected_t<Item, Projection>>> {
  // nvcc shows the host `void` for such a function. The two sides would then choose different kernels.
  static_assert(
      !std::is_void_v<projected_t<Item, Projection>>,
      "pprim::by cannot see what the projection returns: write its result type in place of `auto`, or "
      "make it `__host__ __device__`");

  static constexpr bool is_number = false;
  static constexpr bool applies = fields_of<projected_t<Item, Projection>>::are_numbers;

  static field_codec<Item, Projection> codec(const by_projection<Projection>& order) {
    return {order.projection, false};
  }
};

}  // namespace sort
PPRIM_END_DETAIL

PPRIM_BEGIN_PUBLIC

/// Whether pprim's own kernels sort `Key` by `Order`. They do for `less` and `greater` (Thrust's, libcu++'s
/// or the standard library's) on numbers, and on tuples and pairs of numbers, nested too. And they do for
/// `pprim::by` with a projection that returns one of those. The numbers are integers up to 128 bits, `bool`,
/// `float`, `double`, `__half` and `__nv_bfloat16`.
template <class Key, class Order = ::cuda::std::less<>>
inline constexpr bool is_radix_sortable_v = detail::sort::radix_order<Key, std::remove_cv_t<Order>>::applies;

PPRIM_END_PUBLIC
