// How a refusal travels to the C interface: as the result that the caller will see.
#pragma once

#include <cudpp.h>

namespace pprim::cudpp {

struct failure {
  CUDPPResult result;
};

inline void require(bool holds, CUDPPResult otherwise = CUDPP_ERROR_ILLEGAL_CONFIGURATION) {
  if (!holds) throw failure{otherwise};
}

}  // namespace pprim::cudpp
