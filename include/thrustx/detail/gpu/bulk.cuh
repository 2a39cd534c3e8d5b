// Copies and prefetches by the TMA, of ranges that need not be aligned.
#pragma once

#include <thrustx/detail/gpu/warp.cuh>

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

/// How far past a multiple of `bulk_unit` a copy of this array must begin.
PPRIM_DEVICE int skew_of(const void* array) { return static_cast<int>(address_of(array) % bulk_unit); }

/// For a whole warp: copies items from global to shared memory, and waits for them. Both have the same skew,
/// and the kernel has not written `from`. `barrier` is any unused one. Block barriers must come before and
/// after.
template <class T>
PPRIM_DEVICE void bulk_load_items(T* to, const T* from, int count, hw::copy_barrier* barrier) {
  PPRIM_ASSERT(skew_of(to) == skew_of(from));
  auto* const target = reinterpret_cast<std::byte*>(to);
  const auto* const source = reinterpret_cast<const std::byte*>(from);
  const int bytes = count * static_cast<int>(sizeof(T));
  const aligned_part part(from, bytes);
  const bool leads = lane_index() == 0 && part.body > 0;
  if (leads) {
    hw::init_copy_barrier(barrier);
    hw::bulk_load(target + part.head, source + part.head, part.body, barrier);
  }
  // Fewer bytes than lanes are left, at both ends together.
  const int edge = lane_index() + (lane_index() < part.head ? 0 : part.body);
  if (edge < bytes) target[edge] = source[edge];
  if (leads) {
    hw::wait_for_bulk_load(barrier, 0);
    hw::destroy_copy_barrier(barrier);
  }
}

/// For one thread: asks for `count` items to be brought into the L2 cache.
template <class T>
PPRIM_DEVICE void prefetch(const T* items, int count) {
  if (!hw::has_bulk_copy()) return;
  const aligned_part part(items, count * static_cast<int>(sizeof(T)));
  if (part.body > 0) hw::bulk_prefetch(reinterpret_cast<const std::byte*>(items) + part.head, part.body);
}

PPRIM_END_DETAIL
