// The merge path of a list of segments, as in Merrill and Garland, "Merge-based Parallel Sparse Matrix-Vector
// Multiplication" (2016). It takes steps for the items and for the segments, so that even stretches of it
// share out both.
#pragma once

#include <thrustx/detail/gpu/warp.cuh>
#include <thrustx/detail/sort/segmented/bounds.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

class list_path {
 public:
  /// Among more segments than items, an item takes several steps. A few stretches could else hold all items.
  /// Without `counts_items` it takes none, and each step is a segment.
  list_path(const segment_list& list, bool counts_items)
      : list_(list),
        item_shift_(is_sparse() ? bit_length(list.segments / list.array_size) - 1 : 0),
        item_mask_(counts_items ? SIZE_MAX : 0),
        items_per_step_(static_cast<float>(list.array_size) / static_cast<float>(length())),
        segments_per_step_(static_cast<float>(list.segments) / static_cast<float>(length())) {}

  [[nodiscard]] PPRIM_HOST_DEVICE bool counts_items() const { return item_mask_ != 0; }
  [[nodiscard]] PPRIM_HOST_DEVICE const segment_list& list() const { return list_; }
  [[nodiscard]] PPRIM_HOST_DEVICE bool is_sparse() const { return list_.segments > list_.array_size; }
  [[nodiscard]] PPRIM_HOST_DEVICE std::size_t length() const {
    return step_of(list_.segments, list_.array_size);
  }

  /// Of a segment that begins at this position.
  [[nodiscard]] PPRIM_HOST_DEVICE std::size_t step_of(std::size_t segment, std::size_t position) const {
    return (position << item_shift_ & item_mask_) + segment;
  }

  /// Where the path is at this step, if that is in this segment.
  [[nodiscard]] PPRIM_DEVICE std::size_t position_at(std::size_t step, std::size_t segment) const {
    return min((step - segment) >> item_shift_, list_.array_size);
  }

  /// The same, if all segments were equally long.
  [[nodiscard]] PPRIM_DEVICE std::size_t position_near(std::size_t step) const {
    return min(static_cast<std::size_t>(static_cast<float>(step) * items_per_step_), list_.array_size);
  }

  /// The steps that would then hold no more than so many items and segments.
  [[nodiscard]] std::size_t steps_of(int items, int segments) const {
    return static_cast<std::size_t>(1 / max(items_per_step_ / static_cast<float>(items),
                                            segments_per_step_ / static_cast<float>(segments)));
  }

  /// For whole warps: the first segment that begins in a stretch, or later. It may pass over empty ones.
  [[nodiscard]] PPRIM_DEVICE std::size_t first_segment_of(std::size_t begin, std::size_t steps) const {
    if (!counts_items()) return begin;
    if (!list_.is_on_device()) return divide_up(begin, step_of(1, list_.pitch));
    const std::size_t first = warp_search_near(
        static_cast<std::size_t>(static_cast<float>(begin) * segments_per_step_), min(begin, list_.segments),
        [&](std::size_t segment) { return step_of(segment, list_.at(segment).begin) >= begin; });
    if (!is_sparse() || first == list_.segments) return first;
    // Offsets that are padded to a capacity have whole stretches without an item.
    const std::size_t last = min(first + steps, list_.segments - 1);
    return list_.at(last).begin == list_.at(first).begin ? last : first;
  }

 private:
  segment_list list_;
  int item_shift_;
  std::size_t item_mask_;
  float items_per_step_;
  float segments_per_step_;
};

}  // namespace sort
PPRIM_END_DETAIL
