// One tile's part of a stable pass over a digit: order it in shared memory, and write out each digit's run.
#pragma once

#include <thrustx/detail/sort/block/digit_counts.cuh>
#include <thrustx/detail/sort/keys/pairs.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// Each warp takes up to `Rows` consecutive rows of 32 items. A tile goes through `load`, `count`, `rank`, a
/// block barrier, `stage`, `place`, a barrier and `write`. Ranking keeps the logic units busy and writing the
/// way to memory, so `rank` can write the tile before at the same time. Then `count` holds the barrier before
/// that write. The first `EarlyRows` find their peers in `count` already, while other warps still load.
template <class Types, int Threads, int Rows, int EarlyRows = 0>
class tile_pass {
  using key = typename Types::key;
  using value = typename Types::value;
  static constexpr int warps = Threads / warp_size;
  static_assert(Threads * Rows < 1 << 16, "ranks are held in 16 bits");

 public:
  using picker = digit_picker<typename Types::codec>;

  struct held_keys {
    key in_row[Rows];
  };
  /// Until `rank`, an early row holds its `peer_place` here.
  struct held_ranks {
    static constexpr u32 is_last_peer = 0x8000;

    u32 of_two_rows[(Rows + 1) / 2] = {};

    [[nodiscard]] PPRIM_DEVICE u32 in(int row) const { return of_two_rows[row / 2] >> row % 2 * 16 & 0xffff; }
    PPRIM_DEVICE void add(int row, u32 amount) { of_two_rows[row / 2] += amount << row % 2 * 16; }
    PPRIM_DEVICE void clear(int row) { of_two_rows[row / 2] &= 0xffff0000U >> row % 2 * 16; }
  };

  static std::size_t shared_bytes(int capacity) {
    return sizeof(header) + std::size_t{Types::key_bytes + Types::value_bytes} * capacity;
  }

  static int capacity_within(std::size_t bytes) {
    const auto fitting = static_cast<int>((bytes - sizeof(header)) / (Types::key_bytes + Types::value_bytes));
    return min(fitting & -warp_size, Rows * Threads);
  }

  /// `offset` is where its shared memory begins.
  PPRIM_DEVICE tile_pass(int capacity, int offset) : capacity_(capacity), offset_(offset) {
    PPRIM_ASSERT(capacity > 0 && capacity <= Threads * Rows && capacity % warp_size == 0);
    PPRIM_ASSERT(offset % alignof(header) == 0);
  }

  /// Padding has the last digit and comes last, so it stays out of the way.
  PPRIM_DEVICE static void load(held_keys& keys, const key* from, int items, typename Types::codec codec) {
    const share own(items);
    PPRIM_UNROLL()
    for (int row = 0; row < Rows; ++row)
      keys.in_row[row] = own.has_item(row) ? (from + own.first)[row * warp_size] : codec.last_key();
  }

  /// Thread `d` calls `counted(count)` as soon as it knows how often digit `d` occurs.
  template <class Counted>
  [[nodiscard]] PPRIM_DEVICE held_ranks count(const held_keys& keys, int items, const picker& pick,
                                              Counted counted) const {
    PPRIM_ASSERT(items > 0 && items <= capacity_);
    const share own(items);
    counts().clear();
    held_ranks ranks;
    PPRIM_UNROLL()
    for (int row = 0; row < Rows; ++row) {
      if (!own.has_row(row)) break;
      const u32 digit = pick(keys.in_row[row]);
      counts().count(digit);
      if (row >= EarlyRows) continue;
      const auto among = peer_place::of<digit_bits>(digit);
      ranks.add(row, among.before);
      if (among.is_last) ranks.add(row, held_ranks::is_last_peer);
    }
    if (hw::thread_index() == 0) head().pick = pick;
    const int digit = hw::thread_index();
    const u32 start = counts().accumulate(warps, head().warp_totals, [&](u32 with_padding) {
      const u32 total = with_padding - (digit == digit_values - 1 ? -items & (warp_size - 1) : 0);
      head().runs[digit].size = static_cast<u16>(total);
      counted(total);
    });
    if (digit < digit_values) head().runs[digit].start = static_cast<u16>(start);
    return ranks;
  }

  /// Meanwhile it writes the `staged_items` of the tile before, to an array of fewer than 2^32.
  PPRIM_DEVICE void rank(const held_keys& keys, held_ranks& ranks, int items, const pairs<Types>& to,
                         int staged_items) const {
    const share own(items);
    // Reading the picker anew stops the compiler from holding every digit in a register.
    const picker pick = head().pick;
    const int left_to_write = staged_items - hw::thread_index();
    PPRIM_UNROLL()
    for (int row = 0; row < Rows; ++row) {
      if (row * Threads < left_to_write) write_item<u32>(row * Threads + hw::thread_index(), to, pick);
      if (!own.has_row(row)) continue;
      const u32 digit = pick(keys.in_row[row]);
      if (row < EarlyRows) {
        const u32 early = ranks.in(row);
        ranks.clear(row);
        ranks.add(row, counts().rank(digit, {early & 0xff, (early & held_ranks::is_last_peer) != 0}));
      } else {
        ranks.add(row, counts().rank(digit, peer_place::of<digit_bits>(digit)));
      }
    }
  }

  PPRIM_DEVICE void stage(const held_keys& keys, const held_ranks& ranks, typename Types::values values,
                          int items) const {
    const share own(items);
    // Each value takes the register that its key leaves.
    value own_values[Rows];
    PPRIM_UNROLL()
    for (int row = 0; row < Rows; ++row) {
      if (own.has_item(row)) staged().keys[ranks.in(row)] = keys.in_row[row];
      own_values[row] = own.has_item(row) ? (values + own.first)[row * warp_size] : value{};
    }
    hw::sync_warp();  // or the compiler pairs each load with its store, and waits for each

    PPRIM_UNROLL()
    for (int row = 0; row < Rows; ++row) {
      if (own.has_item(row)) staged().values[ranks.in(row)] = own_values[row];
    }
  }

  /// Thread `d` calls `start_of(count)`, which returns where the items with digit `d` go.
  template <class Start>
  PPRIM_DEVICE void place(Start start_of) const {
    const int digit = hw::thread_index();
    if (digit >= digit_values) return;
    const auto run = head().runs[digit];
    head().moves[digit] = static_cast<std::ptrdiff_t>(start_of(run.size)) - run.start;
  }

  PPRIM_DEVICE void write(const pairs<Types>& to, int items) const {
    const picker pick = head().pick;
    PPRIM_UNROLL(4)
    for (int item = hw::thread_index(); item < items; item += Threads)
      write_item<std::ptrdiff_t>(item, to, pick);
  }

 private:
  // The staged keys and values follow this in shared memory.
  struct alignas(16) header {
    std::ptrdiff_t moves[digit_values];  // from an index in the tile to one in the output
    struct {
      u16 start;
      u16 size;
    } runs[digit_values];
    u32 counts[warps * digit_values];
    u32 warp_totals[digit_values / warp_size];
    picker pick;
  };

  struct share {
    int in_warp;
    int first;  // the lane's first item
    int left;   // from there to the end of the warp's share

    PPRIM_DEVICE explicit share(int items) {
      const auto per_warp = static_cast<int>(divide_up(static_cast<u32>(items), Threads)) * warp_size;
      in_warp = same_in_all_lanes(min(per_warp, items - warp_index() * per_warp));
      first = warp_index() * per_warp + lane_index();
      left = in_warp - lane_index();
    }

    [[nodiscard]] PPRIM_DEVICE bool has_row(int row) const { return row * warp_size < in_warp; }
    [[nodiscard]] PPRIM_DEVICE bool has_item(int row) const { return row * warp_size < left; }
  };

  template <class Position>
  PPRIM_DEVICE void write_item(int item, const pairs<Types>& to, const picker& pick) const {
    const auto own = staged().get(item);
    to.put(static_cast<Position>(head().moves[pick(own.key)]) + item, own.key, own.value);
  }

  [[nodiscard]] PPRIM_DEVICE header& head() const { return *shared_at<header>(offset_); }
  [[nodiscard]] PPRIM_DEVICE digit_counts counts() const { return {head().counts, digit_values}; }

  [[nodiscard]] PPRIM_DEVICE pairs<Types> staged() const {
    key* const keys = shared_at<key>(offset_ + sizeof(header));
    return {keys, Types::values_at(keys + capacity_)};
  }

  int capacity_;
  int offset_;
};

}  // namespace sort
PPRIM_END_DETAIL
