// The rank sort, for a small array whose caller waits, and so leaves the card idle.
//
// An item's place is the number of items before it: Knuth's "sorting by counting" (TAOCP, section 5.2). Here
// each block counts for one slice of the items, through a search tree in place of all pairs.
#pragma once

#include <thrustx/detail/gpu/launcher.cuh>
#include <thrustx/detail/sort/rank/kernel.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

template <class Types>
class rank_sort {
  using kernel = rank_sort_kernel<Types>;

 public:
  static std::size_t longest_on(const device_info& device) {
    return min(slicing::longest_on(device), kernel::longest_within(shared_beside_neighbour(device)));
  }

  void load(const device_info& device) { launcher_ = launcher<kernel>(device); }

  /// Does nothing, and says so, if it is not loaded, the call does not wait, or no claims are to be had.
  [[nodiscard]] bool try_enqueue(const call_context& call, const sort_input<Types>& input) {
    if (!launcher_ || !call.wait || !claims_.borrow()) return false;
    const slicing cut = slicing::of(call.device, static_cast<int>(input.list.longest));
    const kernel sorts{input.home, input.codec, cut, claims_.set()};
    launcher_.launch(sorts, cut.slices(), sorts.shared_bytes(), call.stream);
    return true;
  }

 private:
  launcher<kernel> launcher_;
  borrowed_claims claims_;
};

}  // namespace sort
PPRIM_END_DETAIL
