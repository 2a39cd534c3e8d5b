// The caller's arrays as rows: what a sort moves, read and written through any iterators.
#pragma once

#include <thrustx/detail/gpu/iterators.cuh>
#include <thrustx/detail/sort/keys/fields.cuh>
#include <thrustx/detail/sort/keys/pairs.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// Whether a copy of its bytes is a copy. A tuple's assignment is not trivial, but does no more than that.
template <class T>
inline constexpr bool is_bitwise_v = std::is_trivially_copyable_v<T>;
template <class... Elements>
inline constexpr bool is_bitwise_v<::cuda::std::tuple<Elements...>> = (is_bitwise_v<Elements> && ...);
template <class First, class Second>
inline constexpr bool is_bitwise_v<::cuda::std::pair<First, Second>> =
    is_bitwise_v<First>&& is_bitwise_v<Second>;

/// For a type that `is_bitwise_v`, which need not have a default constructor.
template <class T>
PPRIM_DEVICE T from_bytes(const void* from) {
  alignas(T) std::byte bytes[sizeof(T)];
  memcpy(bytes, from, sizeof(T));
  return *reinterpret_cast<const T*>(bytes);
}

/// In place of the values: an argsort writes positions here, and leaves the keys as they are.
template <class Indices>
struct written_indices {
  Indices indices;
};

template <class Values>
inline constexpr bool is_argsort_v = false;
template <class Indices>
inline constexpr bool is_argsort_v<written_indices<Indices>> = true;

/// Keys with values.
template <class Keys, class Values>
struct table {
  using item = value_of<Keys>;
  using value = value_of<Values>;
  struct row {
    item key;
    value val;
  };

  Keys keys;
  Values values;

  [[nodiscard]] table from(std::size_t first) const {
    return {keys + static_cast<std::ptrdiff_t>(first), values + static_cast<std::ptrdiff_t>(first)};
  }

  PPRIM_DEVICE row read(std::size_t position) {
    return {detail::read(keys, position), detail::read(values, position)};
  }

  /// In Thrust's order, since either may be seen through the other: plain keys first, other keys last.
  PPRIM_DEVICE void write(std::size_t position, const row& own) {
    if constexpr (std::is_pointer_v<Keys>) keys[position] = own.key;
    values[position] = own.val;
    if constexpr (!std::is_pointer_v<Keys>) keys[position] = own.key;
  }
};

template <class Keys>
struct table<Keys, no_values> {
  using item = value_of<Keys>;
  using value = no_values;
  struct row {
    item key;
  };

  Keys keys;
  no_values values;

  [[nodiscard]] table from(std::size_t first) const {
    return {keys + static_cast<std::ptrdiff_t>(first), {}};
  }
  PPRIM_DEVICE row read(std::size_t position) { return {detail::read(keys, position)}; }
  PPRIM_DEVICE void write(std::size_t position, const row& own) { keys[position] = own.key; }
};

template <class Keys, class Indices>
struct table<Keys, written_indices<Indices>> {
  using item = value_of<Keys>;
  using value = no_values;
  using row = std::size_t;

  Keys keys;
  written_indices<Indices> values;

  PPRIM_DEVICE static row read(std::size_t position) { return position; }
  PPRIM_DEVICE void write(std::size_t position, row source) { values.indices[position] = source; }
};

/// Of kernels that only move items. Several blocks fill a multiprocessor.
inline constexpr int moving_threads = 256;

/// For all threads of the grid: calls `use(position, fetch(position))` for each position that a segment
/// covers. A thread has up to 64 bytes in flight, which the memory's latency needs.
template <int Threads, class Fetch, class Use>
PPRIM_DEVICE void for_each_covered(const segment_list& list, Fetch fetch, Use use) {
  constexpr std::size_t batch = min<std::size_t>(64 / sizeof(decltype(fetch(0))), 4);
  const std::size_t stride = std::size_t{Threads} * hw::grid_blocks();
  const std::size_t end = list.at(list.segments - 1).end;
  std::size_t position = list.at(0).begin + std::size_t{Threads} * hw::block_index() + hw::thread_index();
  if constexpr (batch > 1) {
    PPRIM_UNROLL(1)
    for (; !list.has_gaps && position + (batch - 1) * stride < end; position += batch * stride)
      sort::fetch_then_use(position, stride, SIZE_MAX, fetch, use, std::make_index_sequence<batch>());
  }
  PPRIM_UNROLL(1)
  for (; position < end; position += stride) {
    if (!list.has_gaps || list.covers(position)) use(position, fetch(position));
  }
}

}  // namespace sort
PPRIM_END_DETAIL
