// Which span of the array each warp of a reduction takes.
//
// Spans are equal in positions, which takes no work to find. A short list with gaps could then leave most
// warps in the gaps, so there each block adds up the segments' sizes, and spans are equal in items.
//
// Where equal numbers of segments share the items out about as well, each block takes its own segments whole.
// That spares the ticket, the search of the list and the look-back.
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

/// All threads of a block make one together.
template <class List, std::size_t Batch>
class even_share {
  static constexpr int warps = tuning::threads / warp_size;

 public:
  struct temp_storage {
    std::size_t warp_totals[warps];
    std::size_t bounds[warps + 1];
  };

  PPRIM_DEVICE even_share(List& list, temp_storage& shared)
      : list_(list),
        shared_(shared),
        segments_per_block_(divide_up(list.segments(), hw::grid_blocks())),
        begin_(list.at(0).begin) {
    end_ = max(begin_, list.at(list.segments() - 1).end);
    total_ = end_ - begin_;
    std::size_t longest = 0;
    if (may_own_segments()) {
      for (int block = hw::thread_index(); block < hw::grid_blocks(); block += tuning::threads)
        longest = max(longest, extent_of(block).size());
    }
    if (counts_items()) {
      hw::mark<branch::shares_by_items>();
      std::size_t own = 0;
      for_own_segments([&](const layout::range& segment) { own += segment.size(); });
      const block_sum<std::size_t> sums = block_sums<tuning::threads>(own, shared.warp_totals);
      items_before_ = sums.before;
      total_ = sums.total;
    }
    share_ = divide_up(divide_up(total_, Batch), hw::grid_blocks() * warps) * Batch;

    const std::size_t even = share_ * warps;
    if (!may_own_segments() || hw::sync_block_any(longest > even + tuning::uneven_batches * warps * Batch))
      return;
    hw::mark<branch::whole_segments>();
    owns_segments_ = true;
    const layout::range own = extent_of(hw::block_index());
    begin_ = own.begin;
    end_ = own.end;
    total_ = own.size();
    share_ = round_up(divide_up(total_, warps), warp_size);
  }

  /// Then each block is on its own, as if it had the first ticket.
  [[nodiscard]] PPRIM_DEVICE bool owns_segments() const { return owns_segments_; }

  /// The indices of those that may meet this block's spans.
  [[nodiscard]] PPRIM_DEVICE layout::range segments() const {
    return owns_segments_ ? segments_of(hw::block_index()) : layout::range{0, list_.segments()};
  }

  [[nodiscard]] PPRIM_DEVICE bool has_work(u32 ticket) const { return share_ * warps * ticket < total_; }

  /// The span of this warp, in the block that has `ticket`.
  [[nodiscard]] PPRIM_DEVICE layout::range span(u32 ticket) const {
    const std::size_t first = share_ * warps * ticket;
    const int warp = warp_index();
    if (owns_segments_ || !counts_items())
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

  PPRIM_DEVICE static bool may_own_segments() {
    return !layout::is_one_segment_v<List> && hw::grid_blocks() > 1;
  }

  [[nodiscard]] PPRIM_DEVICE layout::range segments_of(int block) const {
    const std::size_t first = min(block * segments_per_block_, list_.segments());
    return {first, min(first + segments_per_block_, list_.segments())};
  }

  [[nodiscard]] PPRIM_DEVICE layout::range extent_of(int block) const {
    const layout::range own = segments_of(block);
    if (own.size() == 0) return {};
    const std::size_t begin = list_.at(own.begin).begin;
    return {begin, max(begin, list_.at(own.end - 1).end)};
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
  std::size_t segments_per_block_;
  bool owns_segments_ = false;
  std::size_t begin_;
  std::size_t end_;
  std::size_t total_;  // of positions, or of items
  std::size_t share_;
  std::size_t items_before_ = 0;  // this thread's segments
};

}  // namespace reduce
PPRIM_END_DETAIL
