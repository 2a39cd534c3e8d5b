// The input of each algorithm, and its result. Both are chosen so that a thread can check one position alone.
#pragma once

#include "device_work.hpp"

#include <thrustx/detail/gpu/hardware.cuh>

namespace soak {

PPRIM_HOST_DEVICE u64 scramble(u64 word) {
  word = (word ^ (word >> 31U)) * 0x9E3779B97F4A7C15;
  return word ^ (word >> 29U);
}

/// What a job's arrays hold at one position.
struct items {
  u32 key;
  u64 wide_key;
  u32 value;
  u32 out;
};

/// A job's items at each position, from `-guard_items` on.
class positions {
 public:
  explicit positions(const job& work) : job_(work) {}

  PPRIM_HOST_DEVICE void fill(int i) const {
    const items own = before(i);
    job_.keys[i] = own.key;
    job_.wide_keys[i] = own.wide_key;
    job_.values[i] = own.value;
    job_.out[i] = own.out;
    if (i == 0) *job_.kept = no_count;
  }

  PPRIM_HOST_DEVICE void check(int i, bool was_refused) const {
    items expected = before(i);
    bool is_right = was_refused || !is_inside(i) || apply_call(i, expected);
    if (i == 0) {
      const bool has_count = job_.drawn.what == algorithm::compact && !was_refused;
      is_right = is_right && (has_count ? *job_.kept <= static_cast<u32>(job_.size) : *job_.kept == no_count);
    }
    if (!is_right || job_.keys[i] != expected.key || job_.wide_keys[i] != expected.wide_key ||
        job_.values[i] != expected.value || job_.out[i] != expected.out) {
      job_.found->is_wrong = 1;
      job_.found->wrong_position = i;
    }
  }

 private:
  static constexpr u32 no_count = ~0U;

  struct segment {
    int number;
    int begin;
    int end;
  };

  [[nodiscard]] PPRIM_HOST_DEVICE bool is_inside(int i) const { return i >= 0 && i < job_.size; }
  [[nodiscard]] PPRIM_HOST_DEVICE int offset(int number) const {
    return static_cast<int>(job_.offsets[number]);
  }

  [[nodiscard]] PPRIM_HOST_DEVICE segment segment_at(int i) const {
    const algorithm what = job_.drawn.what;
    if (what != algorithm::scan_by_key && what != algorithm::segmented_scan &&
        what != algorithm::segmented_sort_by_key) {
      return {0, 0, job_.size};
    }
    int low = 0;
    int high = job_.segments;
    while (high - low > 1) {
      const int middle = (low + high) / 2;
      (offset(middle) <= i ? low : high) = middle;
    }
    return {low, offset(low), offset(high)};
  }

  /// The items of a scan are the differences of these, so the sum of any range is a difference too.
  [[nodiscard]] PPRIM_HOST_DEVICE u32 total_before(int i) const {
    return static_cast<u32>(scramble((u64{job_.drawn.salt} << 32U) + static_cast<u32>(i)));
  }

  /// From none of the keys to all of them.
  [[nodiscard]] PPRIM_HOST_DEVICE bool is_flagged(int i) const {
    return scramble(job_.shaped_keys[i] + job_.drawn.salt) % 16 < job_.drawn.salt % 17;
  }

  [[nodiscard]] PPRIM_HOST_DEVICE items before(int i) const {
    const u32 dirt = ~total_before(i);
    if (!is_inside(i)) return {dirt, dirt, dirt, dirt};
    const algorithm what = job_.drawn.what;
    items own{static_cast<u32>(job_.shaped_keys[i]), job_.shaped_keys[i], static_cast<u32>(i), dirt};
    if (what <= algorithm::segmented_reduce) own.value = total_before(i + 1) - total_before(i);
    if (what == algorithm::scan_by_key) own.key = static_cast<u32>(segment_at(i).number);
    if (what == algorithm::compact) own.key = is_flagged(i) ? 1 : 0;
    return own;
  }

  /// Turns the items before the call into those after it. Where they follow from their neighbours, it checks
  /// that instead, and takes them as they are.
  PPRIM_HOST_DEVICE bool apply_call(int i, items& own) const {
    const call& drawn = job_.drawn;
    switch (drawn.what) {
      case algorithm::scan:
      case algorithm::scan_by_key:
      case algorithm::segmented_scan:
        (drawn.in_place ? own.value : own.out) =
            (drawn.exclusive ? drawn.salt + total_before(i) : total_before(i + 1)) -
            total_before(segment_at(i).begin);
        return true;
      case algorithm::segmented_reduce:
        if (i < job_.segments) own.out = drawn.salt + total_before(offset(i + 1)) - total_before(offset(i));
        return true;
      case algorithm::compact:
        return apply_compaction(i, own);
      case algorithm::sort:
        add_to_balance(i, scramble(job_.keys[i]) - scramble(own.key));
        own.key = job_.keys[i];
        return i == 0 || !precedes(own.key, job_.keys[i - 1]);
      default:
        return apply_sort_by_key(i, own);
    }
  }

  PPRIM_HOST_DEVICE bool apply_compaction(int i, items& own) const {
    const bool is_written = static_cast<u32>(i) < *job_.kept;
    add_to_balance(i, static_cast<u64>(is_written) - own.key);
    if (!is_written) return true;
    const u32* out = job_.drawn.in_place ? job_.values : job_.out;
    (job_.drawn.in_place ? own.value : own.out) = out[i];
    const auto from = static_cast<int>(out[i]);
    return is_inside(from) && is_flagged(from) && (i == 0 || out[i - 1] < out[i]);
  }

  // The values are positions. The order is strict with them, so that none can come twice.
  PPRIM_HOST_DEVICE bool apply_sort_by_key(int i, items& own) const {
    const segment within = segment_at(i);
    own.value = job_.values[i];
    const auto from = static_cast<int>(own.value);
    if (from < within.begin || from >= within.end) return false;
    const bool is_wide = job_.drawn.what == algorithm::sort_by_wide_key;
    if (is_wide) {
      own.wide_key = job_.shaped_keys[from];
    } else {
      own.key = static_cast<u32>(job_.shaped_keys[from]);
    }
    if (i == within.begin) return true;
    const u64 key = is_wide ? own.wide_key : own.key;
    const u64 previous = is_wide ? job_.wide_keys[i - 1] : job_.keys[i - 1];
    return previous == key ? job_.values[i - 1] < own.value : precedes(previous, key);
  }

  [[nodiscard]] PPRIM_HOST_DEVICE bool precedes(u64 a, u64 b) const {
    return job_.drawn.descending ? b < a : a < b;
  }

  PPRIM_HOST_DEVICE void add_to_balance(int i, u64 amount) const {
    u64* balance = &job_.found->balance[i % verdict::balances];
#ifdef __CUDA_ARCH__
    atomicAdd(balance, amount);
#else
    *balance += amount;  // for the host pass only
#endif
  }

  job job_;
};

}  // namespace soak
