#pragma once

#include "harness/own_pool.hpp"
#include "harness/policy_choice.hpp"

#include <thrustx/pprim.cuh>

namespace bench {

/// Calls `use` with the policy of pprim that `choice` names. With an arena, that is the one that waits.
template <class Use>
void with_pprim_policy(const policy_choice& choice, Use use) {
  switch (choice.kind) {
    case policy_kind::par:
      return use(pprim::par.on(choice.stream));
    case policy_kind::par_nosync:
      if (choice.pool != nullptr) return use(pprim::par_nosync(choice.pool->pool).on(choice.stream));
      return use(pprim::par_nosync.on(choice.stream));
    case policy_kind::with_arena:
      return use(pprim::par(*choice.memory).on(choice.stream));
  }
}

}  // namespace bench
