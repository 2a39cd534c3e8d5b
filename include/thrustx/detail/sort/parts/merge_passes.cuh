// Merges sorted runs of equal length in pairs, pass after pass, through one copy of the pairs.
#pragma once

#include <thrustx/detail/gpu/launcher.cuh>
#include <thrustx/detail/sort/parts/kernels.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

template <class Types>
class merge_passes {
 public:
  static constexpr std::size_t tile_items = merge_state<Types>::largest_tile;

  /// The first runs are whole tiles, or less than one.
  merge_passes(std::size_t length, std::size_t first_run) : length_(length), first_run_(first_run) {}

  void load(const device_info& device) {
    partition_ = launcher<merge_partition_kernel<Types>>(device);
    merge_ = launcher<merge_kernel<Types>>(device);
  }

  void lay_out(scratch_plan& scratch) {
    spare_ = take_pairs<Types>(scratch, length_);
    shares_ = scratch.take<u32>(share_words() + 1);
  }

  void enqueue(const call_context& call, const sort_input<Types>& input) const {
    merge_state<Types> all{{input.home, spare_}, input.codec, length_,           first_run_,
                           own_tile(),           shares_,     words_per_share(), shares_ + share_words()};
    constexpr std::size_t shared_bytes = merge_kernel<Types>::shared_bytes;
    // Eight waves: enough that the last weighs little, and few enough that an idle pass is short.
    const auto blocks =
        static_cast<int>(min<std::size_t>(all.tiles(), 8 * merge_.resident_blocks(shared_bytes)));
    for (; all.pass < all.planned_passes(); ++all.pass) {
      partition_.launch_early({all}, partition_.blocks_for(all.tiles()), 0, call.stream);
      merge_.launch_early({all, false}, blocks, shared_bytes, call.stream);
    }
    if (all.pass > 0) merge_.launch_early({all, true}, blocks, 0, call.stream);
  }

 private:
  [[nodiscard]] int own_tile() const { return static_cast<int>(min(first_run_, tile_items)); }
  [[nodiscard]] int words_per_share() const { return length_ > hw::largest_narrow_count() ? 2 : 1; }
  [[nodiscard]] std::size_t share_words() const { return divide_up(length_, own_tile()) * words_per_share(); }

  std::size_t length_;
  std::size_t first_run_;
  pairs<Types> spare_{};
  u32* shares_ = nullptr;
  launcher<merge_partition_kernel<Types>> partition_;
  launcher<merge_kernel<Types>> merge_;
};

}  // namespace sort
PPRIM_END_DETAIL
