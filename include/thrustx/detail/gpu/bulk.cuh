// The part of a range of bytes that the TMA can take.
#pragma once

#include <thrustx/detail/gpu/arithmetic.cuh>

PPRIM_BEGIN_DETAIL

inline constexpr int bulk_unit = 16;  // PTX asks this of a bulk copy's addresses and size

/// Splits `bytes` at `start` into `head` bytes before the first aligned address, a `body` of whole units, and
/// the rest.
struct aligned_part {
  int head;
  int body;

  PPRIM_DEVICE aligned_part(const void* start, int bytes)
      : head(min(static_cast<int>((0 - address_of(start)) % bulk_unit), bytes)),
        body((bytes - head) & -bulk_unit) {}
};

/// For one thread: asks for `count` items to be brought into the L2 cache.
template <class T>
PPRIM_DEVICE void prefetch(const T* items, int count) {
  if (!hw::has_bulk_copy()) return;
  const aligned_part part(items, count * static_cast<int>(sizeof(T)));
  if (part.body > 0) hw::bulk_prefetch(reinterpret_cast<const std::byte*>(items) + part.head, part.body);
}

PPRIM_END_DETAIL
