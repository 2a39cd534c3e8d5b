// The contenders that most rows share.
#pragma once

#include "harness/measure.hpp"
#include "harness/policy_choice.hpp"

#include <functional>
#include <vector>

namespace bench {

using policy_call = std::function<void(const policy_choice&)>;

/// A call in CUB's manner: with no storage it only sets `bytes`.
using cub_call = std::function<void(void* storage, std::size_t& bytes)>;

/// pprim under `par`, under `par_nosync` and then a wait, or under `par(allocator)` with an arena.
contender pprim_contender(const policy_call& call, policy_kind kind = policy_kind::par);

/// Thrust under one of its policies, and then a wait if that policy has none.
contender thrust_contender(const policy_call& call, policy_kind kind);

/// CUB with preallocated storage, and then a wait.
contender cub_contender(const cub_call& call, const std::function<void()>& collect = {});

/// `cub`, and Thrust under each of its three policies.
std::vector<contender> four_peers(const contender& cub, const policy_call& thrust_call);

const char* thrust_name(policy_kind kind);

}  // namespace bench
