// For an array whose sort cannot have its scratch: sort it in parts, and merge those. That takes one copy of
// the rows, as Thrust's own sorts do.
#pragma once

#include <thrustx/detail/call/driver.hpp>
#include <thrustx/detail/sort/parts/merge_passes.cuh>

#include <array>

PPRIM_BEGIN_DETAIL
namespace sort {

/// An algorithm for `run_call`. `sort_of(rows, length)` returns the one for a part.
template <class Table, class Less, class SortOf>
class sort_in_parts {
  using types = compared_types<Table, Less>;
  using passes = merge_passes<types>;

 public:
  /// It may take `slack` bytes more than the merge does, to have fewer parts.
  sort_in_parts(const Table& rows, const Less& less, std::size_t length, std::size_t slack, SortOf sort_of)
      : input_{segment_list::of({1, length, length}), {less}, {rows}}, sort_of_(sort_of) {
    // Halve the parts until they need no more than the merge.
    const auto takes_too_much = [&] {
      return workspace_bytes(need_of(*this)) > workspace_bytes_of(passes_) + slack;
    };
    do {
      const std::size_t half = divide_up(part_length_, 2);
      part_length_ = round_up(half, half > passes::tile_items ? passes::tile_items : shortest_part);
      passes_ = {length, part_length_};
    } while (part_length_ > shortest_part &&
             (part_length_ - 1 > hw::largest_narrow_count() || takes_too_much()));
  }

  void load(const device_info& device) {
    for (const std::size_t length : part_lengths()) sort_of_(input_.home.rows, length).load(device);
    passes_.load(device);
  }

  void lay_out(scratch_plan& scratch) {
    parts_scratch_ = scratch;
    passes_.lay_out(scratch);
    counter_count_ = 0;
    for (const std::size_t length : part_lengths()) {
      auto part = sort_of_(input_.home.rows, length);
      counter_count_ = max(counter_count_, detail::need_of(part).counters);
    }
    counters_ = parts_scratch_.take_dirty_counters(counter_count_);
    for (const std::size_t length : part_lengths()) {
      scratch_plan of_part = parts_scratch_;
      sort_of_(input_.home.rows, length).lay_out(of_part);
      scratch.cover(of_part);
    }
  }

  void enqueue(const call_context& call) {
    if (counter_count_ > 0)
      check(cudaMemsetAsync(counters_, 0, counter_count_ * sizeof(u32), call.stream),
            "pprim: clearing scratch memory");
    call_context queued = call;
    queued.wait = false;  // a part's algorithm does not live until the wait
    for (std::size_t first = 0; first < length(); first += part_length_) {
      auto part = sort_of_(input_.home.rows.from(first), min(part_length_, length() - first));
      scratch_plan scratch = parts_scratch_;
      part.load(call.device);
      part.lay_out(scratch);
      part.enqueue(queued);
    }
    passes_.enqueue(call, input_);
  }

 private:
  // Its multiples keep all parts aligned as the first is, and so their scratch the same.
  static constexpr std::size_t shortest_part = 16;

  [[nodiscard]] std::size_t length() const { return input_.list.longest; }
  [[nodiscard]] std::array<std::size_t, 2> part_lengths() const {
    return {min(part_length_, length()), (length() - 1) % part_length_ + 1};
  }

  sort_input<types> input_;
  SortOf sort_of_;
  std::size_t part_length_ = length();
  scratch_plan parts_scratch_;
  u32* counters_ = nullptr;
  std::size_t counter_count_ = 0;
  passes passes_{length(), length()};
};

}  // namespace sort
PPRIM_END_DETAIL
