// Building blocks for one block. All its threads call each function together.
#pragma once

#include <thrustx/detail/gpu/warp.cuh>

PPRIM_BEGIN_DETAIL

template <class T>
struct block_sum {
  T before;  // the sum over the threads before this one
  T total;
};

/// Holds one block barrier. `warp_totals` is shared memory for a T for each warp; a further barrier must come
/// before it is used again.
template <int Threads, class T>
PPRIM_DEVICE block_sum<T> block_sums(T mine, T* warp_totals) {
  const T through = warp_sums(mine);
  if (lane_index() == warp_size - 1) warp_totals[warp_index()] = through;
  hw::sync_block();
  const T own_warp = lane_index() < Threads / warp_size ? warp_totals[lane_index()] : T{0};
  const T warps_through = warp_sums(own_warp);
  return {shuffle(warps_through - own_warp, warp_index()) + through - mine,
          shuffle(warps_through, warp_size - 1)};
}

/// The sum of the first `count` words, one for each warp.
PPRIM_DEVICE u32 sum_of_first(const u32* warp_totals, int count) {
  return hw::warp_add(lane_index() < count ? warp_totals[lane_index()] : 0);
}

/// The least of an unsigned word of 32 bits or more in each lane.
template <class Word>
PPRIM_DEVICE Word warp_least(Word mine) {
  words_of<Word> words(mine);
  bool leading = true;
  PPRIM_UNROLL()
  for (int i = words_of<Word>::count - 1; i >= 0; --i) {
    const u32 least = hw::warp_min(leading ? words.word[i] : ~0U);
    leading = leading && words.word[i] == least;
    words.word[i] = least;
  }
  words.copy_to(mine);
  return mine;
}

template <class Word>
PPRIM_DEVICE Word warp_union(Word mine) {
  return map_words(mine, [](u32 word) { return hw::warp_or(word); });
}

/// The bits that are set in any thread. It uses `per_warp` as `block_sums` does.
template <int Threads, class Word>
PPRIM_DEVICE Word block_union(Word mine, Word* per_warp) {
  mine = warp_union(mine);
  if (lane_index() == 0) per_warp[warp_index()] = mine;
  hw::sync_block();
  return warp_union(per_warp[lane_index() % (Threads / warp_size)]);
}

/// Calls `use(item, fetch(item))` for this thread's items below `count`, which are `Threads` apart. It
/// fetches a batch before it uses any, so that their latencies overlap.
template <int Threads, int Batch, class Fetch, class Use>
PPRIM_DEVICE void for_each_in_batches(int count, Fetch fetch, Use use) {
  int first = hw::thread_index();
  PPRIM_UNROLL(1)
  for (; first + (Batch - 1) * Threads < count; first += Batch * Threads) {
    decltype(fetch(0)) fetched[Batch];
    PPRIM_UNROLL()
    for (int i = 0; i < Batch; ++i) fetched[i] = fetch(first + i * Threads);
    PPRIM_UNROLL()
    for (int i = 0; i < Batch; ++i) use(first + i * Threads, fetched[i]);
  }
  const int left = count - first;
  decltype(fetch(0)) fetched[Batch - 1] = {};
  PPRIM_UNROLL()
  for (int i = 0; i < Batch - 1; ++i) {
    if (i * Threads >= left) break;
    fetched[i] = fetch(first + i * Threads);
  }
  PPRIM_UNROLL()
  for (int i = 0; i < Batch - 1; ++i) {
    if (i * Threads >= left) break;
    use(first + i * Threads, fetched[i]);
  }
}

/// For all threads of the grid: shares out the indices from `begin` to `end`.
template <int Threads, class Visit>
PPRIM_DEVICE void for_each_in_grid(std::size_t begin, std::size_t end, Visit visit) {
  const std::size_t stride = std::size_t{Threads} * hw::grid_blocks();
  for (std::size_t index = begin + std::size_t{Threads} * hw::block_index() + hw::thread_index(); index < end;
       index += stride) {
    visit(index);
  }
}

/// Hands thread 0's ticket to all threads. `slots` is two words of shared memory, used in turn, so that one
/// barrier is enough. The draw can come early, to hide its round trip.
class ticket_taker {
 public:
  PPRIM_DEVICE ticket_taker(u32* counter, u32* slots) : counter_(counter), slots_(slots) {}

  PPRIM_DEVICE void draw() {
    if (hw::thread_index() == 0) drawn_ = hw::draw_ticket(counter_);
  }

  PPRIM_DEVICE u32 take() {
    turn_ ^= 1;
    if (hw::thread_index() == 0) slots_[turn_] = drawn_;
    hw::sync_block();
    return slots_[turn_];
  }

 private:
  u32* counter_;
  u32* slots_;
  u32 drawn_ = 0;
  int turn_ = 0;
};

/// For a grid in which each block draws one ticket. The last draw leaves the counter zero again. `slot` is a
/// word of shared memory.
PPRIM_DEVICE u32 draw_only_ticket(u32* counter, u32* slot) {
  if (hw::thread_index() == 0) {
    const u32 ticket = hw::draw_ticket(counter);
    if (ticket + 1 == static_cast<u32>(hw::grid_blocks())) hw::post(counter, 0U);
    *slot = ticket;
  }
  hw::sync_block();
  return *slot;
}

/// Adds to a count of finished work, after the block's writes. A block barrier must come before.
PPRIM_DEVICE void announce(u32* finished, u32 amount) {
  if (hw::thread_index() != 0) return;
  hw::fence();
  hw::atomic_add(finished, amount);
}

/// Waits until so much work has been announced, and makes its writes visible to the block.
PPRIM_DEVICE void await_count(const u32* finished, u32 wanted) {
  if (hw::thread_index() == 0) {
    while (hw::peek(finished) < wanted) hw::spin();
    hw::fence();
  }
  hw::sync_block();
}

/// An object at so many bytes into the block's shared memory.
template <class T>
PPRIM_DEVICE T* shared_at(std::size_t offset) {
  return reinterpret_cast<T*>(hw::shared_memory() + offset);
}

PPRIM_END_DETAIL
