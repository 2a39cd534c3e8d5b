// The two ways to fill a stage of the ring: by TMA, or by the warps' own loads.
#pragma once

#include <thrustx/detail/gpu/async_copy.cuh>
#include <thrustx/detail/scan/striped_load.cuh>
#include <thrustx/detail/scan/tile.cuh>
#include <thrustx/detail/scan/wide_items.cuh>

#include <thrust/iterator/transform_iterator.h>

PPRIM_BEGIN_DETAIL
namespace scan {

/// Whether `In` applies a function to the items of an array. Of an item larger than a sector of the cache, it
/// may read too little for a prefetch to pay.
template <class In>
inline constexpr bool transforms_array_v = false;
template <class Function, class Base, class Reference, class Value>
inline constexpr bool
    transforms_array_v<THRUST_NS_QUALIFIER::transform_iterator<Function, Base, Reference, Value>> =
        is_plain_pointer_v<decltype(detail::unwrap(std::declval<Base>()))> && sizeof(value_of<Base>) <= 32;

/// A column of the tiles. `BytesBefore` is the size of an item of the column before it, if there is one.
/// `Slot` may be `padded`, which the TMA cannot fill.
template <class Item, class In, std::size_t BytesBefore = 0, class Slot = Item>
struct staged_input {
  static constexpr bool is_padded = !std::is_same_v<Slot, Item>;
  static constexpr bool is_raw = is_plain_pointer_v<In> && std::is_same_v<value_of<In>, Item> &&
                                 std::is_trivially_copy_constructible_v<Item>;
  static constexpr bool loads_async = is_raw && std::is_trivially_copyable_v<Item> &&
                                      has_async_words_v<Item> &&
                                      sizeof(Item) <= tuning::largest_register_item_bytes;

  In in;

  /// For one thread. What the warps must load themselves, it brings into the L2 cache where that pays.
  template <class Segments>
  PPRIM_DEVICE void request(const tile& next, const Segments& segments) const {
    if constexpr (is_raw) {
      if (!is_bulk(next, segments)) {
        const auto ahead = segments.worth_prefetching(next);
        return detail::prefetch(in + ahead.begin, static_cast<int>(ahead.size()));
      }
      const aligned_part part(source(next), next.count * static_cast<int>(sizeof(Item)));
      // Without a body, the addresses need not be aligned.
      hw::bulk_load(memory_of(next) + (part.body > 0 ? skew(next) + part.head : 0), source(next) + part.head,
                    part.body, barrier_of(next));
    } else if constexpr (transforms_array_v<In>) {
      const auto ahead = segments.worth_prefetching(next);
      detail::prefetch(detail::unwrap(in.base()) + ahead.begin, static_cast<int>(ahead.size()));
    }
  }

  /// For one thread, and a forward traversal without gaps.
  PPRIM_DEVICE void prefetch([[maybe_unused]] const tile& next) const {
    if constexpr (is_raw) detail::prefetch(in + next.items.start + next.first, next.count);
  }

  /// Where the warp tile's items lie in shared memory.
  template <class Segments>
  [[nodiscard]] PPRIM_DEVICE auto items(const warp_tile& mine, const Segments& segments) const {
    std::byte* memory = memory_of(mine.whole);
    if constexpr (is_raw) memory += is_bulk(mine.whole, segments) ? skew(mine.whole) : 0;
    return std::conditional_t<is_padded, padded_pointer<Item>, Item*>{reinterpret_cast<Slot*>(memory) +
                                                                      mine.offset};
  }

  /// Returns once the warp tile's items are in shared memory.
  template <class Segments>
  PPRIM_DEVICE void fill(const warp_tile& mine, const Segments& segments) {
    if constexpr (is_raw) {
      if (is_bulk(mine.whole, segments)) return complete_bulk(mine);
    }
    hw::mark<branch::load_by_threads>();
    if constexpr (loads_async) {
      if (hw::has_async_load()) return load_async(mine, segments);
    }
    segments.template for_each_chunk<false>(mine, [&](const auto& part) {
      const auto staged = items(mine, segments) + part.begin;
      const auto covers = [&](int i) { return segments.coverage(mine, part.begin + i).next(); };
      if constexpr (moves_words_v<Item, In>) {
        hw::mark<branch::load_words>();
        scan::copy_words<Item>(
            part.count, covers, [&](int i) { return in + part.first + part.offset(i); },
            [&](int i) { return static_cast<Item*>(staged + i); });
      } else {
        for_each_loaded<sizeof(Item), is_plain_load_v<In, Item>>(
            part.count, [&](int i) { return covers(i) ? static_cast<Item>(part.read(in, i)) : Item(); },
            [&](int row, const Item& loaded, bool is_item) {
              if (is_item)
                detail::construct(static_cast<Item*>(staged + row * warp_size + lane_index()), loaded);
            });
      }
    });
    hw::sync_warp();
  }

 private:
  PPRIM_DEVICE static std::byte* memory_of(const tile& whole) {
    if constexpr (BytesBefore == 0) return whole.memory;
    return whole.memory +
           round_up(static_cast<u32>(whole.count * BytesBefore + bulk_unit), columns<Item>::alignment);
  }
  PPRIM_DEVICE static hw::copy_barrier* barrier_of(const tile& whole) {
    return whole.landed + (BytesBefore == 0 ? 0 : 1);
  }

  template <class Segments>
  PPRIM_DEVICE static bool is_bulk(const tile& whole, const Segments& segments) {
    return !is_padded && hw::has_bulk_copy() && whole.items.step == 1 && segments.is_dense();
  }

  [[nodiscard]] PPRIM_DEVICE const std::byte* source(const tile& whole) const {
    return reinterpret_cast<const std::byte*>(in + whole.items.start + whole.first);
  }

  // A tile is as far off alignment in shared memory as in global memory.
  [[nodiscard]] PPRIM_DEVICE int skew(const tile& whole) const {
    return static_cast<int>(detail::address_of(source(whole)) % bulk_unit);
  }

  template <class Segments>
  PPRIM_DEVICE void load_async(const warp_tile& mine, const Segments& segments) const {
    hw::mark<branch::load_async>();
    segments.template for_each_chunk<true>(mine, [&](const auto& part) {
      auto coverage = segments.coverage(mine, part.begin + lane_index());
      Item* own = items(mine, segments) + part.begin + lane_index();
      part.template for_column<tuning::unrolled_items>(in, lane_index(), [&](const Item* base, int offset) {
        if (coverage.next()) detail::async_load_items<1>(own, base + offset, 1, 0);
        own += warp_size;
      });
    });
    hw::wait_for_async_loads();
    hw::sync_warp();
  }

  // TMA takes whole units only. Half the lanes take the bytes before them, half those after.
  PPRIM_DEVICE void complete_bulk(const warp_tile& mine) const {
    hw::mark<branch::load_by_tma>();
    constexpr int size = sizeof(Item);
    if ((skew(mine.whole) | mine.whole.count * size % bulk_unit) != 0) {
      const aligned_part part(source(mine.whole), mine.whole.count * size);
      const int lane = lane_index();
      const int byte = lane < bulk_unit ? lane : part.head + part.body + lane - bulk_unit;
      const bool is_edge = lane >= bulk_unit || lane < part.head;
      if (is_edge && byte >= mine.offset * size && byte < (mine.offset + mine.count) * size) {
        memory_of(mine.whole)[skew(mine.whole) + byte] = source(mine.whole)[byte];
      }
    }
    hw::wait_for_bulk_load(barrier_of(mine.whole), mine.whole.phase);
    hw::sync_warp();
  }
};

}  // namespace scan
PPRIM_END_DETAIL
