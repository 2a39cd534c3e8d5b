// Segmented calls on 32-bit items, and the libraries that can run them. Scans are exclusive sums.
#pragma once

#include "scan/job.hpp"
#include "sort/job.hpp"

namespace bench {

struct device_offsets {
  const u32* offsets;
  u32 segments;
};

struct device_ranges {
  const u32* begins;
  const u32* ends;
  std::size_t segments;
};

struct device_count {
  const u32* count;
  std::size_t array_size;
};

// pprim's calls use `par` on the main stream.
void pprim_segmented_sort(const sort_job& job, device_offsets layout);
void pprim_counted_sort(const sort_job& job, device_count layout);
void pprim_counted_scan(const scan_job& job, device_count layout);
void pprim_scan_rows(const scan_job& job, u32 row_length, u32 pitch);
void pprim_scan_ranges(const scan_job& job, device_ranges layout);

/// Returns whether the result lies in the spare arrays.
bool cub_segmented_sort(const sort_job& job, device_offsets layout, void* storage, std::size_t& bytes);

// Scans by key, whose keys are computed from the position.
void thrust_scan_rows(const scan_job& job, u32 row_length, const policy_choice& choice);
void cub_scan_rows(const scan_job& job, u32 row_length, void* storage, std::size_t& bytes);

}  // namespace bench
