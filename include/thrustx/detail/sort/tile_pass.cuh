// One tile's part of a stable pass over a digit: order it in shared memory, and write each digit's run to its
// place.
#pragma once

#include <thrustx/detail/sort/digit_counts.cuh>
#include <thrustx/detail/sort/pairs.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// Each warp takes up to `Rows` consecutive rows of 32 items. A tile goes through `load`, `order`, a block
/// barrier and `write`. The next may be loaded before that `write`, which hides the latency.
template <class Types, int Threads, int Rows>
class tile_pass {
  using key = typename Types::key;
  using value = typename Types::value;
  static constexpr int warps = Threads / warp_size;

 public:
  using picker = digit_picker<typename Types::codec>;

  struct loaded_keys {
    key in_row[Rows];
  };

  static std::size_t shared_bytes(int capacity) {
    return sizeof(header) + std::size_t{Types::key_bytes + Types::value_bytes} * capacity;
  }

  static int capacity_within(std::size_t bytes) {
    return lesser(
               static_cast<int>((bytes - sizeof(header)) / (Types::key_bytes + Types::value_bytes)) / Threads,
               Rows) *
           Threads;
  }

  /// `offset` is where its shared memory begins.
  PPRIM_DEVICE tile_pass(int capacity, int offset) : capacity_(capacity), offset_(offset) {}

  /// Padding has the last digit and comes last, so it stays out of the way.
  PPRIM_DEVICE static void load(loaded_keys& loaded, const key* keys, int count,
                                typename Types::codec codec) {
    const share own(count);
    PPRIM_UNROLL()
    for (int row = 0; row < Rows; ++row) {
      loaded.in_row[row] =
          row * warp_size < own.left ? (keys + own.first)[row * warp_size] : codec.last_key();
    }
  }

  /// Thread `d` calls `places.counted(count)` as soon as it knows how often digit `d` occurs, and then
  /// `places.start(count)`, which returns where the first of them goes. That may take a while: meanwhile the
  /// other warps rank their rows.
  template <class Places>
  PPRIM_DEVICE void order(const loaded_keys& loaded, typename Types::values values, int count,
                          const picker& pick, Places& places) const {
    const share own(count);
    const digit_counts counts(head().counts, digit_values);
    counts.clear();
    PPRIM_UNROLL()
    for (int row = 0; row < Rows; ++row) {
      if (row * warp_size >= own.in_warp) break;
      counts.count(pick(loaded.in_row[row]));
    }
    if (hw::thread_index() == 0) head().pick = pick;
    const int digit = hw::thread_index();
    u32 total = 0;
    const u32 start = counts.accumulate(warps, head().warp_totals, [&](u32 with_padding) {
      total = with_padding - (digit == digit_values - 1 ? -count & (warp_size - 1) : 0);
      places.counted(total);
    });
    if (digit < digit_values) head().moves[digit] = static_cast<std::ptrdiff_t>(places.start(total)) - start;

    // Reading the picker anew stops the compiler from holding every digit in a register.
    stage_from<0>(loaded, values + own.first, own, counts, picker(head().pick));
  }

  /// With `is_short`, `to` has fewer than 2^32 items, which makes for cheaper addresses.
  PPRIM_DEVICE void write(const pairs<Types>& to, int count, const picker& pick, bool is_short) const {
    const auto write_as = [&](auto index) {
      using position = decltype(index);
      struct placed {
        typename pairs<Types>::pair own;
        position at;
      };
      for_each_in_batches<Threads, sizeof(position) == sizeof(u32) ? 3 : 2>(
          count,
          [&](int item) {
            const auto own = staged().get(item);
            return placed{own, static_cast<position>(head().moves[pick(own.key)]) + item};
          },
          [&](int /*item*/, const placed& next) { to.put(next.at, next.own.key, next.own.value); });
    };
    is_short ? write_as(u32{}) : write_as(std::ptrdiff_t{});
  }

 private:
  // The staged keys and values follow this in shared memory.
  struct alignas(16) header {
    std::ptrdiff_t moves[digit_values];  // from an index in the tile to one in the output
    u32 counts[warps * digit_values];
    u32 warp_totals[digit_values / warp_size];
    picker pick;
  };

  struct share {
    int first;  // the lane's first item
    int left;   // from there to the end of the warp's share
    int in_warp;

    PPRIM_DEVICE explicit share(int count) {
      const auto per_warp = static_cast<int>(divide_up(static_cast<u32>(count), Threads)) * warp_size;
      in_warp = same_in_all_lanes(lesser(per_warp, count - warp_index() * per_warp));
      first = warp_index() * per_warp + lane_index();
      left = in_warp - lane_index();
    }
  };

  // A row's value is loaded into the register that its key leaves, and staged after all later rows are
  // ranked.
  template <int Row>
  PPRIM_DEVICE void stage_from(const loaded_keys& loaded, typename Types::values values, const share& own,
                               const digit_counts& counts, const picker& pick) const {
    if constexpr (Row < Rows) {
      if (Row * warp_size >= own.in_warp) return;
      const u32 rank = counts.rank<digit_bits>(pick(loaded.in_row[Row]));
      staged().keys[rank] = loaded.in_row[Row];
      const value own_value = Row * warp_size < own.left ? values[Row * warp_size] : value{};
      stage_from<Row + 1>(loaded, values, own, counts, pick);
      staged().values[rank] = own_value;
    }
  }

  [[nodiscard]] PPRIM_DEVICE header& head() const { return *shared_at<header>(offset_); }

  [[nodiscard]] PPRIM_DEVICE pairs<Types> staged() const {
    key* const keys = shared_at<key>(offset_ + sizeof(header));
    return {keys, Types::values_at(keys + capacity_)};
  }

  int capacity_;
  int offset_;
};

}  // namespace sort
PPRIM_END_DETAIL
