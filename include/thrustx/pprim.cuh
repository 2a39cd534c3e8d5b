// All of pprim: a Thrust execution policy with its own kernels, on cached memory.
#pragma once

#include <thrustx/buffer.cuh>
#include <thrustx/order.cuh>
#include <thrustx/policy.cuh>
#include <thrustx/pool.hpp>
#include <thrustx/version.hpp>
#include <thrustx/workspace.hpp>

#if PPRIM_HAS_KERNELS
#include <thrustx/segmented.cuh>
#include <thrustx/workspace_bytes.cuh>
#endif
