// Sorts up to a few thousand pairs in one block. They stay where they are in shared memory: what comes out is
// each one's rank.
//
// The fast way is a bucket sort. It takes one step, however wide the keys: spread the items over about as
// many bins, by where they lie between the least key and the greatest, and rank each within its bin by
// comparing. Ties go by position, so the order in which atomics are served does not matter. Few items, short
// groups and keys that crowd into few bins are ordered by comparing them all, or digit by digit.
#pragma once

#include <thrustx/detail/sort/block/bin_map.cuh>
#include <thrustx/detail/sort/block/comparison_order.cuh>
#include <thrustx/detail/sort/block/digit_order.cuh>
#include <thrustx/detail/sort/keys/pairs.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

template <class Types, int Threads>
class block_sort {
  using key = typename Types::key;
  using value = typename Types::value;
  using ordered = typename Types::ordered;
  static constexpr int warps = Threads / warp_size;
  static constexpr int bytes_per_item = Types::key_bytes + Types::value_bytes + sizeof(u32);

  // The bins follow this in shared memory, then a word for each item, the keys and the values.
  struct alignas(16) header {
    ordered least[warps];
    ordered least_inverted[warps];
    deciding_bits<ordered, true> bits[warps];

    hw::copy_barrier landed[2];
    u32 warp_totals[warps];
    u32 comparisons[warps];
    u32 before_bins[4];  // the last is 0, the end of the bin before the first
  };

 public:
  using contents = block_contents<ordered>;

  static std::size_t shared_bytes(const block_room& room) {
    return sizeof(header) + std::size_t{warps} * room.digits * sizeof(u32) +
           std::size_t{bytes_per_item} * room.capacity + 2 * bulk_unit;
  }

  static block_room room_within(std::size_t bytes, int most_items, int digits = digit_values) {
    const auto fitting = static_cast<int>((bytes - shared_bytes({0, digits})) / bytes_per_item);
    return {min(min(fitting, most_items), 2 * warps * digits) & -warp_size, digits};
  }

  /// `offset` is where its shared memory begins.
  PPRIM_DEVICE block_sort(typename Types::codec codec, const block_room& room, int offset)
      : codec_(codec), room_(room), offset_(offset) {
    PPRIM_ASSERT(offset % alignof(header) == 0 && room.capacity % warp_size == 0);
    PPRIM_ASSERT(room.capacity <= 2 * most_bins() && room.digits >= digit_values);
  }

  [[nodiscard]] PPRIM_DEVICE int capacity() const { return room_.capacity; }

  [[nodiscard]] PPRIM_DEVICE pairs<Types> items() const {
    auto* const keys = reinterpret_cast<std::byte*>(words() + room_.capacity);
    return {reinterpret_cast<key*>(keys + key_skew_),
            Types::values_at(keys + room_.capacity * sizeof(key) + bulk_unit + value_skew_)};
  }

  /// Takes the `pairs::pair` that `fetch(item)` returns, for each item below `count`. A block barrier must
  /// lie between this and the last sort.
  template <class Fetch>
  PPRIM_DEVICE contents fill(int count, Fetch fetch) const {
    PPRIM_ASSERT(count >= 0 && count <= capacity());
    ordered least = ~ordered{0};
    ordered greatest = 0;
    for_each_in_batches<Threads, Types::batch>(count, fetch, [&](int item, const auto& own) {
      items().put(item, own.key, own.value);
      least = min(least, codec_(own.key));
      greatest = max(greatest, codec_(own.key));
    });
    clear_bins(count);
    return join_bounds(count, least, greatest);
  }

  /// The same for consecutive pairs, and a caller who makes the `contents` itself. Pairs that `are_unwritten`
  /// by this kernel come by TMA, which takes about a tenth off the time of a local sort.
  PPRIM_DEVICE void fill(int count, const pairs<Types>& from, bool are_unwritten) {
    PPRIM_ASSERT(count > 0 && count <= capacity());
    if (hw::has_bulk_copy() && are_unwritten) {
      key_skew_ = skew_of(from.keys);
      if (warp_index() == 0) detail::bulk_load_items(items().keys, from.keys, count, head().landed);
      if constexpr (Types::has_values) {
        value_skew_ = skew_of(from.values);
        if (warp_index() == 1) detail::bulk_load_items(items().values, from.values, count, head().landed + 1);
      }
    } else {
      hw::mark<branch::filled_by_threads>();
      load_pairs<Threads>(from, items(), count);
    }
    clear_bins(count);
    hw::sync_block();
  }

  /// The same for unwritten pairs of these `groups`. It finds the bounds on the keys only if they are needed.
  template <class Groups>
  PPRIM_DEVICE contents fill_groups(int count, const pairs<Types>& from, const Groups& groups) {
    fill(count, from, true);
    if (are_compared(count, groups, 1)) return {count, 0, ~ordered{0}};
    ordered least = ~ordered{0};
    ordered greatest = 0;
    PPRIM_UNROLL(4)
    for (int item = hw::thread_index(); item < count; item += Threads) {
      least = min(least, codec_(items().keys[item]));
      greatest = max(greatest, codec_(items().keys[item]));
    }
    return join_bounds(count, least, greatest);
  }

  /// After `fill`, calls `put(rank, item, pair)` for each item. Neighbouring threads get nearby ranks. A
  /// block that `is_alone` in its call may leave `items()` in another order.
  template <class Groups, class Put>
  PPRIM_DEVICE void sort(const contents& held, const Groups& groups, Put put, bool is_alone = false) const {
    // A single digit is as fast as bins, whatever the keys.
    const bool has_one_digit = held.range < (Groups::is_one ? digit_values : 1);
    if (!are_compared(held.count, groups, 1) && !has_one_digit && sort_by_bins(held, groups, put)) return;
    const u16* order = half_words(0);
    row_swizzle swizzle{};
    if (are_compared(held.count, groups, has_one_digit ? 1 : digits_of(held) + 1)) {
      comparison_order<Types, Threads>{codec_, items().keys, held.count, half_words(0), half_words(1)}.sort(
          groups);
    } else {
      digit_order<Types, Threads> by_digits{codec_,        items(), held.count,         half_words(0),
                                            half_words(1), bins(),  head().warp_totals, head().bits,
                                            head().least};
      by_digits.sort(held.least, held.least + held.range, groups, is_alone);
      order = by_digits.order;
      swizzle = by_digits.swizzle;
    }
    drain(held.count, order, [&](u32 rank, u32 place, const auto& own) { put(rank, swizzle(place), own); });
  }

  /// Calls `put` for the items in the given order.
  template <class Put>
  PPRIM_DEVICE void drain(int count, const u16* order, Put put) const {
    PPRIM_UNROLL(2)
    for (int rank = hw::thread_index(); rank < count; rank += Threads)
      put(rank, order[rank], items().get(order[rank]));
  }

  // Between sorts, a kernel may use these.

  [[nodiscard]] PPRIM_DEVICE u32* bins() const { return shared_at<u32>(offset_ + sizeof(header)); }
  [[nodiscard]] PPRIM_DEVICE u32* warp_totals() const { return head().warp_totals; }
  [[nodiscard]] PPRIM_DEVICE u16* half_words(int half) const {
    return reinterpret_cast<u16*>(words()) + half * room_.capacity;
  }

 private:
  struct alignas(16) bin_quad {
    u32 bin[4];
  };

  [[nodiscard]] PPRIM_DEVICE header& head() const { return *shared_at<header>(offset_); }
  [[nodiscard]] PPRIM_DEVICE int most_bins() const { return warps * room_.digits; }
  [[nodiscard]] PPRIM_DEVICE u32* words() const { return bins() + most_bins(); }
  [[nodiscard]] PPRIM_DEVICE bin_quad* quads() const { return reinterpret_cast<bin_quad*>(bins()); }

  // In whole rows of a warp.
  [[nodiscard]] PPRIM_DEVICE int bin_quads(int count) const {
    return (min(count, most_bins()) + 4 * warp_size - 1) / 4 & -warp_size;
  }

  PPRIM_DEVICE void clear_bins(int count) const {
    PPRIM_UNROLL(1)
    for (int quad = hw::thread_index(); quad < bin_quads(count); quad += Threads) quads()[quad] = {};
    if (hw::thread_index() == 0) head().before_bins[3] = 0;
  }

  // From each thread's least and greatest key. It holds a block barrier.
  [[nodiscard]] PPRIM_DEVICE contents join_bounds(int count, ordered least, ordered greatest) const {
    least = warp_least(least);
    greatest = warp_least(~greatest);
    if (lane_index() == 0) {
      head().least[warp_index()] = least;
      head().least_inverted[warp_index()] = greatest;
    }
    hw::sync_block();
    least = warp_least(head().least[lane_index() % warps]);
    return {count, least, ~warp_least(head().least_inverted[lane_index() % warps]) - least};
  }

  PPRIM_DEVICE static int digits_of(const contents& held) {
    return min(divide_up(bit_length(held.range), digit_bits), tuning::usual_digits);
  }

  // Whether comparing each item with all of its group costs less than so many digits would.
  template <class Groups>
  PPRIM_DEVICE static bool are_compared(int count, [[maybe_unused]] const Groups& groups, int digits) {
    int comparisons = count * count;
    if constexpr (!Groups::is_one) comparisons = groups.comparisons();
    return comparisons <= digits * tuning::direct_comparisons_per_digit(Types::key_bytes, count);
  }

  template <class Groups, class Put>
  PPRIM_DEVICE bool sort_by_bins(const contents& held, const Groups& groups, Put& put) const {
    const bin_map<typename Types::codec, Groups> map(held, groups, most_bins());
    const key* const keys = items().keys;

    const auto place_of = [&](int item) { return map(codec_(keys[item]), item); };

    // Count the items of each bin.
    for_each_in_batches<Threads, 4>(held.count, place_of, [&](int /*item*/, const bin_place& place) {
      hw::atomic_add(bin_at(place), 1U);
    });
    hw::sync_block();
    if (!scan_bins(held, map.is_exact())) return false;
    hw::mark<branch::rank_by_bins>();

    // Group them by bin, each as a word of its fraction and its index. That moves a bin's start to its end.
    for_each_in_batches<Threads, 4>(held.count, place_of, [&](int item, const bin_place& place) {
      words()[hw::atomic_add(bin_at(place), 1U)] = (place.fraction & ~map.index_mask()) | item;
    });
    hw::sync_block();

    // Rank each within its bin.
    const u32* const end = words() + held.count;
    PPRIM_UNROLL(1)
    for (const u32* slot = words() + hw::thread_index(); slot < end; slot += Threads) {
      const u32 word = *slot;
      const u32 item = word & map.index_mask();
      const auto own = items().get(item);
      const u32* const bin = bin_at(map(codec_(own.key), item));
      const u32 start = bin[-1];
      const auto size = static_cast<int>(bin[0] - start);
      u32 rank = start;
      if (map.is_exact()) {
        for_each_in_bin(start, size,
                        [&](bool is_in, u32 other) { hw::count_if(is_in && other < word, rank); });
      } else {
        u32 through = start;  // the words with the same fraction too, this one included
        for_each_in_bin(start, size, [&](bool is_in, u32 other) {
          hw::count_if(is_in && other < word - item, rank);
          hw::count_if(is_in && other <= (word | map.index_mask()), through);
        });
        if (through - rank > 1) rank = start + items_before(start, size, item, map.index_mask());
      }
      PPRIM_ASSERT(rank - start < static_cast<u32>(size));
      put(rank, item, own);
    }
    return true;
  }

  [[nodiscard]] PPRIM_DEVICE u32* bin_at(const bin_place& place) const {
    PPRIM_ASSERT(place.bin < static_cast<u32>(most_bins()));
    return bins() + place.bin;
  }

  // Calls `visit(is_in_bin, word)` for four words at a time, which is all that most bins hold.
  template <class Visit>
  PPRIM_DEVICE void for_each_in_bin(u32 start, int size, Visit visit) const {
    const u32* other = words() + start;
    PPRIM_UNROLL(1)
    do {
      const u32 four[] = {other[0], other[1], other[2], other[3]};
      PPRIM_UNROLL()
      for (int i = 0; i < 4; ++i) visit(i == 0 || size > i, four[i]);
      other += 4;
      size -= 4;
    } while (size > 0);
  }

  // Where two words have the same fraction, only the keys can tell their order.
  [[nodiscard]] PPRIM_DEVICE u32 items_before(u32 start, int size, u32 own_item, u32 index_mask) const {
    hw::mark<branch::close_keys>();
    const ordered own = codec_(items().keys[own_item]);
    u32 before = 0;
    PPRIM_UNROLL(2)
    for (int i = 0; i < size; ++i) {
      const u32 item = words()[start + i] & index_mask;
      hw::count_if(is_before(codec_(items().keys[item]), item, own, own_item), before);
    }
    return before;
  }

  // Turns the bins' sizes into starts, unless ranking within them would take too many comparisons.
  [[nodiscard]] PPRIM_DEVICE bool scan_bins(const contents& held, bool is_exact) const {
    const int all_rows = bin_quads(held.count) / warp_size;
    const int per_warp = divide_up(all_rows, warps);
    const int rows = clamp(all_rows - warp_index() * per_warp, 0, per_warp);
    bin_quad* const own = quads() + warp_index() * per_warp * warp_size + lane_index();
    u32 total = 0;
    u32 comparisons = 0;
    PPRIM_UNROLL(1)
    for (int row = 0; row < rows; ++row) {
      const bin_quad sizes = own[row * warp_size];
      for (const u32 size : sizes.bin) {
        total += size;
        comparisons += size * size;
      }
    }
    total = hw::warp_add(total);
    comparisons = hw::warp_add(comparisons);
    if (lane_index() == 0) {
      head().warp_totals[warp_index()] = total;
      head().comparisons[warp_index()] = comparisons;
    }
    hw::sync_block();
    const u32 affordable = held.count * (is_exact ? digits_of(held) * tuning::comparisons_per_digit
                                                  : tuning::most_inexact_comparisons(Types::key_bytes));
    if (sum_of_first(head().comparisons, warps) > affordable) return false;

    u32 before_row = sum_of_first(head().warp_totals, warp_index());
    PPRIM_UNROLL(1)
    for (int row = 0; row < rows; ++row) {
      bin_quad quad = own[row * warp_size];
      const u32 sum = quad.bin[0] + quad.bin[1] + quad.bin[2] + quad.bin[3];
      u32 start = before_row + warp_sums(sum) - sum;
      before_row += hw::warp_add(sum);
      for (u32& bin : quad.bin) {
        start += bin;
        bin = start - bin;
      }
      own[row * warp_size] = quad;
    }
    hw::sync_block();
    return true;
  }

  typename Types::codec codec_;
  block_room room_;
  int offset_;
  int key_skew_ = 0;
  int value_skew_ = 0;
};

}  // namespace sort
PPRIM_END_DETAIL
