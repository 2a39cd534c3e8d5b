// Finds out, within a kernel, whether an array is sorted already.
#pragma once

#include <thrustx/detail/sort/keys/key_reader.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// Each block that takes part gets the same answers, as long as no key moves.
template <class Types, int Threads>
struct order_check {
  const typename Types::key* keys;
  u32 length;
  typename Types::codec codec;

  /// Looks at one key for each thread. Few unsorted arrays pass.
  [[nodiscard]] PPRIM_DEVICE bool is_sample_sorted() const {
    const auto own = codec(keys[hw::thread_index() * (length / Threads)]);
    const auto before = shuffle_up(own, 1);
    return !hw::sync_block_any(lane_index() > 0 && own < before);
  }

  /// Reads all keys, in `parts` that the blocks draw by ticket. The three counters start at zero, and `slots`
  /// is for a `ticket_taker`.
  PPRIM_DEVICE bool read_all(u32 parts, u32* next_part, u32* read_parts, u32* descents, u32* slots) const {
    constexpr int batch_items = 64 / sizeof(typename Types::ordered);
    const u32 part_items = divide_up(length, parts);
    ticket_taker tickets(next_part, slots);
    tickets.draw();
    for (u32 part = 0; (part = tickets.take()) < parts;) {
      const u32 begin = min(part * part_items, length);
      const int count = count_from(begin, length, part_items);
      if (hw::thread_index() == Threads - 1) prefetch(keys + begin, count);
      key_findings<Types> found{0, false};
      read_keys<Threads, batch_items, Types>(
          keys, begin, begin + count, codec, [&](const auto& batch, int valid, std::size_t first) {
            found.template take<Threads>(batch, valid, first, keys, length, codec);
          });
      tickets.draw();
      if (hw::sync_block_any(found.unsorted) && hw::thread_index() == 0) hw::post(descents, 1U);
      announce(read_parts, 1);
    }
    await_count(read_parts, parts);
    const bool descends = hw::thread_index() == 0 && hw::peek(descents) != 0;
    if (hw::thread_index() == 0) hw::fence();  // before the caller lets others clear the counters
    return !hw::sync_block_any(descends);
  }
};

}  // namespace sort
PPRIM_END_DETAIL
