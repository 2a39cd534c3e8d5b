// Binary searches of one sorted haystack for many needles.
//
// Needles are often sorted, so a block guesses that those of its tile lie between the first and the last. It
// finds these two, and copies the haystack between them into shared memory, or evenly spaced samples of it.
// If the two lie far apart, the needles are in no order, and it holds samples of the whole haystack. Each
// needle searches this window first, and then whatever the window leaves open in the haystack itself. So any
// order of needles gives the right result, and needles are never compared with each other, which the
// comparator need not allow.
#pragma once

#include <thrustx/detail/call/driver.hpp>
#include <thrustx/detail/gpu/async_copy.cuh>
#include <thrustx/detail/gpu/block.cuh>
#include <thrustx/detail/gpu/bulk.cuh>
#include <thrustx/detail/gpu/iterators.cuh>
#include <thrustx/detail/gpu/launcher.cuh>
#include <thrustx/detail/search/tuning.cuh>

#include <thrust/detail/raw_reference_cast.h>

#include <utility>

PPRIM_BEGIN_DETAIL
namespace search {

/// The branches that tests assert to have run. See `hw::mark`.
enum class branch { window_of_span, samples_of_span, samples_of_haystack, beyond_window };

enum class answer { lower_bound, upper_bound, is_present };

/// Every `stride`th item of the haystack from `first` on, and `last`.
struct window {
  std::size_t first;
  std::size_t last;
  std::size_t stride;
  int count;

  /// At most `most` items, which must be all or at least two.
  PPRIM_HOST_DEVICE static window over(std::size_t first, std::size_t last, int most) {
    if (last - first < static_cast<std::size_t>(most))
      return {first, last, 1, static_cast<int>(last - first) + 1};
    return {first, last, divide_up(last - first, most - 1), most};
  }

  [[nodiscard]] PPRIM_DEVICE std::size_t position(int index) const {
    return min(first + stride * static_cast<u32>(index), last);
  }
};

template <answer Answer, class Haystack, class Needles, class Out, class Less>
struct search_kernel {
  using item = value_of<Haystack>;
  using needle = value_of<Needles>;
  static constexpr int threads = tuning::threads;
  static constexpr int min_blocks =
      sizeof(needle) <= 8 && sizeof(item) <= 8 ? tuning::most_blocks_per_multiprocessor : 1;
  static constexpr int together =
      sizeof(needle) <= tuning::largest_staged_bytes ? tuning::needles_together : 1;
  static constexpr int round = threads * together;
  static constexpr bool has_window = sizeof(item) <= tuning::largest_staged_bytes &&
                                     std::is_trivially_copy_constructible_v<item> &&
                                     std::is_default_constructible_v<item>;

  // A block finds the spans of this many tiles at once, with at least four lanes for each end.
  static constexpr int tiles_together = threads / 8;

  // The window follows this in shared memory.
  struct alignas(tuning::largest_staged_bytes) temp_storage {
    std::size_t bounds[2 * tiles_together];
  };

  Haystack haystack;
  std::size_t items;
  Needles needles;
  std::size_t needle_count;
  Out out;
  Less less;
  int tile_needles;
  int capacity;              // of the window
  std::size_t longest_span;  // of needles that count as sorted
  window samples;            // of the whole haystack

  PPRIM_DEVICE void operator()() {
    const std::size_t stride = static_cast<std::size_t>(tile_needles) * hw::grid_blocks();
    bool holds_samples = false;
    int turn = 0;
    for (std::size_t first = static_cast<std::size_t>(tile_needles) * hw::block_index(); first < needle_count;
         first += stride, turn = (turn + 1) % tiles_together) {
      const int count = count_from(first, needle_count, tile_needles);
      window held = samples;
      if constexpr (has_window) {
        bool has_span = false;
        if (samples.stride > 1 && longest_span > 0) {
          if (turn == 0) find_bounds(first, stride);
          has_span = narrow_to_span(shared().bounds + 2 * turn, held);
        }
        if constexpr (is_plain_pointer_v<Needles>) {
          if (hw::thread_index() == 0) detail::prefetch(needles + first, count);
        }
        if (has_span || !holds_samples) fill(held);
        holds_samples = !has_span;
        if (!has_span) hw::mark<branch::samples_of_haystack>();
      }
      if (together == 1 || count > threads) {
        for (int own = hw::thread_index(); own < count; own += round)
          answer_needles(first + own, count - own, held, std::make_integer_sequence<int, together>());
      } else if (hw::thread_index() < count) {
        answer_needles(first + hw::thread_index(), 1, held, std::make_integer_sequence<int, 1>());
      }
    }
  }

 private:
  PPRIM_DEVICE static temp_storage& shared() { return *shared_at<temp_storage>(0); }
  PPRIM_DEVICE static item* staged() { return shared_at<item>(sizeof(temp_storage)); }

  // Whether the answer lies beyond this item.
  template <class Item>
  PPRIM_DEVICE bool precedes(Item&& candidate, const needle& wanted) {
    if constexpr (Answer == answer::upper_bound) {
      return !static_cast<bool>(less(wanted, THRUST_NS_QUALIFIER::raw_reference_cast(candidate)));
    } else {
      return static_cast<bool>(less(THRUST_NS_QUALIFIER::raw_reference_cast(candidate), wanted));
    }
  }

  // A copy, like the needles and those in the window. Other items in memory may be large, or not allow one.
  PPRIM_DEVICE decltype(auto) item_at(std::size_t position) {
    if constexpr (has_window ||
                  (std::is_copy_constructible_v<item> && !std::is_reference_v<decltype(haystack[0])>)) {
      return detail::read(haystack, static_cast<std::ptrdiff_t>(position));
    } else {
      return haystack[static_cast<std::ptrdiff_t>(position)];
    }
  }

  // Answers the first and the last needle of the block's next tiles. Each gets a group of lanes, which looks
  // at as many items in a step.
  PPRIM_DEVICE void find_bounds(std::size_t first, std::size_t stride) {
    int lane_bits = 5;
    while (lane_bits > 2 && first + stride * (threads / 2 >> lane_bits) < needle_count) --lane_bits;
    const int lanes = 1 << lane_bits;
    const int own_bound = hw::thread_index() >> lane_bits;
    const int lane = lane_index() & (lanes - 1);
    const std::size_t own_first = first + stride * (own_bound / 2);
    const int count = count_from(own_first, needle_count, tile_needles);
    const needle wanted = detail::read(
        needles, static_cast<std::ptrdiff_t>(count > 0 ? own_first + own_bound % 2 * (count - 1) : first));
    std::size_t low = 0;
    for (std::size_t high = count > 0 ? items : 0; hw::ballot(low < high) != 0;) {
      const std::size_t step = (high - low + lanes - 1) >> lane_bits;
      const std::size_t probe = low + step * (lane + 1) - 1;
      const u32 below = hw::ballot(low < high && probe < high && precedes(item_at(probe), wanted));
      low += step * count_bits(below >> (lane_index() - lane) & low_bits(lanes));
      low = min(low, high);
      high = min(high, low + max<std::size_t>(step, 1) - 1);
    }
    hw::sync_block();
    if (lane == 0) shared().bounds[own_bound] = low;
    hw::sync_block();
  }

  PPRIM_DEVICE bool narrow_to_span(const std::size_t* bounds, window& held) const {
    // With one more item on each side, the window itself shows that an answer lies within it.
    const std::size_t first = max<std::size_t>(min(bounds[0], bounds[1]), 1) - 1;
    const std::size_t last = min(max(bounds[0], bounds[1]), items - 1);
    const bool fits = last - first < static_cast<std::size_t>(capacity);
    if (!fits && last - first > longest_span) return false;
    held = window::over(first, last, fits ? capacity : threads);
    fits ? hw::mark<branch::window_of_span>() : hw::mark<branch::samples_of_span>();
    return true;
  }

  PPRIM_DEVICE void fill(const window& held) {
    PPRIM_ASSERT(held.count <= capacity && (held.count == 0 || held.last < items));
    if constexpr (is_plain_pointer_v<Haystack>) {
      if (hw::thread_index() == 0 && held.stride == 1) detail::prefetch(haystack + held.first, held.count);
    }
    hw::sync_block();
    if constexpr (is_plain_pointer_v<Haystack> && has_async_words_v<item>) {
      if (hw::has_async_load() && held.stride == 1) {
        detail::async_load_items<threads>(staged(), haystack + held.first, held.count, hw::thread_index());
        hw::wait_for_async_loads();
        return hw::sync_block();
      }
    }
    const auto keep = [](int index, const item& loaded) { detail::construct(staged() + index, loaded); };
    constexpr int batch = tuning::loads_in_flight(sizeof(item));
    if (held.stride == 1) {
      for_each_in_batches<threads, batch>(
          held.count, [&](int index) { return item_at(held.first + index); }, keep);
    } else {
      for_each_in_batches<threads, batch / 2 + 1>(
          held.count, [&](int index) { return item_at(held.position(index)); }, keep);
    }
    hw::sync_block();
  }

  // For the needles at `first`, and `threads` apart, of which `left` or more would be past the tile. Their
  // searches of the window go in step, so that their loads overlap.
  template <int... Turns>
  PPRIM_DEVICE void answer_needles(std::size_t first, int left, const window& held,
                                   std::integer_sequence<int, Turns...> /*turns*/) {
    // A thread reads no needle but its own, as the answers may overwrite them.
    const needle wanted[] = {detail::read(
        needles, static_cast<std::ptrdiff_t>(first) + (Turns * threads < left ? Turns * threads : 0))...};

    // Count the window's items before each answer.
    constexpr int turns = sizeof...(Turns);
    int before[turns] = {};
    if constexpr (has_window) {
      if (held.count > 0) {
        item* base[] = {(static_cast<void>(Turns), staged())...};
        for (int length = held.count; length > 1; length -= length / 2) {
          const int half = length / 2;
          ((base[Turns] += precedes(base[Turns][half], wanted[Turns]) ? half : 0), ...);
        }
        ((before[Turns] =
              static_cast<int>(base[Turns] - staged()) + (precedes(*base[Turns], wanted[Turns]) ? 1 : 0)),
         ...);
      }
    }

    // Search between two of them, or outside the window.
    std::size_t bounds[] = {(held.first + before[Turns])...};
    if (held.stride > 1 || ((before[Turns] == 0 || before[Turns] == held.count) || ...)) {
      constexpr int pair = min(turns, 2);
      PPRIM_UNROLL()
      for (int turn = 0; turn < turns; turn += pair) {
        if (turn * threads < left) search_haystack<pair>(wanted + turn, held, before + turn, bounds + turn);
      }
    }

    ((Turns * threads < left ? write(first + Turns * threads, bounds[Turns], wanted[Turns]) : void()), ...);
  }

  // Two at a time hide the latency of the L2 cache. More push each other's last lines out of it.
  template <int Count>
  PPRIM_DEVICE void search_haystack(const needle* wanted, const window& held, const int* before,
                                    std::size_t* begin) {
    std::size_t end[Count];
    bool goes_on = false;
    PPRIM_UNROLL()
    for (int i = 0; i < Count; ++i) {
      begin[i] = before[i] == 0 ? 0 : held.position(before[i] - 1) + 1;
      end[i] = before[i] == held.count ? items : held.position(before[i]);
      goes_on |= begin[i] < end[i];
    }
    while (goes_on) {
      hw::mark<branch::beyond_window>();
      goes_on = false;
      PPRIM_UNROLL()
      for (int i = 0; i < Count; ++i) {
        // A search that has ended looks at some item again, so that no load needs a branch.
        const std::size_t middle = (begin[i] + end[i]) / 2;
        const bool goes_up = precedes(item_at(min(middle, items - 1)), wanted[i]) && begin[i] < end[i];
        begin[i] = goes_up ? middle + 1 : begin[i];
        end[i] = goes_up ? end[i] : middle;
        goes_on |= begin[i] < end[i];
      }
    }
  }

  PPRIM_DEVICE void write(std::size_t index, std::size_t bound, [[maybe_unused]] const needle& wanted) {
    if constexpr (Answer == answer::is_present) {
      bool is_present = false;
      if (bound < items) {
        auto&& found = item_at(bound);
        is_present = !static_cast<bool>(less(wanted, THRUST_NS_QUALIFIER::raw_reference_cast(found)));
      }
      detail::assign(out[static_cast<std::ptrdiff_t>(index)], is_present);
    } else {
      detail::assign(out[static_cast<std::ptrdiff_t>(index)], static_cast<std::ptrdiff_t>(bound));
    }
  }
};

/// An algorithm for `run_call`. It needs no scratch.
template <answer Answer, class Haystack, class Needles, class Out, class Less>
class searches {
  using kernel = search_kernel<Answer, Haystack, Needles, Out, Less>;

 public:
  searches(Haystack haystack, std::size_t items, Needles needles, std::size_t needle_count, Out out,
           Less less)
      : kernel_{haystack, items, needles, needle_count, out, less, 0, 0, 0, {0, 0, 1, 0}} {}

  void load(const device_info& device) {
    if (kernel_.needle_count > 0) launch_ = launcher<kernel>(device);
  }

  static void lay_out(scratch_plan& /*scratch*/) {}

  void enqueue(const call_context& call) {
    if (!launch_) return;
    const std::size_t items = kernel_.items;
    const std::size_t needles = kernel_.needle_count;
    const tuning::tile_shape shape = tuning::shape_for(
        items, needles, kernel::has_window ? sizeof(typename kernel::item) : 0, call.device);
    kernel_.tile_needles = shape.needles;
    kernel_.capacity = shape.capacity;
    kernel_.longest_span = shape.longest_span;
    const std::size_t shared_bytes = sizeof(typename kernel::temp_storage) +
                                     static_cast<std::size_t>(shape.capacity) * sizeof(typename kernel::item);
    const int resident =
        min(launch_.resident_blocks(shared_bytes),
            call.device.multiprocessors * (shape.has_large_window ? tuning::blocks_per_multiprocessor
                                                                  : tuning::most_blocks_per_multiprocessor));
    const std::size_t blocks = min(divide_up(needles, shape.needles), static_cast<std::size_t>(resident));
    // Samples pay for themselves if the block has as many needles.
    const std::size_t samples =
        min(max<std::size_t>(needles / blocks, kernel::threads), static_cast<std::size_t>(shape.capacity));
    if (shape.capacity > 0)
      kernel_.samples = window::over(0, items - 1,
                                     items <= 8 * samples && items <= static_cast<std::size_t>(shape.capacity)
                                         ? shape.capacity
                                         : static_cast<int>(samples));
    // A kernel that names a carve-out waits for a multiprocessor that has it, or is idle.
    const bool carves_out = shape.has_large_window && needles > small_call_items;
    launch_.launch(kernel_, static_cast<int>(blocks), shared_bytes, call.stream,
                   carves_out ? tuning::shared_percent : 0);
  }

 private:
  kernel kernel_;
  launcher<kernel> launch_;
};

}  // namespace search
PPRIM_END_DETAIL
