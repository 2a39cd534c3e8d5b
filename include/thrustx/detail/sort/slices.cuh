// A small array whose caller waits: the whole card ranks it, at the same speed whatever the keys.
//
// Each block loads all keys, and sorts one slice of them into a search tree. Every other key then finds its
// place among the slice's, and counting those places gives the slice's ranks in the array.
//
// A block claims a slice only after it has loaded all that the slice needs, and none writes until every slice
// is claimed. So the sort is in place, and the blocks exchange nothing else. A claim needs no fence, as long
// as every loaded word has reached shared memory before it.
#pragma once

#include <thrustx/detail/gpu/device.hpp>
#include <thrustx/detail/memory/borrowed_claims.cuh>
#include <thrustx/detail/sort/pairs.cuh>
#include <thrustx/detail/sort/tuning.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

using slice_claims = borrowed_claims<tuning::most_slices>;

/// A slice fills a binary tree.
struct slicing {
  int length;
  int levels;

  [[nodiscard]] PPRIM_HOST_DEVICE int slice_items() const { return (1 << levels) - 1; }
  [[nodiscard]] int slices() const { return divide_up(length, slice_items()); }
};

template <class Types>
struct slices_kernel {
  static constexpr int threads = tuning::slice_threads;
  static constexpr int min_blocks = 1;
  static constexpr int most_places = 1 << tuning::most_slice_levels;

  using key = typename Types::key;
  using ordered = typename Types::ordered;

  // All keys follow this in shared memory, then room for all values.
  struct alignas(16) header {
    ordered tree[most_places];  // level by level from index 1, so that a level's nodes lie in different banks
    u32 others_at[most_places];  // the other keys that come just before each of the slice's
    u16 in_order[most_places];   // the slice's items
    u32 missing;
    bool is_taken_over[tuning::most_slices];
  };

  pairs<Types> home;
  typename Types::codec codec;
  slicing cut;
  slice_claims borrowed;

  static std::size_t longest_on(const device_info& device) {
    const std::size_t fitting = (device.shared_per_block - sizeof(header)) /
                                (Types::key_bytes + Types::value_bytes) / warp_size * warp_size;
    return min<std::size_t>(fitting, most_slices_on(device) * (most_places - 1));
  }

  static slicing cut_of(const device_info& device, int length) {
    const int levels = bit_length(static_cast<u32>(divide_up(length, most_slices_on(device))));
    return {length, max(levels, tuning::fewest_slice_levels)};
  }

  [[nodiscard]] std::size_t shared_bytes() const {
    return sizeof(header) +
           std::size_t{Types::key_bytes + Types::value_bytes} * round_up(cut.length, warp_size);
  }

  PPRIM_DEVICE void operator()() const {
    hw::mark<branch::slices>();
    const claims claimed = borrowed.words();
    const int own = hw::block_index();
    const int own_item = min(start_of(own) + hw::thread_index() % most_places, cut.length - 1);
    const auto own_value = home.values[own_item];
    for_each_in_batches<threads, Types::batch>(
        cut.length, [&](int item) { return home.keys[item]; },
        [&](int item, key loaded) { held().keys[item] = loaded; });
    if (hw::thread_index() < items_of(own)) held().values[own_item] = own_value;
    hw::sync_block();

    // A block that starts late may have loaded keys that were being moved. It ranks them, and writes nothing.
    const u64 own_word = hw::thread_index() == threads - 1 ? claimed.ask_for(own) : 0;
    bool takes_over = false;
    for (int slice = own; slice < hw::grid_blocks(); slice = next_taken_over(slice == own ? 0 : slice + 1)) {
      plant_tree(slice);
      const u64 watched_word = watches() ? claimed.look_at(hw::thread_index()) : 0;
      count_others(slice);
      if (slice == own) {
        if (hw::sync_block_any(claimed.is_claim(own_word))) return;
        takes_over = hw::sync_block_any(watches() && !claimed.is_claim(watched_word)) && claim_the_rest();
      } else {
        hw::sync_block();
      }
      write(slice);
      if (!takes_over) return;
      hw::sync_block();
    }
  }

 private:
  static int most_slices_on(const device_info& device) {
    return min(device.multiprocessors, tuning::most_slices);
  }

  PPRIM_DEVICE static header& head() { return *shared_at<header>(0); }

  [[nodiscard]] PPRIM_DEVICE pairs<Types> held() const {
    key* const keys = shared_at<key>(sizeof(header));
    return {keys, Types::values_at(keys + round_up(cut.length, warp_size))};
  }

  [[nodiscard]] PPRIM_DEVICE int start_of(int slice) const { return slice * cut.slice_items(); }
  [[nodiscard]] PPRIM_DEVICE int items_of(int slice) const {
    return min(cut.length - start_of(slice), cut.slice_items());
  }

  // Several neighbouring lanes share an item, and compare it with all of the slice's. Padding comes last.
  PPRIM_DEVICE void plant_tree(int slice) const {
    const key* const keys = held().keys + start_of(slice);
    const int count = items_of(slice);
    const int sharing = threads >> cut.levels;
    const int item = hw::thread_index() / sharing;
    const ordered own = item < count ? codec(keys[item]) : ~ordered{0};
    u32 rank = 0;
    PPRIM_UNROLL(4)
    for (int other = hw::thread_index() & (sharing - 1); other < count; other += sharing) {
      const ordered theirs = codec(keys[other]);
      rank += theirs < own || (theirs == own && other < item) ? 1 : 0;
    }
    for (int lanes = sharing / 2; lanes > 0; lanes /= 2) rank += hw::shuffle(rank, lane_index() ^ lanes);

    if ((hw::thread_index() & (sharing - 1)) == 0 && item < cut.slice_items()) {
      if (item >= count) rank = item;
      head().tree[((1U << cut.levels) + rank + 1) >> (lowest_bit(rank + 1) + 1)] = own;
      head().in_order[rank] = static_cast<u16>(item);
      head().others_at[item] = 0;
    }
    hw::sync_block();
  }

  PPRIM_DEVICE void count_others(int slice) const {
    constexpr int batch = 4;
    const int start = start_of(slice);
    const int skipped = items_of(slice);
    const int others = cut.length - skipped;
    PPRIM_UNROLL(1)
    for (int first = hw::thread_index(); first < others; first += batch * threads) {
      // An equal key of the slice comes before a later item, as if that were greater by 1.
      ordered bounds[batch];
      bool counts[batch];
      u32 nodes[batch];
      PPRIM_UNROLL()
      for (int i = 0; i < batch; ++i) {
        const int other = min(first + i * threads, others - 1);
        const bool is_later = other >= start;
        bounds[i] = codec(held().keys[other + (is_later ? skipped : 0)]) + (is_later ? 1 : 0);
        counts[i] = first + i * threads < others && !(is_later && bounds[i] == 0);
        nodes[i] = 1;
      }
      PPRIM_UNROLL()
      for (int level = 0; level < tuning::most_slice_levels; ++level) {
        if (level >= tuning::fewest_slice_levels && level >= cut.levels) break;
        PPRIM_UNROLL()
        for (int i = 0; i < batch; ++i) nodes[i] = 2 * nodes[i] + (head().tree[nodes[i]] < bounds[i] ? 1 : 0);
      }
      PPRIM_UNROLL()
      for (int i = 0; i < batch; ++i) {
        if (counts[i]) hw::atomic_add(head().others_at + (nodes[i] - (1U << cut.levels)), 1U);
      }
    }
  }

  PPRIM_DEVICE void write(int slice) const {
    const int place = hw::thread_index();
    const int count = items_of(slice);
    if (place - lane_index() >= count) return;
    u32 in_rows_before = 0;
    for (int other = lane_index(); other < place - lane_index(); other += warp_size)
      in_rows_before += head().others_at[other];
    const u32 rank =
        place + hw::warp_add(in_rows_before) + warp_sums(place < count ? head().others_at[place] : 0);
    if (place >= count) return;
    const auto own = held().get(start_of(slice) + head().in_order[place]);
    home.put(rank, own.key, own.value);
  }

  // Thread `t` watches slice `t`, if that is another block's.
  PPRIM_DEVICE static bool watches() {
    return hw::thread_index() < hw::grid_blocks() && hw::thread_index() != hw::block_index();
  }

  [[nodiscard]] PPRIM_DEVICE bool stays_unclaimed() const {
    const claims claimed = borrowed.words();
    for (int looks = 0; looks < tuning::slice_patience; ++looks) {
      if (!watches() || claimed.is_claim(claimed.look_at(hw::thread_index()))) return false;
    }
    return true;
  }

  // Returns once all slices are claimed, and tells whether this block has had to ask for any.
  [[nodiscard]] PPRIM_DEVICE bool claim_the_rest() const {
    const bool is_missing = stays_unclaimed();
    if (hw::thread_index() == 0) head().missing = 0;
    if (!hw::sync_block_any(is_missing)) return false;

    hw::mark<branch::slices_take_over>();
    const int own = hw::block_index();
    PPRIM_UNROLL(1)
    for (int item = hw::thread_index(); item < cut.length; item += threads) {
      if (item < start_of(own) || item >= start_of(own + 1)) held().values[item] = home.values[item];
    }
    if (is_missing) hw::atomic_add(&head().missing, 1U);
    hw::sync_block();

    // Each running block first asks for its share of the missing slices, and then for what is left.
    const int slice = hw::thread_index();
    const int running = hw::grid_blocks() - static_cast<int>(head().missing);
    const bool is_share = (slice - own) % running == 0;
    const bool is_taken_over = is_missing && (is_share || stays_unclaimed()) && borrowed.words().claim(slice);
    if (slice < hw::grid_blocks()) head().is_taken_over[slice] = is_taken_over;
    hw::sync_block();
    return true;
  }

  [[nodiscard]] PPRIM_DEVICE static int next_taken_over(int slice) {
    while (slice < hw::grid_blocks() && !head().is_taken_over[slice]) ++slice;
    return slice;
  }
};

}  // namespace sort
PPRIM_END_DETAIL
