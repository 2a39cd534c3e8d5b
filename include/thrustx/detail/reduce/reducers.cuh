// What a reduction makes of its items. A reducer has
//
//   sum_type, in                  what it adds, and the iterator over its items
//   start(item, position)         the sum of one item
//   extend(sum, item, position)   with an item that comes after all in the sum
//   op                            adds two sums
//   commutes                      whether `op` may take them in any order
#pragma once

#include <thrustx/detail/gpu/iterators.cuh>
#include <thrustx/detail/scan/carry.cuh>

PPRIM_BEGIN_DETAIL
namespace reduce {

struct unchanged {
  template <class Item>
  PPRIM_DEVICE Item&& operator()(Item&& item) const {
    return static_cast<Item&&>(item);
  }
};

template <class Sum, class In, class Transform, class Op, bool Commutes>
struct summing {
  using sum_type = Sum;
  static constexpr bool commutes = Commutes;

  In in;
  Transform transform;
  Op op;

  PPRIM_DEVICE Sum start(value_of<In>& item, std::size_t /*position*/) {
    return static_cast<Sum>(transform(item));
  }
  PPRIM_DEVICE Sum extend(const Sum& sum, value_of<In>& item, std::size_t position) {
    return scan::add<Sum>(op, sum, start(item, position));
  }
};

/// Items that are transformed as they are read. As in Thrust, the transform gets the iterator's reference, or
/// a copy of what a pointer points to, if that can be copied.
template <class Sum, class In, class Transform>
struct transformed_items {
  using value_type = Sum;

  In in;
  Transform transform;

  PPRIM_DEVICE Sum operator[](std::ptrdiff_t position) {
    if constexpr (std::is_pointer_v<In> && std::is_copy_constructible_v<value_of<In>>) {
      value_of<In> item = in[position];
      return static_cast<Sum>(transform(item));
    } else {
      return static_cast<Sum>(transform(in[position]));
    }
  }
};

/// Whether a lane can hold several items as they are in memory, and load them by the widest instructions.
template <class In>
inline constexpr bool loads_vectors_v =
    is_plain_pointer_v<In>&& std::is_trivially_copy_constructible_v<value_of<In>>&&
        std::is_default_constructible_v<value_of<In>> &&
    sizeof(value_of<In>) <= 64;

template <class Sum, bool Commutes = false, class In, class Transform, class Op>
auto sum_of(In in, Transform transform, Op op) {
  if constexpr (loads_vectors_v<In>) {
    return summing<Sum, In, Transform, Op, Commutes>{in, transform, op};
  } else {
    return summing<Sum, transformed_items<Sum, In, Transform>, unchanged, Op, Commutes>{
        {in, transform}, {}, op};
  }
}

/// The transform of a count.
template <class Item, class Predicate>
struct one_if {
  Predicate predicate;

  PPRIM_DEVICE u64
  operator()(std::conditional_t<std::is_copy_constructible_v<Item>, Item, const Item&> item) {
    return static_cast<bool>(predicate(item)) ? 1 : 0;
  }
};

/// The pairs of two arrays, each turned into one sum: a product, or whether two neighbours differ.
template <class Sum, class Left, class Right, class Combine>
struct combined_items {
  using value_type = Sum;

  Left left;
  Right right;
  Combine combine;

  PPRIM_DEVICE Sum operator[](std::ptrdiff_t position) {
    value_of<Left> first = detail::read(left, position);
    value_of<Right> second = detail::read(right, position);
    return static_cast<Sum>(combine(first, second));
  }
};

template <class Sum, class Left, class Right, class Combine>
combined_items<Sum, Left, Right, Combine> combined(Left left, Right right, Combine combine) {
  return {left, right, combine};
}

template <class Equal>
struct differs {
  Equal equal;

  template <class Item>
  PPRIM_DEVICE bool operator()(Item& earlier, Item& later) {
    return !static_cast<bool>(equal(earlier, later));
  }
};

// The least and greatest items.

enum class extremum { least, greatest };

template <class Item, int Count>
struct candidates {
  u64 position[Count];
  Item item[Count];
};

/// Of equal items the first wins, by its position, so any order of comparisons gives the same result.
template <class In, class Less, extremum... Wanted>
struct extrema {
  using item = value_of<In>;
  static constexpr int count = sizeof...(Wanted);
  using sum_type = candidates<item, count>;
  static constexpr bool commutes = true;

  struct choice {
    Less less;

    PPRIM_DEVICE bool beats(extremum wanted, const item& challenger, const item& holder) {
      return static_cast<bool>(wanted == extremum::least ? less(challenger, holder)
                                                         : less(holder, challenger));
    }

    PPRIM_DEVICE sum_type operator()(sum_type left, const sum_type& right) {
      int i = 0;
      (take_better(Wanted, i++, left, right), ...);
      return left;
    }

    PPRIM_DEVICE void take_better(extremum wanted, int i, sum_type& best, const sum_type& other) {
      const bool is_earlier = other.position[i] < best.position[i];
      if (is_earlier ? !beats(wanted, best.item[i], other.item[i])
                     : beats(wanted, other.item[i], best.item[i])) {
        best.position[i] = other.position[i];
        best.item[i] = other.item[i];
      }
    }
  };

  In in;
  choice op;

  PPRIM_DEVICE static sum_type start(const item& first, std::size_t position) {
    return {{(static_cast<void>(Wanted), position)...}, {(static_cast<void>(Wanted), first)...}};
  }

  PPRIM_DEVICE sum_type extend(sum_type best, const item& later, std::size_t position) {
    const auto challenge = [&](extremum wanted, int i) {
      if (!op.beats(wanted, later, best.item[i])) return;
      best.position[i] = position;
      best.item[i] = later;
    };
    int i = 0;
    (challenge(Wanted, i++), ...);
    return best;
  }
};

// What becomes of each segment's sum.

/// Writes `op(init, sum)`, and `init` for an empty segment.
template <class Out, class Seed>
struct totals_to {
  Out out;
  Seed seed;

  template <class Sum, class Op>
  PPRIM_DEVICE void write(std::size_t segment, const Sum& sum, Op& op) {
    detail::assign(out[static_cast<std::ptrdiff_t>(segment)], scan::add<Sum>(op, seed.init(), sum));
  }
  PPRIM_DEVICE void write_empty(std::size_t segment) {
    detail::assign(out[static_cast<std::ptrdiff_t>(segment)], seed.init());
  }
};

template <int Count>
struct positions {
  u64 of[Count];
};

/// For one segment, which has items.
template <int Count>
struct positions_to {
  positions<Count>* out;

  template <class Sum, class Op>
  PPRIM_DEVICE void write(std::size_t /*segment*/, const Sum& best, Op& /*op*/) {
    for (int i = 0; i < Count; ++i) out->of[i] = best.position[i];
  }
  PPRIM_DEVICE static void write_empty(std::size_t /*segment*/) { PPRIM_ASSERT(false); }
};

}  // namespace reduce
PPRIM_END_DETAIL
