// A policy as a run-time value, so that rows need include neither Thrust's algorithms nor pprim's.
#pragma once

#include "harness/device.hpp"

namespace bench {

struct own_pool;

enum class policy_kind { par, par_nosync, with_arena };

struct policy_choice {
  policy_kind kind = policy_kind::par;
  cudaStream_t stream = main_stream();
  arena* memory = nullptr;   // for `with_arena`
  own_pool* pool = nullptr;  // for pprim's `par_nosync`, in place of the default pool
};

}  // namespace bench
