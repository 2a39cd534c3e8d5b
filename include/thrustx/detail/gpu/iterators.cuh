// How kernels use the caller's iterators.
#pragma once

#include <thrustx/detail/gpu/hardware.cuh>

#if THRUST_VERSION >= 300000
#include <thrust/type_traits/unwrap_contiguous_iterator.h>
#else
#include <thrust/type_traits/is_contiguous_iterator.h>
#endif

#include <cuda/std/iterator>

#include <new>
#include <type_traits>

PPRIM_BEGIN_DETAIL

template <class Iterator>
using value_of = std::remove_cv_t<::cuda::std::iter_value_t<Iterator>>;

/// Whether `Iterator` is a plain pointer, and not to volatile items.
template <class Iterator>
inline constexpr bool is_plain_pointer_v =
    std::is_pointer_v<Iterator> && !std::is_volatile_v<std::remove_pointer_t<Iterator>>;

/// A pointer for a contiguous iterator, such as `device_vector`'s; any other iterator as it is.
PPRIM_CALLS_HOST_CODE
template <class Iterator>
PPRIM_HOST_DEVICE auto unwrap(Iterator iterator) {
  if constexpr (std::is_pointer_v<Iterator>) {
    return iterator;
  } else {
    return THRUST_NS_QUALIFIER::try_unwrap_contiguous_iterator(iterator);
  }
}

/// The same for an input. Pointers become pointers to const, so that both spellings share one kernel.
template <class Iterator>
auto unwrap_input(Iterator iterator) {
  using unwrapped = decltype(detail::unwrap(iterator));
  if constexpr (std::is_pointer_v<unwrapped>) {
    return static_cast<const std::remove_pointer_t<unwrapped>*>(detail::unwrap(iterator));
  } else {
    return iterator;
  }
}

/// The item as a value: an iterator may return a proxy.
template <class Iterator>
PPRIM_DEVICE value_of<Iterator> read(Iterator& iterator, std::ptrdiff_t position) {
  return iterator[position];
}

/// Assigns to what an output iterator refers to. Like a `thrust::device_reference`, it converts a value that
/// the output can only be made from.
template <class Reference, class T>
PPRIM_DEVICE void assign(Reference&& target, const T& value) {
  if constexpr (std::is_lvalue_reference_v<Reference> && !std::is_assignable_v<Reference, const T&>) {
    target = static_cast<std::decay_t<Reference>>(value);
  } else {
    static_cast<Reference&&>(target) = value;
  }
}

/// Puts a copy into shared or scratch memory. No object lives there, and an assignment may rely on one.
template <class T>
PPRIM_DEVICE void construct(T* raw, const T& value) {
  ::new (static_cast<void*>(raw)) T(value);
}

/// An output into such memory.
template <class T>
struct raw_output {
  struct place {
    T* raw;

    template <class Value>
    PPRIM_DEVICE void operator=(const Value& value) const {  // NOLINT(*-assign-operator): as a proxy
      ::new (static_cast<void*>(raw)) T(static_cast<T>(value));
    }
  };

  T* raw;

  PPRIM_DEVICE place operator[](std::ptrdiff_t position) const { return {raw + position}; }
};

PPRIM_END_DETAIL
