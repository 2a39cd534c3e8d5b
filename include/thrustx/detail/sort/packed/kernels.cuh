// The kernels around a packed sort: measure the fields, pack them, and write the sorted rows back.
#pragma once

#include <thrustx/detail/gpu/launcher.cuh>
#include <thrustx/detail/sort/packed/packed_arrays.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// Each block joins what all blocks have measured, so a few large ones are better than many small ones.
inline constexpr int packing_threads = threads_for_callers_code(512);

/// Each block leaves the ranges of the keys that it has read.
template <class Arrays>
struct measure_kernel {
  static constexpr int threads = packing_threads;
  static constexpr int min_blocks = 1;
  using ranges = typename Arrays::ranges;
  static constexpr std::size_t shared_bytes = threads / warp_size * sizeof(ranges);

  Arrays arrays;

  PPRIM_DEVICE void operator()() {
    ranges own{};
    for_each_covered<threads>(
        arrays.list, [&](std::size_t position) { return detail::read(arrays.rows.keys, position); },
        [&](std::size_t /*position*/, const auto& item) {
          bool loses_bits = false;
          const auto key = arrays.codec.encode(item, loses_bits);
          own.join(ranges::of(key, loses_bits));
        });
    own.template join_block<threads>(shared_at<ranges>(0));
    if (hw::thread_index() == 0) arrays.partial_ranges[hw::block_index()] = own;
  }
};

/// Makes the plan, and packs the first round's words.
template <class Arrays>
struct pack_kernel {
  static constexpr int threads = packing_threads;
  static constexpr int min_blocks = 1;
  using ranges = typename Arrays::ranges;
  using plan = typename Arrays::plan;
  using cargo = typename Arrays::cargo;

  struct header {
    ranges per_warp[threads / warp_size];
    plan chosen;
  };
  static constexpr std::size_t shared_bytes = sizeof(header);

  Arrays arrays;
  int measuring_blocks;

  PPRIM_DEVICE void operator()() {
    PPRIM_ASSERT(measuring_blocks <= threads);
    header& head = *shared_at<header>(0);
    ranges all{};
    if (hw::thread_index() < measuring_blocks) all = arrays.partial_ranges[hw::thread_index()];
    all.template join_block<threads>(head.per_warp);
    if (hw::thread_index() == 0) {
      head.chosen = plan::of(all);
      if (hw::block_index() == 0) *arrays.chosen = head.chosen;
    }
    hw::sync_block();

    const plan chosen = head.chosen;
    if constexpr (Arrays::may_be_wide) {
      if (chosen.narrow_bits == 0) return pack_into(arrays.wide, chosen);
    }
    pack_into(arrays.narrow, chosen);
  }

 private:
  template <class Types>
  PPRIM_DEVICE void pack_into(const pairs<Types>& to, const plan& chosen) {
    using value = typename Types::value;
    constexpr bool is_wide = Types::key_bytes > 8;
    is_wide ? hw::mark<branch::wide_packed_key>() : hw::mark<branch::narrow_packed_key>();
    const auto pack = [&](std::size_t position, const typename cargo::item& item) {
      using word = typename Types::key;
      const auto key = arrays.codec(item);
      const bool is_whole = Arrays::most_rounds <= 1 || chosen.is_one_word();
      to.keys[position] =
          is_whole ? chosen.key.template pack<word>(key) : static_cast<word>(chosen.key.pack_part(key, 0));
    };
    const auto read_item = [&](std::size_t position) { return detail::read(arrays.rows.keys, position); };
    const auto read_row = [&](std::size_t position) { return arrays.rows.read(position); };

    if constexpr (cargo::is_argsort) {
      for_each_covered<threads>(arrays.list, read_item, [&](std::size_t position, const auto& item) {
        pack(position, item);
        to.values[position] = static_cast<u32>(position);
      });
    } else if (!chosen.moves_indices && arrays.template is_in_place<Types>()) {
      for_each_covered<threads>(arrays.list, read_item, pack);
    } else {
      for_each_covered<threads>(arrays.list, read_row, [&](std::size_t position, const auto& own) {
        pack(position, own.key);
        if constexpr (Arrays::may_move_indices && Types::has_values) {
          if (chosen.moves_indices) {
            detail::construct(arrays.unsorted + position, own);
            const u32 index[4] = {static_cast<u32>(position)};
            to.values[position] = sort::from_bytes<value>(index);
            return;
          }
        }
        if constexpr (Types::has_values && cargo::template fits<value>)
          to.values[position] = cargo::template load<value>(own);
      });
    }
  }
};

/// Packs the words of a later round, in the order that the rounds before have left.
template <class Arrays>
struct repack_kernel {
  static constexpr int threads = moving_threads;
  static constexpr int min_blocks = 1;

  Arrays arrays;
  int round;

  PPRIM_DEVICE void operator()() {
    const typename Arrays::plan chosen = *arrays.chosen;
    if (round >= chosen.rounds || (round == 0 && chosen.narrow_bits == 0)) return;
    round == 0 ? hw::mark<branch::round_after_narrow>() : hw::mark<branch::later_round>();
    const auto item_at = [&](std::size_t position) {
      const u32 index = arrays.index_at(position, round > 0);
      if constexpr (Arrays::cargo::is_argsort) {
        return ::cuda::std::make_pair(index, detail::read(arrays.rows.keys, index));
      } else {
        return ::cuda::std::make_pair(index, arrays.unsorted[index].key);
      }
    };
    for_each_covered<threads>(arrays.list, item_at, [&](std::size_t position, const auto& own) {
      arrays.wide.put(position,
                      chosen.key.pack_part(arrays.codec(own.second), chosen.narrow_bits + 128 * round),
                      own.first);
    });
  }
};

template <class Arrays>
struct unpack_kernel {
  static constexpr int threads = moving_threads;
  static constexpr int min_blocks = 1;
  using cargo = typename Arrays::cargo;

  Arrays arrays;

  PPRIM_DEVICE void operator()() {
    const typename Arrays::plan chosen = *arrays.chosen;
    if constexpr (Arrays::may_move_indices) {
      if (chosen.moves_indices) return gather(chosen.rounds > 0);
    }
    if constexpr (Arrays::may_be_wide && cargo::template fits<u32>) {
      if (chosen.rounds > 0) return restore(arrays.wide, chosen);
    }
    if constexpr (cargo::template fits<typename Arrays::payload>) restore(arrays.narrow, chosen);
  }

 private:
  PPRIM_DEVICE void gather(bool is_wide) {
    hw::mark<branch::rows_gathered>();
    const auto row_at = [&](std::size_t position) -> typename Arrays::row {
      if constexpr (cargo::is_argsort) {
        return arrays.index_at(position, is_wide);
      } else {
        return arrays.unsorted[arrays.index_at(position, is_wide)];
      }
    };
    for_each_covered<threads>(arrays.list, row_at, [&](std::size_t position, const auto& own) {
      arrays.rows.write(position, own);
    });
  }

  template <class Types>
  PPRIM_DEVICE void restore(const pairs<Types>& from, const typename Arrays::plan& chosen) {
    constexpr bool decodes = cargo::item_bytes == 0;
    if (arrays.template is_in_place<Types>()) {
      if constexpr (decodes) {
        for_each_covered<threads>(
            arrays.list, [&](std::size_t position) { return from.keys[position]; },
            [&](std::size_t position, auto key) {
              arrays.rows.keys[position] = arrays.codec.decode(chosen.key.unpack(key));
            });
      }
      return;
    }
    for_each_covered<threads>(
        arrays.list, [&](std::size_t position) { return from.get(position); },
        [&](std::size_t position, const auto& own) {
          arrays.rows.write(position, cargo::unload(own.value, arrays.codec, chosen.key.unpack(own.key)));
        });
  }
};

}  // namespace sort
PPRIM_END_DETAIL
