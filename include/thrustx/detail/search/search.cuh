// Binary searches of one sorted haystack for many needles.
//
// Needles are often sorted, so a block guesses that those of its tile lie between the first and the last. It
// finds these two, and copies the haystack between them into shared memory. Where that is too long, it holds
// evenly spaced samples of the whole haystack instead. Each needle searches this window first, and then
// whatever the window leaves open in the haystack itself. So any order of needles gives the right result, and
// needles are never compared with each other, which the comparator need not allow.
#pragma once

#include <thrustx/detail/call/driver.hpp>
#include <thrustx/detail/gpu/block.cuh>
#include <thrustx/detail/gpu/iterators.cuh>
#include <thrustx/detail/gpu/launcher.cuh>
#include <thrustx/detail/search/tuning.cuh>

#include <thrust/detail/raw_reference_cast.h>

#include <utility>

PPRIM_BEGIN_DETAIL
namespace search {

/// The branches that tests assert to have run. See `hw::mark`.
enum class branch { window_of_span, window_of_samples, beyond_window };

enum class answer { lower_bound, upper_bound, is_present };

/// Every `stride`th item of the haystack, from `first` on.
struct window {
  std::size_t first;
  std::size_t stride;
  int count;

  [[nodiscard]] PPRIM_DEVICE std::size_t position(int index) const {
    return first + stride * static_cast<u32>(index);
  }
};

template <answer Answer, class Haystack, class Needles, class Out, class Less>
struct search_kernel {
  using item = value_of<Haystack>;
  using needle = value_of<Needles>;
  static constexpr int threads = tuning::threads;
  static constexpr int min_blocks =
      sizeof(needle) <= 8 && sizeof(item) <= 8 ? tuning::blocks_per_multiprocessor : 1;
  static constexpr int together =
      sizeof(needle) <= tuning::largest_staged_bytes ? tuning::needles_together : 1;
  static constexpr int round = threads * together;
  static constexpr bool has_window = sizeof(item) <= tuning::largest_staged_bytes &&
                                     std::is_trivially_copy_constructible_v<item> &&
                                     std::is_default_constructible_v<item>;

  // The window follows this in shared memory.
  struct alignas(tuning::largest_staged_bytes) temp_storage {
    std::size_t bounds[2];
  };

  Haystack haystack;
  std::size_t items;
  Needles needles;
  std::size_t needle_count;
  Out out;
  Less less;
  int tile_needles;
  int capacity;    // of the window
  window samples;  // of the whole haystack

  PPRIM_DEVICE void operator()() {
    const std::size_t stride = static_cast<std::size_t>(tile_needles) * hw::grid_blocks();
    bool holds_samples = false;
    for (std::size_t first = static_cast<std::size_t>(tile_needles) * hw::block_index(); first < needle_count;
         first += stride) {
      const int count = count_from(first, needle_count, tile_needles);
      window held = samples;
      if constexpr (has_window) {
        const bool has_span = samples.stride > 1 && find_span(first, count, held);
        if (has_span || !holds_samples) fill(held);
        holds_samples = !has_span;
        has_span ? hw::mark<branch::window_of_span>() : hw::mark<branch::window_of_samples>();
      }
      for (int own = hw::thread_index(); own < count; own += round)
        answer_needles(first + own, count - own, held, std::make_integer_sequence<int, together>());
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

  // A copy, like those in the window. Other items may be large, or not allow one.
  PPRIM_DEVICE decltype(auto) item_at(std::size_t position) {
    if constexpr (has_window) {
      return detail::read(haystack, static_cast<std::ptrdiff_t>(position));
    } else {
      return haystack[static_cast<std::ptrdiff_t>(position)];
    }
  }

  // Narrows `held` to the answers of the tile's first and last needle, if they fit. It also ends all uses of
  // the window before.
  PPRIM_DEVICE bool find_span(std::size_t first, int count, window& held) {
    std::size_t bound = 0;
    if (warp_index() < 2) {
      const needle wanted =
          detail::read(needles, static_cast<std::ptrdiff_t>(first) + warp_index() * (count - 1));
      bound =
          warp_search(std::size_t{0}, items, [&](std::size_t at) { return !precedes(item_at(at), wanted); });
    }
    hw::sync_block();
    if (warp_index() < 2 && lane_index() == 0) shared().bounds[warp_index()] = bound;
    hw::sync_block();
    // With one more item on each side, the window itself shows that an answer lies within it.
    const std::size_t begin = max<std::size_t>(min(shared().bounds[0], shared().bounds[1]), 1) - 1;
    const std::size_t end = min(max(shared().bounds[0], shared().bounds[1]) + 1, items);
    if (end - begin > static_cast<std::size_t>(capacity)) return false;
    held = {begin, 1, static_cast<int>(end - begin)};
    return true;
  }

  PPRIM_DEVICE void fill(const window& held) {
    PPRIM_ASSERT(held.count <= capacity && (held.count == 0 || held.position(held.count - 1) < items));
    constexpr int batch = tuning::loads_in_flight(sizeof(item));
    for (int first = hw::thread_index(); first < held.count; first += batch * threads) {
      item loaded[batch];
      PPRIM_UNROLL()
      for (int i = 0; i < batch; ++i)
        loaded[i] = item_at(held.position(min(first + i * threads, held.count - 1)));
      PPRIM_UNROLL()
      for (int i = 0; i < batch; ++i) {
        if (first + i * threads < held.count) detail::construct(staged() + first + i * threads, loaded[i]);
      }
    }
    hw::sync_block();
  }

  // For the needles at `first`, and `threads` apart, of which `left` or more would be past the tile. Their
  // searches go in step, so that their loads overlap.
  template <int... Turns>
  PPRIM_DEVICE void answer_needles(std::size_t first, int left, const window& held,
                                   std::integer_sequence<int, Turns...> /*turns*/) {
    // A thread reads no needle but its own, as the answers may overwrite them.
    const needle wanted[] = {detail::read(
        needles, static_cast<std::ptrdiff_t>(first) + (Turns * threads < left ? Turns * threads : 0))...};

    // Count the window's items before each answer.
    int before[together] = {};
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
    std::size_t begin[] = {(before[Turns] == 0 ? 0 : held.position(before[Turns] - 1) + 1)...};
    if (held.stride > 1 || ((before[Turns] == 0 || before[Turns] == held.count) || ...)) {
      std::size_t end[] = {(before[Turns] == held.count ? items : held.position(before[Turns]))...};
      while (((begin[Turns] < end[Turns]) || ...)) {
        hw::mark<branch::beyond_window>();
        // A search that has ended looks at some item again, so that no load needs a branch.
        const std::size_t middle[] = {min((begin[Turns] + end[Turns]) / 2, items - 1)...};
        const bool goes_up[] = {precedes(item_at(middle[Turns]), wanted[Turns])...};
        (narrow(begin[Turns], end[Turns], middle[Turns], goes_up[Turns]), ...);
      }
    }

    ((Turns * threads < left ? write(first + Turns * threads, begin[Turns], wanted[Turns]) : void()), ...);
  }

  PPRIM_DEVICE static void narrow(std::size_t& begin, std::size_t& end, std::size_t middle, bool goes_up) {
    if (begin >= end) return;
    begin = goes_up ? middle + 1 : begin;
    end = goes_up ? end : middle;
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
      : kernel_{haystack, items, needles, needle_count, out, less, 0, 0, {0, 1, 0}} {}

  void load(const device_info& device) {
    if (kernel_.needle_count > 0) launch_ = launcher<kernel>(device);
  }

  static void lay_out(scratch_plan& /*scratch*/) {}

  void enqueue(const call_context& call) {
    if (!launch_) return;
    const std::size_t items = kernel_.items;
    const std::size_t needles = kernel_.needle_count;
    const tuning::tile_shape shape = tuning::shape_for(
        items, needles, kernel::has_window ? sizeof(typename kernel::item) : 0, call.device.multiprocessors);
    kernel_.tile_needles = shape.needles;
    kernel_.capacity = shape.capacity;
    if (shape.capacity > 0 && items > 0) {
      const std::size_t stride = divide_up(items, shape.capacity);
      kernel_.samples = {stride - 1, stride, static_cast<int>(items / stride)};
    }
    const std::size_t shared_bytes = sizeof(typename kernel::temp_storage) +
                                     static_cast<std::size_t>(shape.capacity) * sizeof(typename kernel::item);
    const std::size_t blocks = min(divide_up(needles, shape.needles),
                                   static_cast<std::size_t>(launch_.resident_blocks(shared_bytes)));
    launch_.launch(kernel_, static_cast<int>(blocks), shared_bytes, call.stream);
  }

 private:
  kernel kernel_;
  launcher<kernel> launch_;
};

}  // namespace search
PPRIM_END_DETAIL
