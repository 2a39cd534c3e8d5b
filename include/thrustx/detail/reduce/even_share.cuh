// Which span of the array each warp of a reduction takes.
//
// Spans are equal in positions, which takes no work to find. A short list with gaps could then leave most
// warps in the gaps, so there each block adds up the segments' sizes, and spans are equal in items.
#pragma once

#include <thrustx/detail/gpu/block.cuh>
#include <thrustx/detail/layout/layouts.cuh>
#include <thrustx/detail/reduce/branch.cuh>
#include <thrustx/detail/reduce/tuning.cuh>

PPRIM_BEGIN_DETAIL
namespace reduce {

template <class List>
inline constexpr bool may_have_gaps_v = std::is_same_v<List, layout::rows>;
template <class Begins, class Ends, bool Gaps>
inline constexpr bool may_have_gaps_v<layout::ranges<Begins, Ends, Gaps>> = Gaps;

/// All threads of a block make one together. A warp's share is a whole number of batches.
template <class List, std::size_t Batch>
class even_share {
  static constexpr int warps = tuning::threads / warp_size;

 public:
  struct temp_storage {
    std::size_t warp_totals[warps];
    std::size_t bounds[warps + 1];
  };

  PPRIM_DEVICE even_share(List& list, temp_storage& shared)
      : list_(list), shared_(shared), begin_(list.at(0).begin) {
    end_ = max(begin_, list.at(list.segments() - 1).end);
    total_ = end_ - begin_;
    if (counts_items()) {
      hw::mark<branch::shares_by_items>();
      std::size_t own = 0;
      for_own_segments([&](const layout::range& segment) { own += segment.size(); });
      const block_sum<std::size_t> sums = block_sums<tuning::threads>(own, shared.warp_totals);
      items_before_ = sums.before;
      total_ = sums.total;
    }
    share_ = divide_up(divide_up(total_, Batch), hw::grid_blocks() * warps) * Batch;
  }

  [[nodiscard]] PPRIM_DEVICE bool has_work(u32 ticket) const { return share_ * warps * ticket < total_; }

  /// The span of this warp, in the block that has `ticket`.
  [[nodiscard]] PPRIM_DEVICE layout::range span(u32 ticket) const {
    const std::size_t first = share_ * warps * ticket;
    const int warp = warp_index();
    if (!counts_items())
      return {min(begin_ + first + share_ * warp, end_), min(begin_ + first + share_ * (warp + 1), end_)};

    const int thread = hw::thread_index();
    if (thread <= warps && first + share_ * thread >= total_) shared_.bounds[thread] = end_;
    std::size_t before = items_before_;
    for_own_segments([&](const layout::range& segment) {
      for (int bound = 0; bound <= warps; ++bound) {
        const std::size_t offset = first + share_ * bound - before;  // wraps if it lies before the segment
        if (offset < segment.size()) shared_.bounds[bound] = segment.begin + offset;
      }
      before += segment.size();
    });
    hw::sync_block();
    return {shared_.bounds[warp], max(shared_.bounds[warp], shared_.bounds[warp + 1])};
  }

  /// Where the last segment ends.
  [[nodiscard]] PPRIM_DEVICE std::size_t end() const { return end_; }

 private:
  [[nodiscard]] PPRIM_DEVICE bool counts_items() const {
    return may_have_gaps_v<List> && hw::grid_blocks() > 1 &&
           list_.segments() <= tuning::most_counted_segments;
  }

  template <class Visit>
  PPRIM_DEVICE void for_own_segments(Visit visit) const {
    const auto segments = static_cast<int>(list_.segments());
    const int each = divide_up(segments, tuning::threads);
    const int first = hw::thread_index() * each;
    for (int segment = first; segment < min(first + each, segments); ++segment) visit(list_.at(segment));
  }

  List& list_;
  temp_storage& shared_;
  std::size_t begin_;
  std::size_t end_;
  std::size_t total_;  // of positions, or of items
  std::size_t share_;
  std::size_t items_before_ = 0;  // this thread's segments
};

}  // namespace reduce
PPRIM_END_DETAIL
