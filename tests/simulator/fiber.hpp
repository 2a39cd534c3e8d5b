// Stacks for the simulated threads, and the switch between them.
#pragma once

#include <array>

namespace simulator {

/// Where a suspended stack resumes: the buffer of __builtin_setjmp.
struct fiber {
  std::array<void*, 5> resume_point;
};

inline constexpr int max_fibers = 6144;

/// Fibers are made on first use, and kept. A new one calls `body`, which must not return, when first resumed.
fiber& pooled_fiber(int index, void (*body)());

/// Between pooled fibers, or from one back to the host's stack.
void switch_fiber(fiber& from, fiber& to);

/// From the host's stack. Returns when some fiber switches to `host`.
void enter_fibers(fiber& host, fiber& first);

}  // namespace simulator
