// How a warp loads its items by itself: in rows of 32 consecutive ones, with many loads in flight.
#pragma once

#include <thrustx/detail/gpu/iterators.cuh>
#include <thrustx/detail/gpu/warp.cuh>
#include <thrustx/detail/scan/tuning.cuh>

#include <thrust/device_ptr.h>
#include <thrust/iterator/detail/normal_iterator.h>
#include <thrust/iterator/reverse_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/tuple.h>

PPRIM_BEGIN_DETAIL
namespace scan {

/// Whether `In` only finds addresses in arrays.
template <class In>
inline constexpr bool only_addresses_v = is_plain_pointer_v<In>;
template <class T>
inline constexpr bool only_addresses_v<THRUST_NS_QUALIFIER::device_ptr<T>> = is_plain_pointer_v<T*>;
template <class Pointer>
inline constexpr bool only_addresses_v<THRUST_NS_QUALIFIER::detail::normal_iterator<Pointer>> =
    only_addresses_v<Pointer>;
template <class In>
inline constexpr bool only_addresses_v<THRUST_NS_QUALIFIER::reverse_iterator<In>> = only_addresses_v<In>;
template <class... In>
inline constexpr bool only_addresses_v<THRUST_NS_QUALIFIER::zip_iterator<THRUST_NS_QUALIFIER::tuple<In...>>> =
    (only_addresses_v<In> && ...);

/// Whether reading an `Item` from `In` runs none of the caller's code, so that nobody can see it repeated.
template <class In, class Item = value_of<In>>
inline constexpr bool is_plain_load_v = only_addresses_v<In>&& std::is_trivially_copy_constructible_v<Item> &&
                                        (std::is_same_v<value_of<In>, Item> ||
                                         (std::is_arithmetic_v<value_of<In>> && std::is_arithmetic_v<Item>));

/// Sets `target` to `load(index)` if `index` is at most `last`. Otherwise a `Plain` load repeats the last
/// one, since a branch around it can make each load wait for the one before.
template <bool Plain, class T, class Load>
PPRIM_DEVICE void load_up_to(T& target, int index, int last, Load&& load) {
  if constexpr (Plain) {
    target = load(min(index, last));
  } else if (index <= last) {
    target = load(index);
  }
}

/// Loads `Batch` rows before it uses any. `Whole` ones need no check.
template <int Batch, bool Whole, bool Plain, class Load, class Use>
PPRIM_DEVICE void load_rows(int first_row, int count, Load& load, Use& use) {
  const int first = first_row * warp_size + lane_index();
  decltype(load(0)) loaded[Batch];
  PPRIM_UNROLL()
  for (int i = 0; i < Batch; ++i) {
    if constexpr (Whole) {
      loaded[i] = load(first + i * warp_size);
    } else {
      loaded[i] = std::remove_reference_t<decltype(loaded[i])>();
      load_up_to<Plain>(loaded[i], first + i * warp_size, count - 1, load);
    }
  }
  PPRIM_UNROLL()
  for (int i = 0; i < Batch; ++i) use(first_row + i, loaded[i], Whole || first + i * warp_size < count);
}

/// Advances `row` by batches while they are whole.
template <int Batch, class Load, class Use>
PPRIM_DEVICE void load_whole_rows(int& row, int count, Load& load, Use& use) {
  PPRIM_UNROLL(1)
  for (; (row + Batch) * warp_size <= count; row += Batch)
    load_rows<Batch, true, false>(row, count, load, use);
}

/// Calls `use(row, load(index), true)` for each `index = 32 * row + lane` below `count`. All lanes call `use`
/// together, those past the end with `false`. Only a `Plain` load and its use may be repeated. `Bytes` is
/// what one load holds in registers.
template <int Bytes, bool Plain, class Load, class Use>
PPRIM_DEVICE void for_each_loaded(int count, Load load, Use use) {
  constexpr int batch = clamp(tuning::bytes_in_flight_per_thread / Bytes, 1, tuning::most_loads_in_flight);
  constexpr int short_batch = min(batch, tuning::most_loads_in_flight / (Plain ? 2 : 4));
  const auto rows = static_cast<int>(divide_up(static_cast<u32>(count), warp_size));
  int row = 0;
  if constexpr (Plain && batch > 1) {
    // The last batch steps back over the one before, so that no load needs a check.
    const int whole_rows = rows >= batch && count == rows * warp_size ? rows : 0;
    PPRIM_UNROLL(1)
    for (; row < whole_rows; row += batch)
      load_rows<batch, true, true>(min(row, rows - batch), count, load, use);
  } else if constexpr (batch > 1) {
    // The assembler keeps only four checked loads in flight. Warp tiles have odd numbers of rows.
    load_whole_rows<batch>(row, count, load, use);
    if constexpr (batch > 4) load_whole_rows<batch - 1>(row, count, load, use);
    if constexpr (batch > 8) load_whole_rows<batch / 2 - 1>(row, count, load, use);
  }
  PPRIM_UNROLL(1)
  for (; row < rows; row += short_batch) load_rows<short_batch, false, Plain>(row, count, load, use);
}

/// Takes bits in which lane `l` holds those of the items from `32 * l` on. Returns those of its own items.
PPRIM_DEVICE u32 own_bits(u32 word, int per_thread) {
  PPRIM_ASSERT(per_thread <= warp_size);
  const int first = lane_index() * per_thread;
  const u64 low = hw::shuffle(word, first / warp_size);
  const u64 high = hw::shuffle(word, (first / warp_size + 1) % warp_size);
  return static_cast<u32>((high << 32 | low) >> first % warp_size) & low_bits(per_thread);
}

/// A bit for each of the lane's own items below `count` for which `test(index)` holds.
template <int Bytes, bool Plain, class Test>
PPRIM_DEVICE u32 own_flags(int count, int per_thread, Test test) {
  u32 column = 0;
  for_each_loaded<Bytes, Plain>(count, test, [&](int row, bool flag, bool is_item) {
    if (is_item) column |= u32{flag} << row;
  });
  return own_bits(transpose_bits(column), per_thread);
}

}  // namespace scan
PPRIM_END_DETAIL
