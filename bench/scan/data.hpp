// The arrays of a scan: made on the device, and checked there.
#pragma once

#include "harness/measure.hpp"
#include "scan/job.hpp"

namespace bench {

enum class placement { aligned, in_place, off_alignment, output_off_alignment };

struct scan_input {
  scan_kind kind = scan_kind::sum_u32;
  placement place = placement::aligned;
  u32 run_length = 0;  // by key, the mean length of a run; otherwise the length of a row, or 0 for one row
  u32 padding = 0;     // items at the end of each row, whose results do not count
};

std::size_t item_bytes_of(scan_kind kind);

class scan_data {
 public:
  /// Arrays with room for `capacity` items, of which the first `n` are scanned.
  scan_data(const scan_input& input, std::size_t n, std::size_t capacity);
  scan_data(const scan_input& input, std::size_t n) : scan_data(input, n, n) {}

  const scan_job& job() const { return job_; }

  /// The least that a scan must read and write.
  std::size_t bytes_moved() const { return bytes_moved_; }

  /// Refers to this object.
  workload work() const;

 private:
  scan_input input_;
  buffer in_, out_, second_in_, second_out_;
  scan_job job_;
  std::size_t bytes_moved_ = 0;
};

}  // namespace bench
