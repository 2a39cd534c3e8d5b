// The reduction, of one segment or of a list: one launch, in which each warp streams one span of the array.
//
// It is CUB's even share of the items, without its second kernel, and with the operands in their order.
// Blocks take their spans by ticket, and post the sum of the segment that goes on past them, as the scan's
// tiles do. The block in which such a segment ends looks back for the rest of it.
#pragma once

#include <thrustx/detail/call/driver.hpp>
#include <thrustx/detail/gpu/block.cuh>
#include <thrustx/detail/gpu/launcher.cuh>
#include <thrustx/detail/reduce/even_share.cuh>
#include <thrustx/detail/reduce/listed_reduce.cuh>
#include <thrustx/detail/scan/initial_value.cuh>
#include <thrustx/detail/scan/look_back.cuh>

PPRIM_BEGIN_DETAIL
namespace reduce {

/// As for a scan. A block holds 24 sums, and a result's slot holds one.
template <class... Sums>
inline constexpr bool fits_v = ((sizeof(Sums) <= scan::tuning::largest_item_bytes) && ...);

template <class List, class Reducer, class Writer>
struct reduce_kernel {
  using sum = typename Reducer::sum_type;
  using carry = scan::carry<sum, !layout::is_one_segment_v<List>>;
  static constexpr int threads = tuning::threads;
  static constexpr int min_blocks = tuning::min_blocks(sizeof(sum));
  static constexpr int warps = threads / warp_size;
  using look_back = scan::look_back<carry, warps>;
  using share = even_share<List, warp_reduce<Reducer>::batch>;

  struct temp_storage {
    typename share::temp_storage shares;
    carry open[warps];  // the segment that goes on past each warp's span
    carry groups[look_back::groups_per_round];
    // The segment that began before the span, and ends in it.
    carry ending[warps];
    std::size_t ending_segment[warps];
    u32 ticket;
  };

  List list;
  Reducer reducer;
  Writer writer;
  scan::tile_status<carry> status;
  u32* next_ticket;  // null for a lone block

  PPRIM_DEVICE void operator()() {
    const share shares(list, shared().shares);
    const u32 ticket = shares.owns_segments() ? 0 : draw_ticket();
    if (!shares.has_work(ticket)) return write_empty_segments();
    const layout::range span = shares.span(ticket);

    // Sum the span, and write the segments that lie within it.
    if constexpr (layout::is_one_segment_v<List>) {
      const carry total = warp_reduce<Reducer>(reducer).of_range(span, warp_size);
      if (lane_index() == 0) {
        detail::construct(shared().open + warp_index(), total);
        detail::construct(shared().ending + warp_index(), span.end == shares.end() ? total : carry());
        shared().ending_segment[warp_index()] = 0;
      }
    } else {
      sum_segments(span, shares.segments());
    }
    hw::sync_block();

    // Post what goes on, and complete what began before.
    if (warp_index() == 0 && shares.has_work(ticket + 1)) {
      const carry total = scan::join_all<warps>(reducer.op, carry(), shared().open, warps);
      if (lane_index() == 0) status.post(ticket, total);
    }
    write_empty_segments();
    const bool completes = shared().ending[warp_index()].is_filled();
    carry before = scan::join_all<warps>(reducer.op, carry(), shared().open, completes ? warp_index() : 0);
    if (ticket > 0 && hw::sync_block_any(completes && !before.is_cut())) {
      hw::mark<branch::segment_across_blocks>();
      before =
          scan::join(reducer.op, look_back().before(ticket, status, reducer.op, shared().groups), before);
    }
    if (completes && lane_index() == 0) {
      writer.write(shared().ending_segment[warp_index()],
                   scan::join(reducer.op, before, shared().ending[warp_index()]).sum, reducer.op);
    }
  }

 private:
  PPRIM_DEVICE static temp_storage& shared() { return *shared_at<temp_storage>(0); }

  [[nodiscard]] PPRIM_DEVICE u32 draw_ticket() const {
    PPRIM_ASSERT(next_ticket != nullptr || hw::grid_blocks() == 1);
    return next_ticket == nullptr ? 0 : draw_only_ticket(next_ticket, &shared().ticket);
  }

  PPRIM_DEVICE void write_empty_segments() {
    for_each_in_grid<threads>(0, list.segments(), [&](std::size_t segment) {
      if (list.at(segment).size() == 0) writer.write_empty(segment);
    });
  }

  PPRIM_DEVICE void sum_segments(const layout::range& span, const layout::range& among) {
    carry* const open = shared().open + warp_index();
    carry* const ending = shared().ending + warp_index();
    if (lane_index() == 0) {
      detail::construct(open, carry{sum(), carry::cut});
      detail::construct(ending, carry());
    }
    hw::sync_warp();
    if (span.size() == 0) return;
    // Only in a bad layout can two segments cross the same end of the span.
    const auto is_first = [](bool mine) { return (hw::ballot(mine) & ~lanes_above()) == 1U << lane_index(); };
    reduce::sum_segments_in(
        span, list, among, reducer,
        [&](bool has_items, std::size_t segment, const layout::range& range, const sum& part) {
          const bool began_before = range.begin < span.begin;
          const bool goes_on = range.end > span.end;
          if (is_first(has_items && goes_on))
            *open = {part, began_before ? carry::filled : carry::filled | carry::cut};
          if (is_first(has_items && began_before && !goes_on)) {
            *ending = {part, carry::filled};
            shared().ending_segment[warp_index()] = segment;
          }
          if (has_items && !began_before && !goes_on) writer.write(segment, part, reducer.op);
          hw::sync_warp();
        });
  }
};

/// The blocks of a reduction of up to `work` items or segments, and their scratch.
template <class Carry>
struct block_plan {
  std::size_t blocks;
  // A lone block needs neither.
  scan::tile_status<Carry> status{};
  u32* next_ticket = nullptr;

  block_plan(const device_info& device, std::size_t work, std::size_t items_per_block = 0) {
    constexpr std::size_t in_one_round =
        scan::look_back<Carry, tuning::threads / warp_size>::groups_per_round * scan::tuning::tiles_per_group;
    const std::size_t wanted =
        divide_up(work, max(items_per_block, tuning::fewest_items_per_block(sizeof(Carry::sum))));
    const std::size_t most =
        min(wanted < tuning::many_batches * in_one_round ? in_one_round : tuning::most_blocks,
            static_cast<std::size_t>(device.multiprocessors) * tuning::blocks_per_multiprocessor);
    blocks = clamp<std::size_t>(wanted, 1, most);
  }

  void lay_out(scratch_plan& scratch) {
    if (blocks == 1) return;
    status = {scratch, blocks, 0, false};
    next_ticket = scratch.take_counters(1);
  }
};

/// An algorithm for `run_call`.
template <class List, class Reducer, class Writer>
class reduction {
  using kernel = reduce_kernel<List, Reducer, Writer>;
  static_assert(fits_v<typename Reducer::sum_type>, "pprim adds sums of at most 896 bytes");

 public:
  reduction(const device_info& device, const List& list, const Reducer& reducer, const Writer& writer)
      : list_(list),
        reducer_(reducer),
        writer_(writer),
        plan_(device, max(list.array_size(), list.segments()), kernel::warps * warp_reduce<Reducer>::batch) {}

  void load(const device_info& device) {
    if (list_.segments() > 0) launch_ = launcher<kernel>(device);
  }

  void lay_out(scratch_plan& scratch) { plan_.lay_out(scratch); }

  void enqueue(const call_context& call) const {
    if (!launch_) return;
    launch_.launch(kernel{list_, reducer_, writer_, plan_.status, plan_.next_ticket},
                   static_cast<int>(plan_.blocks), sizeof(typename kernel::temp_storage), call.stream);
  }

 private:
  List list_;
  Reducer reducer_;
  Writer writer_;
  block_plan<typename kernel::carry> plan_;
  launcher<kernel> launch_;
};

/// Writes `op(init, sum)` of each segment to `out`.
template <class List, class Reducer, class Out, class Seed>
auto totals(const device_info& device, const List& list, const Reducer& reducer, Out out, const Seed& seed) {
  return reduction<List, Reducer, totals_to<Out, Seed>>(device, list, reducer, {out, seed});
}

}  // namespace reduce
PPRIM_END_DETAIL
