// The rest of a busy program: other kernels, and allocations that nearly fill the card.
#pragma once

#include "rounds.hpp"

#include <support/cuda_handles.hpp>
#include <support/random.hpp>
#include <thrustx/pool.hpp>

#include <atomic>
#include <memory>
#include <shared_mutex>

namespace soak {

struct device_free {
  void operator()(void* memory) const { cudaFree(memory); }
};
template <class T>
using device_memory = std::unique_ptr<T, device_free>;

/// What all threads share.
struct shared_card {
  explicit shared_card(int device) : pool(device) {}

  pprim::pool pool;
  support::stream stream;
  /// Counts the beginnings and the ends of shortages of memory, so it is odd during one.
  std::atomic<u64> shortage_edges{0};
  /// No shortage begins while a worker holds this: creating a stream or a graph needs memory too.
  std::shared_mutex no_shortage;
};

/// Runs one kernel that holds some or all of the card, waits for it, and may pause.
void run_other_kernel(support::random_words& random, u32 most_items, const support::stream& stream);

/// Leaves the card alone for up to two seconds, and then nearly fills it for up to one.
void cause_shortage(support::random_words& random, u32 most_items, shared_card& card);

}  // namespace soak
