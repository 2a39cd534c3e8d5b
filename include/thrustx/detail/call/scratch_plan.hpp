// How an algorithm lays out its scratch memory.
#pragma once

#include <thrustx/detail/memory/scratch_lease.hpp>

#include <algorithm>
#include <cstdint>

PPRIM_BEGIN_DETAIL

/// Hands out the parts of a lease. Without a lease it only measures, and its pointers must not be used.
class scratch_plan {
 public:
  scratch_plan() = default;
  explicit scratch_plan(const scratch_lease& lease)
      : counters_(lease.counters()),
        tagged_words_(reinterpret_cast<std::uintptr_t>(lease.tagged_words())),
        bytes_(reinterpret_cast<std::uintptr_t>(lease.bytes())),
        epoch_(lease.epoch()) {}

  /// Dirty, and aligned to `scratch_alignment`.
  template <class T>
  T* take(std::size_t count) {
    const std::uintptr_t address = bytes_ + used_.bytes;
    const std::size_t bytes = std::min(count, impossible_bytes / sizeof(T)) * sizeof(T);
    used_.bytes = aligned_size(used_.bytes + aligned_size(bytes));
    return reinterpret_cast<T*>(address);
  }

  /// Zero. Each kernel leaves them so, which lets all kernels of a call share the same ones.
  u32* take_counters(std::size_t count) {
    used_.counters = std::max(used_.counters, count - std::min(count, dirty_counters_));
    return counters_;
  }

  /// For a call that is short of memory: from now on, up to so many counters lie among the dirty bytes, where
  /// a later step can use their room. The caller clears them.
  u32* take_dirty_counters(std::size_t count) {
    dirty_counters_ = count;
    return counters_ = take<u32>(count);
  }

  /// The top 30 bits of each hold another epoch than `epoch()`.
  u64* take_tagged_words(std::size_t count) {
    const std::uintptr_t address = tagged_words_ + used_.tagged_words * sizeof(u64);
    used_.tagged_words = std::min(used_.tagged_words + std::min(count, impossible_bytes), impossible_bytes);
    return reinterpret_cast<u64*>(address);
  }

  [[nodiscard]] u32 epoch() const { return epoch_; }

  /// Takes as much as a copy of this plan has taken. Two methods of which only one runs share memory this
  /// way.
  void cover(const scratch_plan& copy) {
    used_ = {std::max(used_.counters, copy.used_.counters),
             std::max(used_.tagged_words, copy.used_.tagged_words), std::max(used_.bytes, copy.used_.bytes)};
  }

  [[nodiscard]] const scratch_need& need() const { return used_; }

 private:
  // Addresses are numbers, since a null pointer allows no arithmetic.
  u32* counters_ = nullptr;
  std::uintptr_t tagged_words_ = 0;
  std::uintptr_t bytes_ = 0;
  u32 epoch_ = 0;
  std::size_t dirty_counters_ = 0;
  scratch_need used_{};
};

PPRIM_END_DETAIL
