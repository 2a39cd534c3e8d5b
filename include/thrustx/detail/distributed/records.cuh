// The form in which a sort's rows travel: one array, and so one message for each peer, behind any iterators.
#pragma once

#include <thrustx/detail/gpu/block.cuh>
#include <thrustx/detail/gpu/launcher.cuh>
#include <thrustx/detail/sort/keys/table.cuh>

PPRIM_BEGIN_DETAIL
namespace distributed {

/// A record holds the key that a projection gave, the item and the value, with no padding between them.
template <class Table, class Codec>
struct record_format {
  using table = Table;
  using item = typename Table::item;
  using value = typename Table::value;
  using key = typename Codec::ordered;
  using fields = typename Codec::fields;
  static_assert(sort::is_bitwise_v<item> && sort::is_bitwise_v<value>,
                "pprim::distributed sends keys and values as bytes, so they must be trivially copyable");

  static constexpr bool has_value = !std::is_same_v<value, sort::no_values>;
  static constexpr std::size_t item_at = Codec::is_invertible ? 0 : sizeof(key);
  static constexpr std::size_t value_at = item_at + sizeof(item);
  static constexpr std::size_t bytes = value_at + (has_value ? sizeof(value) : 0);

  using unit = sort::word_of_size<bytes&(0 - bytes)>;  // the widest that divides the record
  struct record {
    unit units[bytes / sizeof(unit)];
  };

  Codec codec;

  PPRIM_DEVICE record pack(const typename Table::row& row) {
    record packed;
    auto* const to = reinterpret_cast<std::byte*>(&packed);
    if constexpr (item_at > 0) {
      const key projected = codec(row.key);
      memcpy(to, &projected, sizeof(key));
    }
    memcpy(to + item_at, static_cast<const void*>(&row.key), sizeof(item));
    if constexpr (has_value) memcpy(to + value_at, static_cast<const void*>(&row.val), sizeof(value));
    return packed;
  }

  PPRIM_DEVICE static typename Table::row unpack(record packed) {
    const auto* const from = reinterpret_cast<const std::byte*>(&packed);
    if constexpr (has_value) {
      return {sort::from_bytes<item>(from + item_at), sort::from_bytes<value>(from + value_at)};
    } else {
      return {sort::from_bytes<item>(from + item_at)};
    }
  }

  /// It never calls a projection, and so works on any rank.
  PPRIM_DEVICE key key_of(record packed) {
    if constexpr (item_at > 0) {
      return sort::from_bytes<key>(&packed);
    } else {
      return codec(sort::from_bytes<item>(&packed));
    }
  }
};

template <class Format>
struct pack_kernel {
  static constexpr int threads = sort::moving_threads;
  static constexpr int min_blocks = 1;

  Format format;
  typename Format::table rows;
  layout::segment_list all;
  typename Format::record* records;

  PPRIM_DEVICE void operator()() {
    sort::for_each_covered<threads>(
        all, [&](std::size_t position) { return rows.read(position); },
        [&](std::size_t position, const auto& row) { records[position] = format.pack(row); });
  }
};

/// The first index from `low` at which `is_past` holds, or `high`.
template <class Index, class Predicate>
PPRIM_DEVICE Index partition_point(Index low, Index high, Predicate is_past) {
  PPRIM_UNROLL(1)
  while (low < high) {
    const Index middle = low + (high - low) / 2;
    if (is_past(middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

}  // namespace distributed
PPRIM_END_DETAIL
