// Runs kernels: each thread is a fiber, and seeded choices decide which one goes on.
#pragma once

#include <simulator/device.hpp>

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "buffer.hpp"
#include "fiber.hpp"
#include "races.hpp"

namespace simulator {

struct grid {
  const device::kernel_info* kernel;
  std::vector<std::byte> argument;
  int blocks;
  std::size_t shared_bytes;
  int ptx_version;
  int max_resident_blocks;
};

inline constexpr std::size_t max_concurrent_grids = 3;

/// Runs the grids side by side, to their end.
void run_grids(const std::vector<const grid*>& grids);

std::string kernel_name(const device::kernel_info& kernel);

// The rest is shared with the collectives and the copies.

inline constexpr int warp_lanes = 32;
inline constexpr std::uint32_t all_lanes = ~0U;

struct warp;
struct block;

struct async_copy {
  void* to;
  const void* from;
  std::size_t bytes;
};

struct lane {
  device::position position;
  fiber* stack;
  warp* owner;
  int index;
  std::vector<async_copy> copies_in_flight{};
};

/// A lane that is in none of the three masks has ended, or waits at a block barrier.
struct warp {
  std::uint32_t runnable;
  std::uint32_t spinning;
  std::uint32_t at_collective;
  device::collective collective;
  block* owner;
  int index;
  std::array<std::uint32_t, warp_lanes> words;
  std::array<int, warp_lanes> operands;
  std::array<std::uint32_t, warp_lanes> results;
  std::array<lane, warp_lanes> lanes;
};

struct bulk_copy {
  void* to;
  const void* from;
  std::size_t bytes;
  void* barrier;
};

/// A place for one resident block. When that ends, the grid's next block takes the place over.
struct block {
  const grid* launch;
  std::vector<int>* blocks_to_start;
  int warp_count;
  int live_threads;
  std::uint32_t runnable_warps;
  std::uint32_t spinning_warps;
  std::uint64_t changes_seen;
  std::uint64_t starved_until;
  int at_barrier;
  device::barrier barrier;
  bool votes;
  bool barrier_result;
  std::vector<bulk_copy> copies_in_flight;
  std::unique_ptr<buffer> shared;
  race_detector races;
  std::array<warp, 32> warps;

  bool in_shared_memory(const void* memory, std::size_t bytes) const {
    const auto offset =
        reinterpret_cast<std::uintptr_t>(memory) - reinterpret_cast<std::uintptr_t>(shared->data());
    return offset <= launch->shared_bytes && bytes <= launch->shared_bytes - offset;
  }
};

inline lane* running_lane = nullptr;

/// A fault that names the running thread.
[[noreturn]] void kernel_fault(const std::string& complaint);

/// Runs some runnable lane, of the same warp if it has one. Returns when this lane is chosen again.
void yield_in_warp();
/// The same, after a collective: the warp may have used up its turn.
void yield_after_collective();
/// The same, but any warp may come next.
void yield_to_any_warp();

}  // namespace simulator
