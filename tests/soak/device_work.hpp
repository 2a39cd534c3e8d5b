// All that the soak queues on the card.
#pragma once

#include "rounds.hpp"

#include <thrustx/pool.hpp>
#include <thrustx/workspace.hpp>

namespace soak {

/// So many items on either side of a call's arrays must stay as they are.
inline constexpr int guard_items = 64;

/// What the check of one call found. It starts as zeros.
struct verdict {
  static constexpr int balances = 64;

  u32 is_wrong;
  int wrong_position;     ///< One of them.
  u64 balance[balances];  ///< They add up to zero unless items were lost or made up.
};

/// One call, with its arrays on the device.
struct job {
  call drawn;
  int size;
  int segments;
  const u64* shaped_keys;
  const u32* offsets;
  u32* keys;
  u64* wide_keys;
  u32* values;
  u32* out;
  u32* kept;  ///< One item: the count of a compaction.
  verdict* found;
};

struct scratch_sources {
  pprim::pool* pool;
  pprim::workspace workspace;
};

/// A workspace of this size serves every job.
std::size_t workspace_bytes(u32 most_items);

void fill_arrays(const job& work, cudaStream_t stream);
void make_call(const job& work, const scratch_sources& sources, cudaStream_t stream);
/// After a call that was refused, all arrays must be as they were filled.
void check_arrays(const job& work, bool was_refused, cudaStream_t stream);

/// Holds some or all multiprocessors, for a time that grows with `most_barriers`.
void occupy_card(u64 seed, u32 most_barriers, cudaStream_t stream);

}  // namespace soak
