// The segments of a sort, with the layout's type erased: its kernels are too large to compile for each.
#pragma once

#include <thrustx/detail/gpu/bulk.cuh>
#include <thrustx/detail/layout/layouts.cuh>

PPRIM_BEGIN_DETAIL
namespace layout {

/// An array of integers of 4 or 8 bytes. Without `data`, all are 0.
struct integer_array {
  const void* data = nullptr;
  bool is_wide = false;
  bool is_signed = false;

  template <class Iterator>
  static constexpr bool takes = is_plain_pointer_v<Iterator>&& std::is_integral_v<value_of<Iterator>> &&
                                (sizeof(value_of<Iterator>) == 4 || sizeof(value_of<Iterator>) == 8);

  template <class Integer>
  static integer_array of(const Integer* data) {
    return {data, sizeof(Integer) == 8, std::is_signed_v<Integer>};
  }

  [[nodiscard]] PPRIM_DEVICE std::size_t clamped_at(std::size_t index, std::size_t array_size) const {
    if (data == nullptr) return 0;
    // Without a branch, the loads of several integers overlap. A narrow one is its own last word.
    const u32* const words = static_cast<const u32*>(data) + (is_wide ? 2 * index : index);
    const u32 first = words[0];
    const u32 last = words[is_wide ? 1 : 0];
    const u64 bits = u64{is_wide ? last : 0} << 32 | first;
    return is_signed && last >> 31 != 0 ? 0 : min<std::size_t>(bits, array_size);
  }

  PPRIM_DEVICE void prefetch(std::size_t first, int count) const {
    const int words = is_wide ? 2 : 1;
    if (data != nullptr) detail::prefetch(static_cast<const u32*>(data) + first * words, count * words);
  }
};

struct segment_list {
  std::size_t segments;
  std::size_t array_size;
  std::size_t longest;
  std::size_t pitch;  // of rows of `longest` items; 0 if the bounds are on the device
  integer_array begins;
  integer_array ends;
  bool has_gaps;
  const bool* skipped = nullptr;  // on the device: whether another method sorts the list after all

  static segment_list of(const rows& all) {
    return {all.count, all.array_size(), all.length, all.pitch, {}, {}, all.pitch != all.length};
  }

  static segment_list of(std::size_t segments, std::size_t array_size, integer_array begins,
                         integer_array ends, bool has_gaps) {
    return {segments, array_size, array_size, 0, begins, ends, has_gaps};
  }

  [[nodiscard]] PPRIM_HOST_DEVICE bool is_on_device() const { return pitch == 0; }

  [[nodiscard]] PPRIM_DEVICE bool is_skipped() const { return skipped != nullptr && *skipped; }

  [[nodiscard]] PPRIM_DEVICE range at(std::size_t segment) const {
    if (!is_on_device()) return {segment * pitch, segment * pitch + longest};
    const std::size_t begin = begins.clamped_at(segment, array_size);
    return {begin, max(begin, ends.clamped_at(segment, array_size))};
  }

  /// For one thread.
  PPRIM_DEVICE void prefetch_bounds(std::size_t first, int count) const {
    if (!is_on_device()) return;
    begins.prefetch(first, count_from(first, segments, count));
    if (has_gaps) ends.prefetch(first, count_from(first, segments, count));
  }

  [[nodiscard]] PPRIM_DEVICE bool covers(std::size_t position) const {
    if (!is_on_device()) return position % pitch < longest;
    std::size_t low = 0;
    for (std::size_t high = segments - 1; low < high;) {
      const std::size_t middle = low + (high - low) / 2;
      if (at(middle).end > position) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    const range found = at(low);
    return position >= found.begin && position < found.end;
  }
};

}  // namespace layout
PPRIM_END_DETAIL
