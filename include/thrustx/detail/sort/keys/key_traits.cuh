// The numbers and the orders that a radix sort knows.
#pragma once

#include <thrustx/detail/gpu/arithmetic.cuh>
#include <thrustx/detail/gpu/functors.cuh>

#include <thrust/functional.h>

#include <cuda/std/functional>

#include <functional>
#include <type_traits>
#include <utility>

// Declared only: their headers are slow to compile, and whoever sorts them has included them.
struct __half;         // NOLINT(bugprone-reserved-identifier)
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier)

PPRIM_BEGIN_DETAIL
namespace sort {

__extension__ using i128 = __int128;
__extension__ using u128 = unsigned __int128;

template <class T, class... Choices>
inline constexpr bool is_one_of_v = (std::is_same_v<T, Choices> || ...);

template <class Key>
inline constexpr bool is_floating_key_v = is_one_of_v<Key, float, double, __half, __nv_bfloat16>;

// A program that turns off the operators of a half type may bring its own, and with them another order.
#ifdef __CUDA_NO_HALF_OPERATORS__
inline constexpr bool half_has_operators = false;
#else
inline constexpr bool half_has_operators = true;
#endif
#ifdef __CUDA_NO_BFLOAT16_OPERATORS__
inline constexpr bool bfloat16_has_operators = false;
#else
inline constexpr bool bfloat16_has_operators = true;
#endif

template <class Key>
inline constexpr bool may_have_own_operators_v = (std::is_same_v<Key, __half> && !half_has_operators) ||
                                                 (std::is_same_v<Key, __nv_bfloat16> &&
                                                  !bfloat16_has_operators);

// These name the function, since `a < b` might also compile by a conversion to `float`.
template <class Key, bool Greater, class = void>
struct has_operator : std::false_type {};
template <class Key>
struct has_operator<Key, false, std::void_t<decltype(operator<(std::declval<Key>(), std::declval<Key>()))>>
    : std::true_type {};
template <class Key>
struct has_operator<Key, true, std::void_t<decltype(operator>(std::declval<Key>(), std::declval<Key>()))>>
    : std::true_type {};

/// Whether `Key` is a number, and `<` (or `>`, with `Greater`) is its usual order.
template <class Key, bool Greater = false>
inline constexpr bool is_number_v =
    (std::is_integral_v<Key> || is_one_of_v<Key, i128, u128> ||
     is_floating_key_v<Key>)&&!std::conjunction_v<std::bool_constant<may_have_own_operators_v<Key>>,
                                                  has_operator<Key, Greater>>;

// An order on another type than the key's converts the keys first, and so may order them differently.
template <class Order, class Key>
inline constexpr bool is_less_on_v =
    is_one_of_v<Order, functors::less<Key>, ::cuda::std::less<Key>, std::less<Key>>;

template <class Order, class Key>
inline constexpr bool is_greater_on_v =
    is_one_of_v<Order, functors::greater<Key>, ::cuda::std::greater<Key>, std::greater<Key>>;

template <class Order>
inline constexpr bool is_descending_v = false;
template <template <class> class Order, class Key>
inline constexpr bool is_descending_v<Order<Key>> = is_greater_on_v<Order<Key>, Key>;

}  // namespace sort
PPRIM_END_DETAIL
