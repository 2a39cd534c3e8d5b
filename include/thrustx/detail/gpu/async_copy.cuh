// Copies from global to shared memory that take no registers, so a thread can have any number in flight.
// They have landed after its `hw::wait_for_async_loads()`.
#pragma once

#include <thrustx/detail/gpu/warp.cuh>

PPRIM_BEGIN_DETAIL

/// Whether a type that is copied as bytes can go this way.
template <class T>
inline constexpr bool has_async_words_v = alignof(T) >= sizeof(u32);

/// Copies the words `first`, `first + Stride`, ... of `count` items. They are as long as the alignment
/// allows.
template <int Stride, class T>
PPRIM_DEVICE void async_load_items(T* to, const T* from, int count, int first) {
  constexpr int word = min<int>(alignof(T), 16);
  constexpr int stride = Stride * word;
  constexpr int batch = 4;
  auto* target = reinterpret_cast<std::byte*>(to) + first * word;
  const auto* source = reinterpret_cast<const std::byte*>(from) + first * word;
  int left = count * static_cast<int>(sizeof(T)) - first * word;
  PPRIM_UNROLL(1)
  for (; left > 0; left -= batch * stride, target += batch * stride, source += batch * stride) {
    PPRIM_UNROLL()
    for (int at = 0; at < batch * stride; at += stride) {
      if (at < left) hw::async_load<word>(target + at, source + at);
    }
  }
}

PPRIM_END_DETAIL
