// How a plan's work reaches its stream and its memory.
#pragma once

#include "algorithms.hpp"

#include <thrustx/pprim.cuh>

#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>

namespace pprim::cudpp {

inline auto policy_of(plan& on) { return par_nosync(on.memory).on(on.memory.stream()); }

/// Calls `visit(index)` on the device for each index below `n`.
template <class Visit>
void for_each_index(plan& on, std::size_t n, Visit visit) {
  if (n == 0) return;
  // Thrust would take an older error for its own. The library has its own copy of the CUDA runtime, so this
  // hides none from the caller.
  static_cast<void>(cudaGetLastError());
  thrust::for_each_n(policy_of(on), thrust::counting_iterator<std::ptrdiff_t>(0),
                     static_cast<std::ptrdiff_t>(n), visit);
}

}  // namespace pprim::cudpp
