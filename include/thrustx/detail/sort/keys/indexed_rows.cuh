// The `Columns` (see staging.cuh) of a sort by a comparator.
#pragma once

#include <thrustx/detail/sort/keys/compared.cuh>
#include <thrustx/detail/sort/keys/staging.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// Rows that a block can hold are sorted where they lie.
template <class Table, class Less>
struct plain_rows {
  using types = compared_types<Table, Less>;
  static constexpr bool may_stage = false;

  Table rows;

  [[nodiscard]] typename types::codec codec_for(const Less& less) const { return {less}; }
  static void lay_out(scratch_plan& /*scratch*/, std::size_t /*size*/) {}
  static void lay_out_late(scratch_plan& /*scratch*/, std::size_t /*size*/) {}
  [[nodiscard]] typename types::home words() const { return {rows}; }
  static bool takes(staging_step /*step*/) { return false; }
};

/// Sorts positions, which an argsort writes out and other rows then follow. Keys that a block can hold go
/// with them.
template <class Table, class Less, class Index>
struct indexed_rows {
  using item = typename Table::item;
  using keys_type = decltype(Table::keys);
  static constexpr bool may_stage = true;
  static constexpr bool is_argsort = is_argsort_v<decltype(Table::values)>;
  static constexpr bool moves_keys = is_held_key_v<item>;
  static constexpr bool copies_keys = moves_keys && is_argsort;

  using sorted_table =
      std::conditional_t<moves_keys, table<std::conditional_t<copies_keys, item*, keys_type>, Index*>,
                         table<Index*, no_values>>;
  using types = compared_types<sorted_table, std::conditional_t<moves_keys, Less, less_at<keys_type, Less>>>;
  using follower = std::conditional_t<moves_keys, typename Table::value, typename Table::row>;

  Table rows;
  Index* indices = nullptr;
  item* key_copies = nullptr;
  follower* unsorted = nullptr;

  [[nodiscard]] typename types::codec codec_for(const Less& less) const {
    if constexpr (moves_keys) {
      return {less};
    } else {
      return {{rows.keys, {less}}};
    }
  }

  void lay_out(scratch_plan& scratch, std::size_t size) {
    indices = scratch.take<Index>(size);
    if (copies_keys) key_copies = scratch.take<item>(size);
  }
  void lay_out_late(scratch_plan& scratch, std::size_t size) {
    if (!is_argsort) unsorted = scratch.take<follower>(size);
  }

  [[nodiscard]] typename types::home words() const {
    if constexpr (copies_keys) {
      return {{key_copies, indices}};
    } else if constexpr (moves_keys) {
      return {{rows.keys, indices}};
    } else {
      return {{indices, {}}};
    }
  }

  static bool takes(staging_step step) {
    return step != staging_step::write_keys && (step != staging_step::set_values_aside || !is_argsort);
  }

  PPRIM_DEVICE void run(staging_step step, std::size_t position) {
    if (step == staging_step::copy_in) {
      hw::mark<branch::rows_by_index>();
      PPRIM_ASSERT(sizeof(Index) > sizeof(u32) || position <= hw::largest_narrow_count());
      indices[position] = static_cast<Index>(position);
      if constexpr (copies_keys) detail::construct(key_copies + position, detail::read(rows.keys, position));
    } else if constexpr (is_argsort) {
      rows.write(position, indices[position]);
    } else if constexpr (moves_keys) {
      if (step == staging_step::set_values_aside)
        return detail::construct(unsorted + position, detail::read(rows.values, position));
      rows.values[position] = unsorted[indices[position]];
    } else {
      if (step == staging_step::set_values_aside)
        return detail::construct(unsorted + position, rows.read(position));
      rows.write(position, unsorted[indices[position]]);
    }
  }
};

template <class Table>
inline constexpr bool is_held_row_v =
    !is_argsort_v<decltype(Table::values)> && is_held_key_v<typename Table::item> &&
    is_held_value_v<typename Table::value>;

template <class Table, class Less, class Index>
using compared_columns =
    std::conditional_t<is_held_row_v<Table>, plain_rows<Table, Less>, indexed_rows<Table, Less, Index>>;

}  // namespace sort
PPRIM_END_DETAIL
