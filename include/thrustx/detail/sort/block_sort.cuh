// Sorts up to a few thousand pairs in one block.
//
// The fast way takes one step, however wide the keys: spread the items over about as many bins, by where they
// lie between the least key and the greatest, and rank each within its bin by comparing. Ties go by position,
// so the order in which atomics are served does not matter. Keys that crowd into a bin are ranked digit by
// digit instead.
#pragma once

#include <thrustx/detail/sort/digit_plan.cuh>
#include <thrustx/detail/sort/pairs.cuh>
#include <thrustx/detail/sort/stable_ranker.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// The bits that number `count` items.
PPRIM_HOST_DEVICE int index_bits(int count) { return bit_length(static_cast<u32>(count - 1)); }

/// Where an item's group lies. Groups are sorted apart, in one go.
struct group_place {
  u32 tie;        // the item's index within the group
  u32 first_bin;  // the group has 2^bits bins
  int bits;       // enough for `tie`
};

struct one_group {
  int bits;

  PPRIM_DEVICE explicit one_group(int count) : bits(index_bits(count)) {}
  [[nodiscard]] PPRIM_DEVICE int bins() const { return 1 << bits; }
  [[nodiscard]] PPRIM_DEVICE group_place place(int item) const { return {static_cast<u32>(item), 0, bits}; }
  PPRIM_DEVICE static int groups() { return 1; }
  PPRIM_DEVICE static u32 group_of(int /*item*/) { return 0; }
};

/// A thread's item `i` is the block's item `i * Threads + thread`.
template <class Types, int Threads, int Items>
class block_sort {
  using key = typename Types::key;
  using value = typename Types::value;
  using ordered = typename Types::ordered;
  using ranker = stable_ranker<Threads, Items, digit_bits>;
  static constexpr int warps = Threads / warp_size;

  // Two areas follow this in shared memory. The first holds a word for each item, later the sorted keys. The
  // second holds the bins, or the order and counts of the digit ranking, and later the sorted values.
  struct alignas(16) header {
    ordered least[warps];
    ordered least_inverted[warps];
    ordered differing[warps];
    u32 warp_totals[warps];
  };

 public:
  PPRIM_HOST_DEVICE static int most_bins(int capacity) { return 1 << index_bits(capacity); }

  /// The two areas together have at least `borrowed` bytes, for the kernel's own use between sorts.
  static std::size_t shared_bytes(int capacity, std::size_t borrowed = 0) {
    const int for_digits = capacity * static_cast<int>(sizeof(u16)) + ranker::shared_bytes;
    const int for_bins = most_bins(capacity) * static_cast<int>(sizeof(u32));
    const int second = greater(greater(for_digits, for_bins), capacity * Types::value_bytes);
    return sizeof(header) + greater(capacity * sizeof(ordered) + second, borrowed);
  }

  /// The most items that fit in `bytes` of shared memory.
  static int capacity_within(std::size_t bytes) {
    int capacity = Threads * Items;
    while (capacity > Threads && shared_bytes(capacity) > bytes) capacity -= Threads;
    return capacity;
  }

  /// `offset` is where its shared memory begins.
  PPRIM_DEVICE block_sort(typename Types::codec codec, int capacity, int offset)
      : codec_(codec), capacity_(capacity), offset_(offset) {}

  /// Finds each item's place in the sorted order. `count` is at least 1. A block barrier must lie between
  /// this and the last use of the shared memory.
  template <class Groups>
  PPRIM_DEVICE void rank(const key (&keys)[Items], int count, const Groups& groups,
                         u32 (&ranks)[Items]) const {
    ordered least = ~ordered{0};
    ordered greatest = 0;
    each(count, [&](int i, int) {
      least = lesser(least, codec_(keys[i]));
      greatest = greater(greatest, codec_(keys[i]));
    });
    const int quads = round_up(groups.bins(), 4 * warp_size) / 4;
    for (int quad = hw::thread_index(); quad < quads; quad += Threads) second_area<bin_quad>()[quad] = {};
    least = warp_least(least);
    greatest = warp_least(~greatest);
    if (lane_index() == 0) {
      head().least[warp_index()] = least;
      head().least_inverted[warp_index()] = greatest;
    }
    hw::sync_block();
    least = warp_least(head().least[lane_index() % warps]);
    const int range_bits = bit_length(~warp_least(head().least_inverted[lane_index() % warps]) - least);

    if (range_bits == 0) {
      hw::mark("sort.block.all_equal");
      each(count, [&](int i, int item) { ranks[i] = item; });
    } else if (!rank_by_bins(keys, count, groups, least, range_bits, quads, ranks)) {
      rank_by_digits(keys, count, groups, least, range_bits, ranks);
    }
  }

  PPRIM_DEVICE void stage(u32 rank, key own_key, value own_value) const {
    first_area<key>()[rank] = own_key;
    staged_values()[rank] = own_value;
  }

  /// Calls `put(item, key, value)` for the staged pairs, neighbouring threads for neighbouring items.
  template <class Put>
  PPRIM_DEVICE void drain(int count, Put put) const {
    hw::sync_block();
    PPRIM_UNROLL(4)
    for (int item = hw::thread_index(); item < count; item += Threads) {
      put(item, first_area<key>()[item], staged_values()[item]);
    }
  }

  /// After `rank`. It waits until all threads hold their pairs before it puts any, so it may work in place.
  template <class Put>
  PPRIM_DEVICE void store(const key (&keys)[Items], const value (&values)[Items], const u32 (&ranks)[Items],
                          int count, Put put) const {
    hw::sync_block();
    each(count, [&](int i, int) { stage(ranks[i], keys[i], values[i]); });
    drain(count, put);
  }

  template <class Visit>
  PPRIM_DEVICE static void each(int count, Visit visit) {
    for_each_item<Threads, Items>(count, visit);
  }

  template <class T>
  [[nodiscard]] PPRIM_DEVICE T* first_area() const {
    return shared_at<T>(offset_ + sizeof(header));
  }

 private:
  struct alignas(16) bin_quad {
    u32 bin[4];
  };

  // After the scan, a bin's word holds its start, its size and how many items it has taken so far.
  static constexpr int start_bits = 16;
  static constexpr int taken_shift = start_bits + 8;
  static constexpr u32 largest_bin = tuning::bin_items_per_key_byte * sizeof(ordered);
  static_assert(largest_bin < 256);

  [[nodiscard]] PPRIM_DEVICE header& head() const { return *shared_at<header>(offset_); }

  template <class T>
  [[nodiscard]] PPRIM_DEVICE T* second_area() const {
    return reinterpret_cast<T*>(first_area<ordered>() + capacity_);
  }

  [[nodiscard]] PPRIM_DEVICE typename Types::values staged_values() const {
    return Types::values_at(second_area<u8>());
  }

  // Think of the key, less the least, and the tie as one number. Its top bits are the bin; the rest fit a
  // word.
  template <class Groups>
  PPRIM_DEVICE bool rank_by_bins(const key (&keys)[Items], int count, const Groups& groups, ordered least,
                                 int range_bits, int quads, u32 (&ranks)[Items]) const {
    u32* const bins = second_area<u32>();
    ordered* const words = first_area<ordered>();
    const auto word_of = [&](int i, int item) {
      const group_place place = groups.place(item);
      return (codec_(keys[i]) - least) << place.bits | place.tie;
    };

    each(count, [&](int i, int item) {
      const group_place place = groups.place(item);
      const auto from_key =
          static_cast<u32>((codec_(keys[i]) - least) >> greater(range_bits - place.bits, 0));
      ranks[i] = place.first_bin + (from_key << greater(place.bits - range_bits, 0)) +
                 (place.tie >> lesser(range_bits, 31));
      hw::atomic_add(bins + ranks[i], 1U);
    });
    hw::sync_block();
    if (!scan_bins(quads)) return false;
    hw::mark("sort.block.by_bins");

    each(count, [&](int i, int) { ranks[i] = hw::atomic_add(bins + ranks[i], 1U << taken_shift); });
    each(count, [&](int i, int item) {
      words[static_cast<u16>(ranks[i]) + (ranks[i] >> taken_shift)] = word_of(i, item);
    });
    hw::sync_block();

    each(count, [&](int i, int item) {
      const ordered word = word_of(i, item);
      const u32 size = static_cast<u8>(ranks[i] >> start_bits);
      ranks[i] = static_cast<u16>(ranks[i]);
      if (size == 1) return;
      const ordered* other = words + ranks[i];
      const ordered* const end = other + size;
      ranks[i] += (other[0] < word ? 1 : 0) + (other[1] < word ? 1 : 0);
      PPRIM_UNROLL(1)
      for (other += 2; other < end; ++other) ranks[i] += *other < word ? 1 : 0;
    });
    return true;
  }

  // Returns false if a bin is too full.
  [[nodiscard]] PPRIM_DEVICE bool scan_bins(int quads) const {
    const int per_warp = round_up(divide_up(quads, warps), warp_size);
    const int rows = clamp(quads - warp_index() * per_warp, 0, per_warp) / warp_size;
    bin_quad* const own = second_area<bin_quad>() + warp_index() * per_warp + lane_index();
    u32 total = 0;
    u32 largest = 0;
    for (int row = 0; row < rows; ++row) {
      const bin_quad sizes = own[row * warp_size];
      for (const u32 size : sizes.bin) {
        total += size;
        largest = greater(largest, size);
      }
    }
    total = hw::warp_add(total);
    if (lane_index() == 0) head().warp_totals[warp_index()] = total;
    if (hw::sync_block_any(largest > largest_bin)) return false;

    u32 before_row = sum_of_first(head().warp_totals, warp_index());
    PPRIM_UNROLL(2)
    for (int row = 0; row < rows; ++row) {
      bin_quad quad = own[row * warp_size];
      const u32 sum = quad.bin[0] + quad.bin[1] + quad.bin[2] + quad.bin[3];
      u32 start = before_row + warp_sums(sum) - sum;
      before_row += hw::warp_add(sum);
      for (u32& bin : quad.bin) {
        const u32 size = bin;
        bin = start + (size << start_bits);
        start += size;
      }
      own[row * warp_size] = quad;
    }
    hw::sync_block();
    return true;
  }

  // The keys stay where they are in shared memory; only their indices move from digit to digit.
  template <class Groups>
  PPRIM_DEVICE void rank_by_digits(const key (&keys)[Items], int count, const Groups& groups, ordered least,
                                   int range_bits, u32 (&ranks)[Items]) const {
    hw::mark("sort.block.by_digits");
    ordered differing = 0;
    each(count, [&](int i, int) { differing |= codec_(keys[i]) ^ least; });
    differing = block_union<Threads>(differing, head().differing);
    // Subtracting the least key narrows a range that straddles a power of two, but fills gaps between fields.
    const ordered in_range = bits_below<ordered>(range_bits) & ~bits_below<ordered>(lowest_bit(differing));
    const bool subtracts = digits_in(in_range) < digits_in(differing);
    if (subtracts) differing = in_range;

    ordered* const words = first_area<ordered>();
    u16* const order = second_area<u16>();
    each(count, [&](int i, int item) {
      words[item] = codec_(keys[i]) - (subtracts ? least : 0);
      order[item] = static_cast<u16>(item);
    });
    hw::sync_block();

    const ranker by_digit(count, order + capacity_, head().warp_totals);
    constexpr int index_shift = digit_bits + 9;
    for (u32 group_bits = low_bits(index_bits(groups.groups())); differing != 0 || group_bits != 0;) {
      const bool of_key = differing != 0;
      const int shift =
          of_key ? take_lowest_digit<sizeof(ordered)>(differing) : take_lowest_digit<4>(group_bits);
      by_digit.clear();
      by_digit.for_each_row([&](int i, int item) {
        const u32 index = order[lesser(item, count - 1)];
        const u32 digits = of_key ? static_cast<u32>(words[index] >> shift) : groups.group_of(index) >> shift;
        ranks[i] = index << index_shift | by_digit.count(item, digits % digit_values);
      });
      by_digit.accumulate();
      by_digit.for_each_row([&](int i, int item) {
        if (item < count)
          order[by_digit.rank(ranks[i] & low_bits(index_shift))] = static_cast<u16>(ranks[i] >> index_shift);
      });
      hw::sync_block();
    }

    u32* const rank_of = first_area<u32>();
    for (int item = hw::thread_index(); item < count; item += Threads) rank_of[order[item]] = item;
    hw::sync_block();
    each(count, [&](int i, int item) { ranks[i] = rank_of[item]; });
  }

  typename Types::codec codec_;
  int capacity_;
  int offset_;
};

}  // namespace sort
PPRIM_END_DETAIL
