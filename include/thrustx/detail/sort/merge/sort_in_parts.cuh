// For an array whose sort cannot have its scratch: sort it in parts, and merge those. That takes one copy of
// the rows, as Thrust's own sorts do.
//
// A merge is by ranking (JaJa, "An Introduction to Parallel Algorithms", section 2.4): each row finds its
// place in the other run by a binary search. Neighbours take the same path, so the cache serves most steps.
#pragma once

#include <thrustx/detail/call/driver.hpp>
#include <thrustx/detail/gpu/launcher.cuh>
#include <thrustx/detail/sort/keys/table.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// Two passes over runs of `run_length`, in two launches: to the copy, and back.
template <class Table, class Codec>
struct merge_kernel {
  static constexpr int threads = moving_threads;
  static constexpr int min_blocks = 1;
  static constexpr bool has_values = !std::is_same_v<typename Table::value, no_values>;

  Table rows;
  Codec codec;
  std::size_t length;
  typename Table::item* copied_keys = nullptr;
  typename Table::value* copied_values = nullptr;
  std::size_t run_length = 0;
  bool is_back = false;

  PPRIM_DEVICE void operator()() {
    hw::mark<branch::merge_pass>();
    for_each_in_grid<threads>(0, length, [&](std::size_t position) {
      const std::size_t place = place_of(position);
      if (!is_back) {
        const typename Table::row own = rows.read(position);
        detail::construct(copied_keys + place, own.key);
        if constexpr (has_values) detail::construct(copied_values + place, own.val);
      } else if constexpr (has_values) {
        rows.write(place, {copied_keys[position], copied_values[position]});
      } else {
        rows.write(place, {copied_keys[position]});
      }
    });
  }

 private:
  PPRIM_DEVICE typename Codec::ordered key_at(std::size_t position) {
    return codec(is_back ? copied_keys[position] : detail::read(rows.keys, position));
  }

  // Of equal keys, those of the left run come first.
  PPRIM_DEVICE std::size_t place_of(std::size_t position) {
    const std::size_t run = position / run_length;
    const bool is_right = run % 2 != 0;
    const std::size_t other = min((run ^ 1) * run_length, length);
    const auto own = key_at(position);
    std::size_t low = other;
    PPRIM_UNROLL(1)
    for (std::size_t high = min(other + run_length, length); low < high;) {
      const std::size_t middle = low + (high - low) / 2;
      const auto theirs = key_at(middle);
      if (is_right ? !(own < theirs) : theirs < own) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return position - (is_right ? run_length : 0) + (low - other);
  }
};

/// An algorithm for `run_call`. `sort_of(rows, length)` returns the one for a part.
template <class Table, class Codec, class SortOf>
class sort_in_parts {
 public:
  sort_in_parts(const Table& rows, const Codec& codec, std::size_t length, SortOf sort_of)
      : merge_{rows, codec, length}, sort_of_(sort_of) {
    // Beside the copy, Thrust takes at least a word for each tile of 2,048 rows, and room to align.
    const std::size_t affordable = aligned_size(length * sizeof(typename Table::item)) +
                                   aligned_size(length * value_bytes) + length / 256 + 2 * scratch_alignment -
                                   1;
    do {
      // Quarters take two passes, and so end in the caller's arrays. All parts are aligned as the first is.
      part_length_ = round_up(divide_up(part_length_, 4), sizeof(u128));
    } while (part_length_ - 1 > hw::largest_narrow_count() ||
             (part_length_ > max(length / most_parts, shortest_part) &&
              workspace_bytes(need_of(*this)) > affordable));
  }

  void load(const device_info& device) {
    for (const std::size_t length : {part_length_, last_length()}) sort_of_(merge_.rows, length).load(device);
    launcher_ = launcher<merge_kernel<Table, Codec>>(device);
  }

  void lay_out(scratch_plan& scratch) {
    parts_scratch_ = scratch;
    merge_.copied_keys = scratch.take<typename Table::item>(merge_.length);
    merge_.copied_values = scratch.take<typename Table::value>(value_bytes > 0 ? merge_.length : 0);
    for (const std::size_t length : {part_length_, last_length()}) {
      scratch_plan of_part = parts_scratch_;
      sort_of_(merge_.rows, length).lay_out(of_part);
      scratch.cover(of_part);
    }
  }

  void enqueue(const call_context& call) {
    call_context queued = call;
    queued.wait = false;  // a part's algorithm does not live until the wait
    for (std::size_t first = 0; first < merge_.length; first += part_length_) {
      auto part = sort_of_(merge_.rows.from(first), min(part_length_, merge_.length - first));
      scratch_plan scratch = parts_scratch_;
      part.load(call.device);
      part.lay_out(scratch);
      part.enqueue(queued);
    }
    for (merge_.run_length = part_length_; merge_.run_length < merge_.length || merge_.is_back;
         merge_.run_length *= 2) {
      launcher_.launch_early(merge_, launcher_.blocks_for(merge_.length), 0, call.stream);
      merge_.is_back = !merge_.is_back;
    }
  }

 private:
  static constexpr std::size_t value_bytes =
      merge_kernel<Table, Codec>::has_values ? sizeof(typename Table::value) : 0;

  // No sort takes 32 times its rows' bytes, so beyond these bounds only a fixed overhead would be left.
  static constexpr std::size_t most_parts = 32;
  static constexpr std::size_t shortest_part = 64;

  [[nodiscard]] std::size_t last_length() const { return (merge_.length - 1) % part_length_ + 1; }

  merge_kernel<Table, Codec> merge_;
  SortOf sort_of_;
  std::size_t part_length_ = merge_.length;
  scratch_plan parts_scratch_;
  launcher<merge_kernel<Table, Codec>> launcher_;
};

}  // namespace sort
PPRIM_END_DETAIL
