// Words for claims that come with the kernels, and so need no pool, no stream and no clearing. Only a call
// that waits can borrow them, since only it knows when its kernel has ended.
#pragma once

#include <thrustx/detail/gpu/arithmetic.cuh>
#include <thrustx/detail/gpu/claims.cuh>

#include <atomic>

PPRIM_BEGIN_DETAIL

template <int Pieces>
class borrowed_claims {
 public:
  borrowed_claims() = default;
  explicit operator bool() const { return tag_ != 0; }

  /// Empty if other threads hold all sets.
  static borrowed_claims take() {
    for (int set = 0; set < sets; ++set) {
      if (!host().is_lent[set].exchange(true, std::memory_order_acquire))
        return {set, host().loans.fetch_add(1, std::memory_order_relaxed) + 1};
    }
    return {};
  }

  /// After a wait that succeeded. Otherwise the kernel may still run, and the set stays lent.
  void give_back() const { host().is_lent[set_].store(false, std::memory_order_release); }

  [[nodiscard]] PPRIM_DEVICE claims words() const {
    return {hw::static_object<on_device>().words[set_], tag_};
  }

 private:
  static constexpr int sets = 16;

  struct on_device {
    u64 words[sets][Pieces];
  };
  struct on_host {
    std::atomic<bool> is_lent[sets];
    std::atomic<u64> loans;
  };

  borrowed_claims(int set, u64 tag) : set_(set), tag_(tag) {}

  // Exported, so that it covers every copy of the words that a library's kernels might share with another's.
  PPRIM_EXPORTED static on_host& host() {
    static on_host state;
    return state;
  }

  int set_ = 0;
  u64 tag_ = 0;
};

PPRIM_END_DETAIL
