// All of pprim: a Thrust execution policy with its own scans and sorts, on cached memory.
#pragma once

#include <thrustx/policy.cuh>
#include <thrustx/pool.hpp>
#include <thrustx/segmented.cuh>
#include <thrustx/version.hpp>
#include <thrustx/workspace.hpp>
#include <thrustx/workspace_bytes.cuh>
