// A sort of a table's rows, described without templates, and the two libraries that can run it.
#pragma once

#include "harness/policy_choice.hpp"

#include <array>

namespace bench {

/// With 32-bit values, unless a comment says otherwise.
enum class table_kind {
  two_ints,  // zipped, as are the next four
  three_ints,
  id_and_time,  // 32 and 64 bits
  three_floats,
  three_doubles,
  points,       // 16-byte structs alone, by the three numbers of their voxel
  row_numbers,  // alone, by two columns of integers, of which the second descends
  u16_with_16,  // numbers with values of so many bytes
  u32_with_12,
  u64_with_16,
  u32_with_32,
  compared_4,  // keys of so many bytes, by a comparator of their words
  compared_4_alone,
  compared_12,
  compared_48,
  compared_rows,  // row numbers alone, by a comparator that reads two columns of integers
  segments,  // 32-bit keys by a comparator, in segments of `segment_length`; Thrust sorts by segment and key
};

struct table_job {
  table_kind kind = table_kind::two_ints;
  std::size_t n = 0;
  std::array<void*, 4> columns{};  // the values come last
  std::size_t segment_length = 0;
};

void pprim_sort(const table_job& job, const policy_choice& choice);
void thrust_sort(const table_job& job, const policy_choice& choice);

}  // namespace bench
