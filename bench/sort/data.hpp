// The arrays of a sort: made on the device, and checked there.
#pragma once

#include "harness/measure.hpp"
#include "sort/job.hpp"
#include "sort/key_mix.hpp"

#include <vector>

namespace bench {

/// What a check must know of a sort's types.
struct sort_format {
  int key_bytes = 0;
  int value_bytes = 0;
  bool floating = false;
  bool descending = false;
};

sort_format format_of(sort_kind kind);

/// Keys of a given mix, whose values are their positions.
class sort_data {
 public:
  /// Arrays with room for `capacity` pairs, of which the first `n` are sorted.
  sort_data(sort_kind kind, const key_mix& keys, std::size_t n, std::size_t capacity);
  sort_data(sort_kind kind, const key_mix& keys, std::size_t n) : sort_data(kind, keys, n, n) {}

  /// 32-bit keys in segments that are sorted each by itself. The `offsets` start at 0.
  explicit sort_data(const std::vector<u32>& offsets, const key_mix& keys = {});

  const sort_job& job() const { return job_; }
  const sort_format& format() const { return format_; }

  /// The sort of the pairs from `begin` to `end` alone.
  sort_job part(std::size_t begin, std::size_t end) const;

  /// The offsets, on the device.
  const u32* offsets() const { return offsets_.data<u32>(); }

  /// The number of each pair's segment, on the device.
  const u32* segment_of() const { return segment_of_.data<u32>(); }

  /// Queues the copy of a result that CUB left in the spare arrays of `sorted`.
  void copy_back(const sort_job& sorted) const;

  /// Refers to this object.
  workload work() const;

 private:
  void restore_input() const;
  u64 fingerprint(bool demand_order) const;

  sort_format format_;
  buffer input_keys_, keys_, values_, spare_keys_, spare_values_;
  buffer offsets_, segment_of_;
  sort_job job_;
  u64 input_fingerprint_ = 0;
};

}  // namespace bench
