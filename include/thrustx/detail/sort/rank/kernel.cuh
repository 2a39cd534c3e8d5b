// The rank sort's kernel for plain words, in place.
//
// A block claims a slice only after it has loaded all that the slice needs, and none writes until every slice
// is claimed. The blocks exchange nothing else.
#pragma once

#include <thrustx/detail/sort/keys/pairs.cuh>
#include <thrustx/detail/sort/rank/borrowed_claims.cuh>
#include <thrustx/detail/sort/rank/slice_ranks.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

// A block that starts late may load pairs while others move them. It then writes nothing, but only relaxed
// accesses, which volatile ones are, keep that from being a data race.

template <class T>
inline constexpr std::size_t access_bytes = min<std::size_t>(alignof(T), sizeof(u64));
template <class T>
using access_unit = word_of_size<access_bytes<T>>;

template <class T>
PPRIM_DEVICE T load_relaxed(const T* array, int position) {
  access_unit<T> units[sizeof(T) / access_bytes<T>];
  const auto* from = reinterpret_cast<const volatile access_unit<T>*>(array + position);
  for (auto& unit : units) unit = *from++;
  T loaded;
  memcpy(&loaded, units, sizeof(T));
  return loaded;
}
PPRIM_DEVICE no_values load_relaxed(no_values /*array*/, int /*position*/) { return {}; }

template <class T>
PPRIM_DEVICE void store_relaxed(T* array, u32 position, const T& stored) {
  access_unit<T> units[sizeof(T) / access_bytes<T>];
  memcpy(units, &stored, sizeof(T));
  auto* to = reinterpret_cast<volatile access_unit<T>*>(array + position);
  for (const auto unit : units) *to++ = unit;
}
PPRIM_DEVICE void store_relaxed(no_values /*array*/, u32 /*position*/, no_values /*stored*/) {}

template <class Types>
struct rank_sort_kernel {
  static constexpr int threads = tuning::slice_threads;
  static constexpr int min_blocks = 1;

  using key = typename Types::key;
  using ranker = slice_ranks<typename Types::ordered, threads>;

  // All keys follow this in shared memory, then room for all values.
  struct alignas(16) header {
    ranker ranks;
    u32 missing;
    bool is_taken_over[tuning::most_slices];
  };

  pairs<Types> home;
  typename Types::codec codec;
  slicing cut;
  claim_set borrowed;

  static std::size_t longest_within(std::size_t shared_bytes) {
    return (shared_bytes - sizeof(header)) / (Types::key_bytes + Types::value_bytes) / warp_size * warp_size;
  }

  [[nodiscard]] std::size_t shared_bytes() const {
    return sizeof(header) +
           std::size_t{Types::key_bytes + Types::value_bytes} * round_up(cut.length, warp_size);
  }

  PPRIM_DEVICE void operator()() const {
    hw::mark<branch::rank_sort>();
    const claims claimed = borrowed.words();
    const int own = hw::block_index();
    PPRIM_ASSERT(hw::grid_blocks() <= tuning::most_slices && cut.start_of(own) < cut.length);
    const int own_item = min(cut.start_of(own) + hw::thread_index() % ranker::most_places, cut.length - 1);
    const auto own_value = load_relaxed(home.values, own_item);
    for_each_in_batches<threads, Types::batch>(
        cut.length, [&](int item) { return load_relaxed(home.keys, item); },
        [&](int item, key loaded) { held().keys[item] = loaded; });
    if (hw::thread_index() < cut.items_of(own)) held().values[own_item] = own_value;
    hw::sync_block();

    const u64 own_word = hw::thread_index() == threads - 1 ? ask_for(own) : 0;
    bool takes_over = false;
    for (int slice = own; slice < hw::grid_blocks(); slice = next_taken_over(slice == own ? 0 : slice + 1)) {
      const key* const keys = held().keys;
      head().ranks.plant(cut, slice, [&](int item) { return codec(keys[cut.start_of(slice) + item]); });
      const u64 watched_word = watches() ? claimed.look_at(hw::thread_index()) : 0;
      head().ranks.count_others(cut, slice, [&](int item) { return codec(keys[item]); });
      if (slice == own) {
        if (watches()) hw::acquire_fence();
        if (hw::sync_block_any(claimed.is_claim(own_word))) return;
        takes_over = hw::sync_block_any(watches() && !claimed.is_claim(watched_word)) && claim_the_rest();
      } else {
        hw::sync_block();
      }
      write(slice);
      if (!takes_over) return;
      hw::sync_block();
    }
  }

 private:
  PPRIM_DEVICE static header& head() { return *shared_at<header>(0); }

  [[nodiscard]] PPRIM_DEVICE pairs<Types> held() const {
    key* const keys = shared_at<key>(sizeof(header));
    return {keys, Types::values_at(keys + round_up(cut.length, warp_size))};
  }

  // The fence puts the block's loads before the writes of all who see the claim.
  [[nodiscard]] PPRIM_DEVICE u64 ask_for(int slice) const {
    hw::fence();
    return borrowed.words().ask_for(slice);
  }

  PPRIM_DEVICE void write(int slice) const {
    head().ranks.for_each_rank(cut, slice, [&](u32 rank, int item) {
      const auto own = held().get(item);
      store_relaxed(home.keys, rank, own.key);
      store_relaxed(home.values, rank, own.value);
    });
  }

  // Thread `t` watches slice `t`, if that is another block's.
  PPRIM_DEVICE static bool watches() {
    return hw::thread_index() < hw::grid_blocks() && hw::thread_index() != hw::block_index();
  }

  [[nodiscard]] PPRIM_DEVICE bool stays_unclaimed() const {
    const claims claimed = borrowed.words();
    for (int looks = 0; looks < tuning::slice_patience; ++looks) {
      if (!watches()) return false;
      if (claimed.is_claim(claimed.look_at(hw::thread_index()))) {
        hw::acquire_fence();
        return false;
      }
    }
    return true;
  }

  // Returns once all slices are claimed, and tells whether this block has had to ask for any.
  [[nodiscard]] PPRIM_DEVICE bool claim_the_rest() const {
    const bool is_missing = stays_unclaimed();
    if (hw::thread_index() == 0) head().missing = 0;
    if (!hw::sync_block_any(is_missing)) return false;

    hw::mark<branch::rank_sort_takes_over>();
    const int own = hw::block_index();
    PPRIM_UNROLL(1)
    for (int item = hw::thread_index(); item < cut.length; item += threads) {
      if (item < cut.start_of(own) || item >= cut.start_of(own + 1))
        held().values[item] = load_relaxed(home.values, item);
    }
    if (is_missing) hw::atomic_add(&head().missing, 1U);
    hw::sync_block();

    // Each running block first asks for its share of the missing slices, and then for what is left.
    const int slice = hw::thread_index();
    const int running = hw::grid_blocks() - static_cast<int>(head().missing);
    const bool is_share = (slice - own) % running == 0;
    const bool is_taken_over =
        is_missing && (is_share || stays_unclaimed()) && !borrowed.words().is_claim(ask_for(slice));
    hw::acquire_fence();
    if (slice < hw::grid_blocks()) head().is_taken_over[slice] = is_taken_over;
    hw::sync_block();
    return true;
  }

  [[nodiscard]] PPRIM_DEVICE static int next_taken_over(int slice) {
    while (slice < hw::grid_blocks() && !head().is_taken_over[slice]) ++slice;
    return slice;
  }
};

}  // namespace sort
PPRIM_END_DETAIL
