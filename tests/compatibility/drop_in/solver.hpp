// What the host compiler's file and nvcc's share.
#pragma once

#include "foreign_macros.hpp"

#include <thrustx/pprim.cuh>

#if !defined(slots) || !defined(min) || !defined(None) || !defined(I)
#error "pprim has not restored the user's macros"
#endif

struct solver {
  pprim::nosync_policy policy;
  double* items;
  unsigned* numbers;
  std::size_t size;
};

void call_everything(pprim::policy policy, const solver& data);
