// Times one segmented or counted call beside its peers.
#pragma once

#include "harness/row.hpp"
#include "many/offsets.hpp"
#include "sort/key_mix.hpp"

namespace bench {

speed_result measure_segmented_sort(const segment_mix& mix, const key_mix& keys, const speed_target& target);

enum class row_layout { rows, ranges };

/// The peers cannot skip the padding, so they scan it too.
speed_result measure_scan_rows(row_layout layout, std::size_t rows, u32 row_length, u32 pitch,
                               const speed_target& target);

// The peer of a counted call is pprim's plain call, which is told the length.
speed_result measure_counted_scan(std::size_t n, std::size_t array_size);
speed_result measure_counted_sort(const key_mix& keys, std::size_t n, std::size_t array_size);

}  // namespace bench
