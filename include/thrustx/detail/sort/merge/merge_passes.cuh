// Merges sorted runs of equal length in pairs, pass after pass, through one copy of the pairs.
#pragma once

#include <thrustx/detail/gpu/launcher.cuh>
#include <thrustx/detail/sort/merge/kernels.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

template <class Types>
class merge_passes {
  using state = merge_state<Types>;

 public:
  static constexpr std::size_t tile_items = state::largest_tile;

  merge_passes() = default;

  /// For up to `segments` segments of the list, or for its one array. The first runs are whole tiles, or less
  /// than one.
  merge_passes(const segment_list& list, std::size_t segments, std::size_t first_run)
      : array_size_(list.array_size), longest_(list.longest), segments_(segments), first_run_(first_run) {}

  void load(const device_info& device) {
    partition_ = launcher<merge_partition_kernel<Types>>(device);
    merge_ = launcher<merge_kernel<Types>>(device);
  }

  void lay_out(scratch_plan& scratch) {
    spare_ = take_pairs<Types>(scratch, array_size_);
    shares_ = scratch.take<u32>(most_tiles() * words_per_share() + segments_);
  }

  /// Eight waves: enough that the last weighs little, and few enough that an idle pass is short.
  template <class Launcher>
  [[nodiscard]] int blocks_of(const Launcher& kernel, std::size_t shared_bytes) const {
    return static_cast<int>(min<std::size_t>(most_tiles(), 8 * kernel.resident_blocks(shared_bytes)));
  }

  /// Without a head, `big` stands for the one array.
  [[nodiscard]] state state_of(const sort_input<Types>& input, const big_segments& big) const {
    return {input.home,
            input.codec,
            spare_,
            big,
            longest_,
            first_run_,
            static_cast<int>(own_tile()),
            shares_,
            words_per_share(),
            shares_ + most_tiles() * words_per_share()};
  }

  void enqueue(const call_context& call, const sort_input<Types>& input, const big_segments& big) const {
    state all = state_of(input, big);
    constexpr std::size_t shared_bytes = merge_kernel<Types>::shared_bytes;
    const int blocks = blocks_of(merge_, shared_bytes);
    for (; all.pass < all.passes_for(longest_); ++all.pass) {
      partition_.launch_early({all}, partition_.blocks_for(most_tiles()), 0, call.stream);
      merge_.launch_early({all, false}, blocks, shared_bytes, call.stream);
    }
    if (all.pass > 0) merge_.launch_early({all, true}, blocks, 0, call.stream);
  }

 private:
  [[nodiscard]] std::size_t own_tile() const { return min(first_run_, tile_items); }
  [[nodiscard]] std::size_t most_tiles() const { return array_size_ / own_tile() + segments_; }
  [[nodiscard]] int words_per_share() const { return longest_ > hw::largest_narrow_count() ? 2 : 1; }

  std::size_t array_size_ = 0;
  std::size_t longest_ = 0;
  std::size_t segments_ = 0;
  std::size_t first_run_ = 0;
  pairs<Types> spare_{};
  u32* shares_ = nullptr;
  launcher<merge_partition_kernel<Types>> partition_;
  launcher<merge_kernel<Types>> merge_;
};

}  // namespace sort
PPRIM_END_DETAIL
