// The columns of a table: made on the device, and checked there against Thrust's stable sort.
#pragma once

#include "fields/job.hpp"
#include "harness/measure.hpp"

#include <vector>

namespace bench {

enum class column_shape {
  positions,
  reversed_positions,
  segment_numbers,
  random_bits,
  ids,           // uniform, 16 rows to an id
  sorted_ids,    // the same, in order
  skewed_ids,    // by Zipf's law
  few_ids,       // 16 distinct
  coordinates,   // whole numbers of both signs, in a cube with about one row to a cell
  milliseconds,  // since 1970, within a month
  nanoseconds,   // the same
  reals,         // floating-point, uniform between -100 and 100
};

struct column {
  column_shape shape;
  int word_bytes = 4;
  int words = 1;  // in each row
};

class table_data {
 public:
  table_data(table_kind kind, const std::vector<column>& columns, std::size_t n,
             std::size_t segment_length = 0);

  const table_job& job() const { return job_; }

  /// Refers to this object.
  workload work() const;

 private:
  void restore_input() const;
  u64 fingerprint() const;

  std::vector<buffer> inputs_, columns_;
  table_job job_;
  u64 sorted_fingerprint_ = 0;
};

}  // namespace bench
