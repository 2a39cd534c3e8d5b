// How a failure travels to the C interface: as the result that the caller will see.
#pragma once

#include <cuda_runtime_api.h>
#include <cudpp.h>

namespace pprim::cudpp {

struct failure {
  CUDPPResult result;
};

inline void require(bool holds, CUDPPResult otherwise = CUDPP_ERROR_ILLEGAL_CONFIGURATION) {
  if (!holds) throw failure{otherwise};
}

/// Leaves no error of this call pending.
inline bool succeeded(cudaError_t status) noexcept {
  if (status != cudaSuccess) static_cast<void>(cudaGetLastError());
  return status == cudaSuccess;
}

inline void check(cudaError_t status) {
  require(succeeded(status),
          status == cudaErrorMemoryAllocation ? CUDPP_ERROR_INSUFFICIENT_RESOURCES : CUDPP_ERROR_UNKNOWN);
}

}  // namespace pprim::cudpp
