// One read of the big segments' keys: the counts of the planned digits, the bits that decide, and whether the
// keys are sorted already. If the plan missed a bit, it is made anew, and the keys are counted again.
#pragma once

#include <thrustx/detail/gpu/device.hpp>
#include <thrustx/detail/sort/keys/key_reader.cuh>
#include <thrustx/detail/sort/radix/big_segments.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

template <class Codec>
struct histogram_kernel {
  using types = pair_types<Codec, no_values>;
  using ordered = typename types::ordered;
  static constexpr int threads = tuning::pass_threads;
  static constexpr int min_blocks = 1;
  static constexpr int batch_items = 64 / sizeof(ordered);

  // The counts follow this in shared memory.
  struct alignas(16) header {
    deciding_bits<ordered> bits[threads / warp_size];
    digit_plan plan;
    u32 tickets[2];
  };

  big_segments list;
  double_buffer<types> sides;
  Codec codec;
  tile_statuses statuses;
  int count_words;  // in shared memory

  static int count_words_on(const device_info& device) {
    return static_cast<int>(min(device.shared_per_block - sizeof(header), tuning::histogram_shared_bytes) /
                            sizeof(u32));
  }

  [[nodiscard]] std::size_t shared_bytes() const { return sizeof(header) + count_words * sizeof(u32); }

  /// Shares are drawn by ticket, all for the count and then all for the recount. So a block that waits
  /// between the two waits only for running ones.
  PPRIM_DEVICE void operator()() const {
    const auto shares = static_cast<u32>(hw::grid_blocks());
    ticket_taker tickets(&list.head->next_share, head().tickets);
    tickets.draw();
    if (list.size() == 0) return;
    for (u32 ticket = tickets.take(); ticket < 2 * shares; tickets.draw(), ticket = tickets.take()) {
      const bool is_recount = ticket >= shares;
      if (is_recount) {
        await_count(&list.head->concluded_entries, list.size());
        if (list.head->has_recounts == 0) return;
      }
      list.for_each_part(ticket - (is_recount ? shares : 0),
                         [&](u32 entry, std::size_t from, std::size_t to) {
                           big_segment& segment = list.entries[entry];
                           if (is_recount && segment.needs_recount == 0) return;
                           if (hw::thread_index() == 0) head().plan = segment.plan;
                           const key_findings<types> found = count_digits(entry, from, to, is_recount);
                           if (is_recount) return hw::mark<branch::recount>();
                           clear_tile_statuses(segment, from, to);
                           if (report(segment, found, to - from)) conclude(entry);
                         });
    }
  }

 private:
  using bit_words = words_of<deciding_bits<ordered>>;

  PPRIM_DEVICE static header& head() { return *shared_at<header>(0); }

  PPRIM_DEVICE key_findings<types> count_digits(u32 entry, std::size_t from, std::size_t to,
                                                bool is_recount) const {
    const big_segment& segment = list.entries[entry];
    const typename types::key* const keys = sides[segment.side].keys + segment.range.begin;
    const std::size_t length = segment.range.size();
    key_findings<types> found{codec(keys[0]), is_recount};

    // Where there is room, each lane has its own copy of the counts, in its own bank.
    const int digits = segment.plan.passes;
    PPRIM_ASSERT(digits <= types::key_bytes && digits * digit_values <= count_words);
    const int copy_bits =
        bit_length(static_cast<u32>(min(count_words / (max(digits, 1) * digit_values), warp_size))) - 1;
    u32* const copies = shared_at<u32>(sizeof(header));
    for (int i = hw::thread_index(); i < digits * digit_values << copy_bits; i += threads) copies[i] = 0;
    hw::sync_block();

    u32* const own = copies + (lane_index() & low_bits(copy_bits));
    const u32 stride = sizeof(u32) << copy_bits;
    read_keys<threads, batch_items, types>(
        keys, from, to, codec, [&](const auto& batch, int valid, std::size_t first) {
          found.template take<threads>(batch, valid, first, keys, length, codec);
          PPRIM_UNROLL(1)
          for (int digit = 0; digit < digits; ++digit) {
            const digit_place place = head().plan.template place_of<Codec>(digit);
            auto* const of_digit = reinterpret_cast<std::byte*>(own) + digit * digit_values * stride;
            PPRIM_UNROLL()
            for (int i = 0; i < batch_items; ++i) {
              if (i < valid)
                hw::atomic_add(reinterpret_cast<u32*>(of_digit + place.in<Codec>(batch[i]) * stride), 1U);
            }
          }
        });
    hw::sync_block();

    for (int i = hw::thread_index(); i < digits * digit_values; i += threads) {
      u64 total = 0;
      PPRIM_UNROLL(8)
      for (int copy = 0; copy < 1 << copy_bits; ++copy)
        total += copies[(i << copy_bits) + ((i + copy) & low_bits(copy_bits))];
      if (total != 0) hw::atomic_add(list.histogram(entry, 0) + i, total);
    }
    hw::sync_block();
    return found;
  }

  // Of the tiles that begin in this part.
  PPRIM_DEVICE void clear_tile_statuses(const big_segment& segment, std::size_t from, std::size_t to) const {
    const std::size_t per_tile = statuses.bytes_per_tile() / sizeof(u32);
    const std::size_t end = (segment.first_tile + divide_up(to, list.tile_items)) * per_tile;
    for (std::size_t word =
             (segment.first_tile + divide_up(from, list.tile_items)) * per_tile + hw::thread_index();
         word < end; word += threads) {
      static_cast<u32*>(statuses.words)[word] = 0;
    }
  }

  // Returns whether this part was the segment's last.
  PPRIM_DEVICE static bool report(big_segment& segment, const key_findings<types>& found, u64 items) {
    const bool unsorted = hw::sync_block_any(found.unsorted);
    const bit_words bits(block_union<threads>(found.bits, head().bits));
    bool is_last = false;
    if (hw::thread_index() == 0) {
      PPRIM_UNROLL()
      for (int i = 0; i < bit_words::count; ++i) hw::atomic_or(segment.bits + i, bits.word[i]);
      if (unsorted) hw::atomic_or(&segment.unsorted, 1U);
      hw::fence();
      is_last = hw::atomic_add(&segment.counted_items, items) + items == segment.range.size();
      hw::fence();
    }
    return hw::sync_block_any(is_last);
  }

  PPRIM_DEVICE void conclude(u32 entry) const {
    big_segment& segment = list.entries[entry];
    bool recounts = false;
    if (hw::thread_index() == 0) {
      bit_words found;
      PPRIM_UNROLL()
      for (int i = 0; i < bit_words::count; ++i) found.word[i] = hw::peek(segment.bits + i);
      deciding_bits<ordered> bits{};
      found.copy_to(bits);

      digit_plan& plan = head().plan;
      if (hw::peek(&segment.unsorted) == 0) {
        hw::mark<branch::histogram_finds_sorted>();
        plan.lay_over<Codec>(ordered{0}, 0, segment.side);
      } else if (!plan.covers<Codec>(bits.mask())) {
        plan.lay_over<Codec>(bits.mask(), segment.split_shift, segment.side);
        recounts = true;
        hw::post(&list.head->has_recounts, 1U);
      }
      segment.plan = plan;
      segment.needs_recount = recounts ? 1 : 0;
      hw::atomic_or(&list.head->steps_taken, low_bits(plan.steps()));
    }
    if (hw::sync_block_any(recounts)) {
      for (int i = hw::thread_index(); i < types::key_bytes * digit_values; i += threads)
        list.histogram(entry, 0)[i] = 0;
      hw::sync_block();
    }
    announce(&list.head->concluded_entries, 1);
  }
};

}  // namespace sort
PPRIM_END_DETAIL
