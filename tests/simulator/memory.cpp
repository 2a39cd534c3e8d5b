// Plain allocations, copies and fills.

#include <algorithm>
#include <cstring>

#include "chance.hpp"
#include "fault.hpp"
#include "runtime.hpp"

namespace simulator {
namespace {

constexpr std::size_t max_leftover_bytes = std::size_t{256} << 10;

std::size_t free_bytes(const device_state& device) {
  const std::size_t total = std::min(device.model.memory_bytes, device.memory_limit);
  return total - std::min(total, device.driver_bytes);
}

const allocation* allocation_holding(const void* address) {
  const auto& allocations = the_runtime().allocations;
  auto found = allocations.upper_bound(address);
  if (found == allocations.begin()) return nullptr;
  const buffer& memory = *(--found)->second.memory;
  return std::less<>()(address, memory.data() + memory.size()) ? &found->second : nullptr;
}

cudaError_t fill(const char* name, void* to, int value, std::size_t bytes, cudaStream_t handle) {
  return runtime_call(name, [&](runtime& state) {
    if (bytes == 0) return cudaSuccess;
    if (to == nullptr) return cudaErrorInvalidValue;
    ++state.seen.counts.memsets;
    return submit(find_stream(handle), {nullptr, [=] { std::memset(to, value, bytes); }});
  });
}

/// A device_vector's memory is unknown to the runtime, so only the caller's `kind` can tell it from pageable.
cudaError_t copy(const char* name, void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                 cudaStream_t handle, bool is_async) {
  return runtime_call(name, [&](runtime& /*state*/) {
    if (bytes == 0) return cudaSuccess;
    if (to == nullptr || from == nullptr) return cudaErrorInvalidValue;
    stream_state& stream = find_stream(handle);
    const bool pageable = allocation_holding(kind == cudaMemcpyHostToDevice ? from : to) == nullptr ||
                          (kind == cudaMemcpyDefault && allocation_holding(from) == nullptr);
    const bool staged = is_async && pageable && kind == cudaMemcpyHostToDevice && !stream.capturing;
    const bool waits =
        kind != cudaMemcpyDeviceToDevice && !staged && !stream.capturing && (pageable || !is_async);
    work transfer{nullptr, [=] { std::memcpy(to, from, bytes); }};
    if (staged) {
      const auto* source = static_cast<const std::byte*>(from);
      transfer.action = [to, stage = std::vector(source, source + bytes)] {
        std::memcpy(to, stage.data(), stage.size());
      };
    }
    if (const cudaError_t error = submit(stream, std::move(transfer))) return error;
    if (waits) wait_for({stream.last});
    return cudaSuccess;
  });
}

}  // namespace

bool take_from_driver(int device, std::size_t bytes) {
  runtime& state = the_runtime();
  if (bytes > free_bytes(state.devices[device])) return false;
  state.devices[device].driver_bytes += bytes;
  ++state.seen.counts.driver_allocations;
  return true;
}

void hand_out(const buffer& memory) {
  allow(memory.data(), memory.size());
  make_dirty(memory.data(), memory.size());
  const std::vector<std::byte>& leftover = the_runtime().last_released;
  if (dice.one_in(2)) std::copy_n(leftover.begin(), std::min(leftover.size(), memory.size()), memory.data());
}

void take_back(const buffer& memory) {
  allow(memory.data(), memory.size());
  the_runtime().last_released.assign(memory.data(),
                                     memory.data() + std::min(memory.size(), max_leftover_bytes));
  make_dirty(memory.data(), memory.size());
  forbid(memory.data(), memory.size());
}

extern "C" {

cudaError_t cudaMalloc(void** pointer, std::size_t bytes) {
  return runtime_call(__func__, [&](runtime& state) {
    if (const cudaError_t error = check_capture_modes()) return error;
    *pointer = nullptr;
    if (bytes == 0) return cudaSuccess;
    if (!take_from_driver(this_thread.device, bytes)) return cudaErrorMemoryAllocation;
    const auto memory = std::make_shared<buffer>(bytes);
    hand_out(*memory);
    *pointer = memory->data();
    state.allocations.emplace(*pointer,
                              allocation{allocation::source::device, this_thread.device, memory, nullptr, 0});
    return cudaSuccess;
  });
}

// It lasts until its device is reset.
cudaError_t cudaHostAlloc(void** pointer, std::size_t bytes, unsigned /*flags*/) {
  return runtime_call(__func__, [&](runtime& state) {
    if (const cudaError_t error = check_capture_modes()) return error;
    const auto memory = std::make_shared<buffer>(bytes);
    hand_out(*memory);
    *pointer = memory->data();
    state.allocations.emplace(*pointer,
                              allocation{allocation::source::pinned, this_thread.device, memory, nullptr, 0});
    return cudaSuccess;
  });
}

cudaError_t cudaFree(void* pointer) {
  return runtime_call(__func__, [&](runtime& state) {
    if (const cudaError_t error = check_capture_modes()) return error;
    if (pointer == nullptr) return cudaSuccess;
    const auto found = state.allocations.find(pointer);
    if (found == state.allocations.end()) fault("cudaFree of memory that is not allocated");
    const allocation& released = found->second;
    // As documented, stream-ordered memory is released without a wait.
    if (released.from == allocation::source::device) {
      if (state.devices[released.device].model.free_waits) wait_for_device(released.device);
      state.devices[released.device].driver_bytes -= released.memory->size();
    }
    if (released.from == allocation::source::pool) release_to_pool_now(released);
    take_back(*released.memory);
    state.allocations.erase(found);
    return cudaSuccess;
  });
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  return runtime_call(__func__, [&](runtime& /*state*/) {
    *free = free_bytes(current_device());
    *total = current_device().model.memory_bytes;
    return cudaSuccess;
  });
}

cudaError_t cudaMemset(void* to, int value, std::size_t bytes) {
  return fill(__func__, to, value, bytes, cudaStreamLegacy);
}

cudaError_t cudaMemsetAsync(void* to, int value, std::size_t bytes, cudaStream_t stream) {
  return fill(__func__, to, value, bytes, stream);
}

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  return copy(__func__, to, from, bytes, kind, cudaStreamLegacy, false);
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return copy(__func__, to, from, bytes, kind, stream, true);
}

}  // extern "C"
}  // namespace simulator
