// Words for the rank sort's claims that come with the kernels, and so need no pool, no stream and no
// clearing. Only a call that waits can borrow them, since only it knows when its kernel has ended.
#pragma once

#include <thrustx/detail/gpu/claims.cuh>
#include <thrustx/detail/sort/rank/tuning.cuh>

#include <atomic>
#include <exception>

PPRIM_BEGIN_DETAIL
namespace sort {

/// A word for each slice.
struct claim_set {
  /// One for each core of a typical host. A call that finds all lent takes another method.
  static constexpr int sets = 16;

  struct on_device {
    u64 words[sets][tuning::most_slices];
  };

  int index;
  u64 tag;  // 0 for none

  [[nodiscard]] PPRIM_DEVICE claims words() const {
    return {hw::static_object<on_device>().words[index], tag};
  }
};

/// It must live until the call's wait has ended.
class borrowed_claims {
 public:
  borrowed_claims() = default;
  borrowed_claims(const borrowed_claims&) = delete;
  borrowed_claims& operator=(const borrowed_claims&) = delete;

  /// After an exception the kernel may still run, and the set stays lent.
  ~borrowed_claims() {
    if (set_.tag != 0 && std::uncaught_exceptions() == exceptions_)
      host().is_lent[set_.index].store(false, std::memory_order_release);
  }

  /// Fails if other threads hold all sets.
  bool borrow() {
    for (int index = 0; index < claim_set::sets; ++index) {
      if (host().is_lent[index].exchange(true, std::memory_order_acquire)) continue;
      set_ = {index, host().loans.fetch_add(1, std::memory_order_relaxed) + 1};
      exceptions_ = std::uncaught_exceptions();
      return true;
    }
    return false;
  }

  [[nodiscard]] const claim_set& set() const { return set_; }

 private:
  struct on_host {
    std::atomic<bool> is_lent[claim_set::sets];
    std::atomic<u64> loans;
  };

  // Exported, so that it covers every copy of the words that a library's kernels might share with another's.
  PPRIM_EXPORTED static on_host& host() {
    static on_host state;
    return state;
  }

  claim_set set_{};
  int exceptions_ = 0;
};

}  // namespace sort
PPRIM_END_DETAIL
