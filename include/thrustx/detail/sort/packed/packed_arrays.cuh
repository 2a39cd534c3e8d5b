// What a packed sort hands to the methods for plain words.
//
// The packed key is a narrow word if it fits 64 bits, and else a wide one of 128. A longer key takes several
// rounds, from its lowest bits up, of which the first may be narrow. Beside the key travels either the cargo,
// which is all of a row that the key cannot restore, or else the row's index into a copy of the rows. The
// device chooses all this.
#pragma once

#include <thrustx/detail/sort/keys/packing.cuh>
#include <thrustx/detail/sort/keys/staging.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// The parts of a row that its packed key does not hold, as bytes without padding.
template <class Table, class Codec>
struct cargo_of {
  using item = typename Table::item;
  using value = typename Table::value;
  using row = typename Table::row;

  static constexpr bool is_argsort = is_argsort_v<decltype(Table::values)>;
  static constexpr bool has_value = !std::is_same_v<value, no_values>;
  static constexpr std::size_t item_bytes = Codec::is_invertible ? 0 : sizeof(item);
  static constexpr std::size_t bytes = item_bytes + (has_value ? sizeof(value) : 0);

  template <class Word>
  static constexpr bool fits = !is_argsort && is_bitwise_v<item> && is_bitwise_v<value> &&
                               bytes <= (std::is_same_v<Word, no_values> ? 0 : sizeof(Word));

  template <class Word>
  PPRIM_DEVICE static Word load([[maybe_unused]] const row& own) {
    Word word{};
    if constexpr (item_bytes > 0) memcpy(&word, static_cast<const void*>(&own.key), item_bytes);
    if constexpr (has_value)
      memcpy(reinterpret_cast<std::byte*>(&word) + item_bytes, static_cast<const void*>(&own.val),
             sizeof(value));
    return word;
  }

  template <class Word>
  PPRIM_DEVICE static row unload(const Word& word, const Codec& codec,
                                 const typename Codec::ordered& fields) {
    const auto key = [&] {
      if constexpr (item_bytes > 0) {
        return sort::from_bytes<item>(&word);
      } else {
        return codec.decode(fields);
      }
    };
    if constexpr (has_value) {
      return {key(), sort::from_bytes<value>(reinterpret_cast<const std::byte*>(&word) + item_bytes)};
    } else {
      return {key()};
    }
  }
};

template <class Table, class Codec>
struct packed_arrays {
  using cargo = cargo_of<Table, Codec>;
  using fields = typename Codec::fields;
  using row = typename Table::row;
  using ranges = field_ranges<typename Codec::word, fields::count>;

  static constexpr bool may_be_wide = fields::bytes > 8;
  static constexpr int most_rounds = may_be_wide ? divide_up(fields::bytes, sizeof(u128)) : 0;
  static constexpr bool may_lose_bits = Codec::is_invertible && fields::has_floats;

  // Only the narrow word, which most keys fit, is compiled for each size of cargo.
  using payload = std::conditional_t<
      cargo::template fits<no_values> && !may_lose_bits && most_rounds <= 1, no_values,
      std::conditional_t<cargo::template fits<u128>,
                         value_word<round_up(clamp<std::size_t>(cargo::bytes, 1, 16), 4)>, u32>>;
  using narrow_types = pair_types<
      key_codec<
          std::conditional_t<fields::bytes <= 4 && !std::is_same_v<typename fields::first, float>, u32, u64>,
          false>,
      payload>;
  using wide_types = pair_types<key_codec<u128, false>, u32>;

  static constexpr bool may_move_indices = !cargo::template fits<payload> || may_lose_bits ||
                                           most_rounds > 1 || (may_be_wide && !cargo::template fits<u32>);

  /// What the device has chosen.
  struct plan {
    packing<typename Codec::word, fields::count, typename fields::first> key;
    int narrow_bits;  // the lowest, which the narrow sort takes
    int rounds;       // of wide words
    bool moves_indices;
    bool skips[1 + most_rounds];  // the narrow sort, and each round

    [[nodiscard]] PPRIM_DEVICE bool is_one_word() const { return key.total_bits <= 128; }

    PPRIM_DEVICE static plan of(const ranges& all) {
      plan chosen{decltype(key)::of(all), 64, 0, false, {}};
      const int bits = chosen.key.total_bits;
      if (may_be_wide && bits > 64) {
        if ((bits - 1) % 128 >= 64) chosen.narrow_bits = 0;
        chosen.rounds = divide_up(bits - chosen.narrow_bits, 128);
      }
      chosen.key.lead_by_value(all, chosen.rounds > 0 ? 128 : 8 * narrow_types::key_bytes);
      // NOLINTNEXTLINE(misc-redundant-expression): the payload may be a u32
      const bool fits = chosen.rounds == 0 ? cargo::template fits<payload> : cargo::template fits<u32>;
      chosen.moves_indices =
          !fits || !chosen.is_one_word() || (may_lose_bits && (all.flags & ranges::loses_bits) != 0);
      chosen.skips[0] = chosen.narrow_bits == 0;
      PPRIM_UNROLL()
      for (int round = 1; round <= most_rounds; ++round) chosen.skips[round] = round > chosen.rounds;
      return chosen;
    }
  };

  segment_list list;
  Table rows;
  Codec codec;

  ranges* partial_ranges = nullptr;  // one for each block that measures
  plan* chosen = nullptr;
  pairs<narrow_types> narrow{};
  pairs<wide_types> wide{};
  row* unsorted = nullptr;
  bool is_cargo_in_place = false;  // whether `narrow.values` is the caller's array

  void lay_out(scratch_plan& scratch, int measuring_blocks) {
    const std::size_t size = list.array_size;
    partial_ranges = scratch.take<ranges>(measuring_blocks);
    chosen = scratch.take<plan>(1);
    wide.keys = reinterpret_cast<u128*>(
        scratch.take<std::conditional_t<may_be_wide, u128, typename narrow_types::key>>(size));
    narrow.keys = reinterpret_cast<typename narrow_types::key*>(wide.keys);
    if constexpr (narrow_types::has_values) {
      narrow.values = cargo_array();
      is_cargo_in_place = narrow.values != nullptr;
      if (!is_cargo_in_place) narrow.values = scratch.take<payload>(size);
    }
    if constexpr (std::is_same_v<payload, u32>) {
      wide.values = narrow.values;
    } else if constexpr (may_be_wide) {
      wide.values = scratch.take<u32>(size);
    }
    if (may_move_indices && !cargo::is_argsort) unsorted = scratch.take<row>(size);
  }

  /// An index is the first word of its payload.
  [[nodiscard]] PPRIM_DEVICE u32 index_at(std::size_t position, [[maybe_unused]] bool is_wide) const {
    if constexpr (narrow_types::has_values) {
      if (!is_wide) return *reinterpret_cast<const u32*>(narrow.values + position);
    }
    return wide.values[position];
  }

  template <class Types>
  [[nodiscard]] PPRIM_DEVICE bool is_in_place() const {
    return is_cargo_in_place && std::is_same_v<typename Types::value, payload>;
  }

 private:
  // The caller's array, if the cargo is just that and can be sorted where it lies.
  [[nodiscard]] payload* cargo_array() const {
    const auto as_payload = []([[maybe_unused]] auto array) -> payload* {
      if constexpr (is_plain_pointer_v<decltype(array)>) {
        if (sizeof(*array) == sizeof(payload) && detail::address_of(array) % alignof(payload) == 0)
          return reinterpret_cast<payload*>(array);
      }
      return nullptr;
    };
    if constexpr (!cargo::template fits<payload> || cargo::bytes == 0 ||
                  (cargo::item_bytes > 0 && cargo::has_value)) {
      return nullptr;
    } else if constexpr (cargo::has_value) {
      return as_payload(rows.values);
    } else {
      return as_payload(rows.keys);
    }
  }
};

}  // namespace sort
PPRIM_END_DETAIL
