// Bulk loads, and the threads' async loads. One lands as late as it may: when the first thread waits for it.
// Until then its source has not been read, and its destination holds noise. That of a bulk load is forbidden.

#include <algorithm>
#include <cstring>

#include "scheduler.hpp"

namespace simulator::device {
namespace {

constexpr std::uint32_t initialized = 0xC0B7BA22;

struct barrier_state {
  std::uint32_t signature;
  std::uint32_t loads_landed;
};

block& own_block() { return *running_lane->owner->owner; }

bool aligned(const void* address, std::size_t to) {
  return reinterpret_cast<std::uintptr_t>(address) % to == 0;
}

barrier_state& locate(void* barrier) {
  if (!own_block().in_shared_memory(barrier, sizeof(barrier_state)) || !aligned(barrier, 8)) {
    kernel_fault("a copy barrier must lie in shared memory, aligned to 8");
  }
  return *static_cast<barrier_state*>(barrier);
}

barrier_state& locate_initialized(void* barrier) {
  barrier_state& state = locate(barrier);
  if (state.signature != initialized) kernel_fault("the copy barrier is not initialized, or was overwritten");
  return state;
}

auto copy_in_flight(const void* barrier) {
  auto& copies = own_block().copies_in_flight;
  return std::find_if(copies.begin(), copies.end(),
                      [=](const bulk_copy& copy) { return copy.barrier == barrier; });
}

bool is_busy(const void* barrier) { return copy_in_flight(barrier) != own_block().copies_in_flight.end(); }

void check_source(const void* from, std::size_t bytes) {
  if (!aligned(from, 16) || bytes % 16 != 0) kernel_fault("a bulk source and size must be multiples of 16");
  if (own_block().in_shared_memory(from, 1) || any_forbidden(from, bytes)) {
    kernel_fault("a bulk source lies outside allocated global memory");
  }
}

void record_write(void* to, std::size_t bytes, const void* caller) {
  own_block().races.record(running_lane->position.thread_index, {to, bytes, true, false, caller});
}

void land(void* barrier) {
  const auto copy = copy_in_flight(barrier);
  allow(copy->to, copy->bytes);
  std::memcpy(copy->to, copy->from, copy->bytes);
  own_block().copies_in_flight.erase(copy);
  ++locate_initialized(barrier).loads_landed;
  after_change(barrier);
}

}  // namespace

void async_load(void* to, const void* from, std::size_t bytes) {
  if (!aligned(to, bytes) || !aligned(from, bytes)) kernel_fault("a misaligned async load");
  if (!own_block().in_shared_memory(to, bytes) || own_block().in_shared_memory(from, 1) ||
      any_forbidden(from, bytes)) {
    kernel_fault("an async load must go from allocated global memory to shared memory");
  }
  record_write(to, bytes, __builtin_return_address(0));
  make_dirty(to, bytes);
  running_lane->copies_in_flight.push_back({to, from, bytes});
}

void wait_for_async_loads() {
  for (const async_copy& copy : running_lane->copies_in_flight) {
    record_write(copy.to, copy.bytes, __builtin_return_address(0));
    std::memcpy(copy.to, copy.from, copy.bytes);
  }
  running_lane->copies_in_flight.clear();
}

void init_copy_barrier(void* copy_barrier) {
  if (is_busy(copy_barrier)) kernel_fault("a copy barrier was initialized with its bulk load in flight");
  locate(copy_barrier) = {initialized, 0};
}

void destroy_copy_barrier(void* copy_barrier) {
  if (is_busy(copy_barrier)) kernel_fault("a copy barrier was destroyed with its bulk load in flight");
  locate_initialized(copy_barrier) = {};
}

void bulk_load(void* to, const void* from, std::size_t bytes, void* copy_barrier) {
  barrier_state& state = locate_initialized(copy_barrier);
  if (is_busy(copy_barrier)) kernel_fault("a bulk load began before the barrier's last one was waited for");
  if (bytes == 0) {
    ++state.loads_landed;
  } else {
    check_source(from, bytes);
    if (!aligned(to, 16)) kernel_fault("a bulk destination must be a multiple of 16");
    if (!own_block().in_shared_memory(to, bytes))
      kernel_fault("a bulk destination lies outside shared memory");
    if (any_forbidden(to, bytes)) kernel_fault("a bulk destination overlaps that of a load in flight");
    own_block().races.check(running_lane->position.thread_index,
                            {to, bytes, true, false, __builtin_return_address(0)});
    make_dirty(to, bytes);
    forbid(to, bytes);
    own_block().copies_in_flight.push_back({to, from, bytes, copy_barrier});
  }
  after_change(copy_barrier);
}

void wait_for_bulk_load(void* copy_barrier, std::uint32_t phase) {
  const barrier_state& state = locate_initialized(copy_barrier);
  if (state.loads_landed % 2 != phase % 2 && is_busy(copy_barrier)) {
    kernel_fault("a wait names another phase than that of the bulk load in flight");
  }
  while (state.loads_landed % 2 == phase % 2) {
    if (is_busy(copy_barrier)) return land(copy_barrier);
    spin();
  }
}

void bulk_prefetch(const void* from, std::size_t bytes) {
  if (bytes == 0) kernel_fault("a bulk prefetch needs at least 16 bytes");
  check_source(from, bytes);
}

}  // namespace simulator::device
