// The functions of simulator.hpp.

#include <algorithm>

#include "chance.hpp"
#include "fault.hpp"
#include "races.hpp"
#include "runtime.hpp"

namespace simulator {

void use_card(const card& model, int device) {
  const runtime_lock locked;
  if (!is_device(device)) fault("use_card: there is no device " + std::to_string(device));
  if (model.multiprocessors < 1 || model.threads_per_multiprocessor < warp_lanes ||
      model.shared_per_block > model.shared_per_multiprocessor) {
    fault("use_card: no block could run on this card");
  }
  reset_device(device);
  the_runtime().devices[device].model = model;
}

void use_card(const card& model) {
  for (int device = 0; device < device_count; ++device) use_card(model, device);
}

card current_card() {
  const runtime_lock locked;
  return current_device().model;
}

void begin_test(std::string_view name) {
  const runtime_lock locked;
  runtime& state = the_runtime();
  for (int device = 0; device < device_count; ++device) {
    wait_for_device(device);
    state.devices[device].memory_limit = device_state{}.memory_limit;
  }
  dice = chance(seed());
  for (const char letter : name) dice = chance(dice.bits() + static_cast<unsigned char>(letter));
  state.speed = pace::seeded;
  state.failure = {};
  state.seen = {};
  state.last_released.clear();
  are_races_tolerated = false;
}

void tolerate_races() {
  const runtime_lock locked;
  are_races_tolerated = true;
}

void set_pace(pace when) {
  const runtime_lock locked;
  the_runtime().speed = when;
}

stream_gate::stream_gate(cudaStream_t stream) : closed_(std::make_shared<bool>(true)) {
  const runtime_lock locked;
  stream_state& held = find_stream(stream);
  if (held.capturing) fault("a stream_gate cannot be captured");
  enqueue(held, {})->gate_closed = closed_;
}

void stream_gate::open() {
  const runtime_lock locked;
  *closed_ = false;
  the_runtime().queue.pass_points();
}

void clear_records() {
  const runtime_lock locked;
  the_runtime().seen = {};
}

std::vector<launch_record> launches() {
  const runtime_lock locked;
  return the_runtime().seen.launches;
}

bool launched(std::string_view part_of_name) {
  const std::vector<launch_record> all = launches();
  return std::any_of(all.begin(), all.end(), [&](const launch_record& launch) {
    return launch.kernel.find(part_of_name) != std::string::npos;
  });
}

bool marked(std::string_view name) {
  const runtime_lock locked;
  const auto& marks = the_runtime().seen.marks;
  return std::any_of(marks.begin(), marks.end(), [&](const auto& mark) { return name == mark; });
}

std::vector<std::string> calls() {
  const runtime_lock locked;
  return {the_runtime().seen.calls.begin(), the_runtime().seen.calls.end()};
}

call_counts counts() {
  const runtime_lock locked;
  return the_runtime().seen.counts;
}

resource_counts resources() {
  const runtime_lock locked;
  const runtime& state = the_runtime();
  resource_counts found{};
  found.allocations = state.allocations.size();
  for (const auto& [pointer, each] : state.allocations) found.allocated_bytes += each.memory->size();
  for (const device_state& device : state.devices) found.driver_bytes += device.driver_bytes;
  for (const auto& [handle, pool] : state.pools) {
    if (pool->is_default) continue;
    ++found.memory_pools;
    found.pool_capacity += pool->capacity;
  }
  for (const auto& [key, stream] : state.streams) {
    found.streams += key.handle == cudaStreamLegacy || key.handle == cudaStreamPerThread ? 0 : 1;
  }
  found.events = state.events.size();
  found.queued_operations = state.queue.pending().size();
  return found;
}

void fail_call(std::size_t index, cudaError_t error) {
  const runtime_lock locked;
  the_runtime().failure = {"", index, 1, error};
}

void fail_calls_to(std::string_view name, cudaError_t error, std::size_t times) {
  const runtime_lock locked;
  the_runtime().failure = {std::string(name), 0, times, error};
}

std::string stop_failing() {
  const runtime_lock locked;
  return std::exchange(the_runtime().failure, {}).last_failed;
}

void limit_memory(std::size_t bytes) {
  const runtime_lock locked;
  current_device().memory_limit = bytes;
}

void break_context(cudaError_t error) {
  const runtime_lock locked;
  current_device().broken_by = error;
}

}  // namespace simulator
