// Thrust's own CUDA policies, which a host compiler accepts, and stand-ins for the algorithms that it hides
// from one.
#pragma once

#include_next <thrust/system/cuda/execution_policy.h>

#include <simulator/cuda_cub.hpp>
