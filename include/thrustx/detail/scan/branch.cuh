// The branches of the scan's kernels that tests assert to have run. See `hw::mark`.
#pragma once

#include <thrustx/detail/namespace.cuh>

PPRIM_BEGIN_DETAIL
namespace scan {

enum class branch {
  short_scan,
  short_scan_takes_over,
  load_by_threads,
  load_async,
  load_words,
  store_words,
  load_by_tma,
};

}  // namespace scan
PPRIM_END_DETAIL
