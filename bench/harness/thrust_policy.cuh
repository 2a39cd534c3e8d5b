#pragma once

#include "harness/policy_choice.hpp"

#include <thrust/execution_policy.h>

namespace bench {

/// Calls `use` with the stock policy that `choice` names. With an arena, that is the one that does not wait.
template <class Use>
void with_thrust_policy(const policy_choice& choice, Use use) {
  switch (choice.kind) {
    case policy_kind::par:
      return use(thrust::cuda::par.on(choice.stream));
    case policy_kind::par_nosync:
      return use(thrust::cuda::par_nosync.on(choice.stream));
    case policy_kind::with_arena:
      return use(thrust::cuda::par_nosync(*choice.memory).on(choice.stream));
  }
}

}  // namespace bench
