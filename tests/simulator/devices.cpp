// Devices, their attributes and their contexts.

#include <cuda.h>

#include <algorithm>

#include "fault.hpp"
#include "runtime.hpp"

namespace simulator {
namespace {

std::size_t attribute_of(const card& model, cudaDeviceAttr attribute) {
  switch (attribute) {
    case cudaDevAttrMultiProcessorCount:
      return model.multiprocessors;
    case cudaDevAttrMaxSharedMemoryPerBlock:
      return std::min(shared_without_opt_in, model.shared_per_block);
    case cudaDevAttrMaxSharedMemoryPerBlockOptin:
      return model.shared_per_block;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor:
      return model.shared_per_multiprocessor;
    case cudaDevAttrReservedSharedMemoryPerBlock:
      return model.shared_per_multiprocessor - model.shared_per_block;
    case cudaDevAttrComputeCapabilityMajor:
      return model.ptx_version / 10;
    case cudaDevAttrComputeCapabilityMinor:
      return model.ptx_version % 10;
    case cudaDevAttrMemoryPoolsSupported:
      return model.has_memory_pools ? 1 : 0;
    default:
      fault("device attribute " + std::to_string(attribute) + " is not simulated");
  }
}

/// A device's handle stays the same over a reset.
CUresult get_current_context(CUcontext* context) {
  const runtime_lock locked;
  *context = this_thread.has_context ? reinterpret_cast<CUcontext>(&current_device()) : nullptr;
  return CUDA_SUCCESS;
}

CUresult get_context_id(CUcontext context, unsigned long long* id) {
  const runtime_lock locked;
  if (context == nullptr && !this_thread.has_context) return CUDA_ERROR_INVALID_CONTEXT;
  const device_state& device =
      context == nullptr ? current_device() : *reinterpret_cast<device_state*>(context);
  if (!device.context_started) return CUDA_ERROR_CONTEXT_IS_DESTROYED;
  *id = device.context_id;
  return CUDA_SUCCESS;
}

CUresult get_primary_state(CUdevice device, unsigned* flags, int* active) {
  const runtime_lock locked;
  *flags = 0;
  *active = the_runtime().devices[device].context_started ? 1 : 0;
  return CUDA_SUCCESS;
}

CUresult retain_primary(CUcontext* context, CUdevice device) {
  const runtime_lock locked;
  if (!is_device(device)) return CUDA_ERROR_INVALID_DEVICE;
  device_state& retained = the_runtime().devices[device];
  retained.context_started = true;
  ++retained.context_references;
  *context = reinterpret_cast<CUcontext>(&retained);
  return CUDA_SUCCESS;
}

CUresult release_primary(CUdevice device) {
  const runtime_lock locked;
  if (the_runtime().devices[device].context_references-- == 0)
    fault("a context was released but not retained");
  return CUDA_SUCCESS;
}

CUresult push_context(CUcontext context) {
  const runtime_lock locked;
  if (this_thread.pushed == this_thread.below.size()) fault("so deep a stack of contexts is not simulated");
  this_thread.below[this_thread.pushed++] = {this_thread.device, this_thread.has_context};
  this_thread.device =
      static_cast<int>(reinterpret_cast<device_state*>(context) - the_runtime().devices.data());
  this_thread.has_context = true;
  return CUDA_SUCCESS;
}

CUresult pop_context(CUcontext* context) {
  const runtime_lock locked;
  if (this_thread.pushed == 0) fault("a context was popped but not pushed");
  *context = reinterpret_cast<CUcontext>(&current_device());
  std::tie(this_thread.device, this_thread.has_context) = this_thread.below[--this_thread.pushed];
  return CUDA_SUCCESS;
}

CUresult get_total_memory(std::size_t* bytes, CUdevice device) {
  const runtime_lock locked;
  *bytes = the_runtime().devices[device].model.memory_bytes;
  return CUDA_SUCCESS;
}

void* driver_function(std::string_view name) {
  if (name == "cuDevicePrimaryCtxRetain") return reinterpret_cast<void*>(&retain_primary);
  if (name == "cuDevicePrimaryCtxRelease") return reinterpret_cast<void*>(&release_primary);
  if (name == "cuCtxPushCurrent") return reinterpret_cast<void*>(&push_context);
  if (name == "cuCtxPopCurrent") return reinterpret_cast<void*>(&pop_context);
  if (name == "cuDeviceTotalMem") return reinterpret_cast<void*>(&get_total_memory);
  if (name == "cuDevicePrimaryCtxGetState") return reinterpret_cast<void*>(&get_primary_state);
  if (name == "cuCtxGetCurrent") return reinterpret_cast<void*>(&get_current_context);
  if (name == "cuCtxGetId") return reinterpret_cast<void*>(&get_context_id);
  fault(std::string(name) + " is not simulated");
}

}  // namespace

/// As documented, memory pools and their allocations outlive the context.
void reset_device(int device) {
  runtime& state = the_runtime();
  wait_for_device(device);
  device_state& reset = state.devices[device];
  erase_where(state.streams, [&](const stream_state& stream) { return stream.device == device; });
  erase_where(state.events, [&](const event_state& event) { return event.device == device; });
  erase_where(state.allocations, [&](const allocation& each) {
    if (each.device != device || each.from == allocation::source::pool) return false;
    if (each.from == allocation::source::device) reset.driver_bytes -= each.memory->size();
    return true;
  });
  reset.shared_opted_in.clear();
  reset.broken_by = cudaSuccess;
  reset.context_id = new_id();
  reset.context_started = false;
}

extern "C" {

cudaError_t cudaGetDeviceCount(int* count) {
  return runtime_call(__func__, [&](runtime& /*state*/) {
    *count = device_count;
    return cudaSuccess;
  });
}

cudaError_t cudaGetDevice(int* device) {
  return runtime_call(__func__, [&](runtime& /*state*/) {
    *device = this_thread.device;
    return cudaSuccess;
  });
}

cudaError_t cudaSetDevice(int device) {
  return runtime_call(__func__, [&](runtime& /*state*/) {
    if (!is_device(device)) return cudaErrorInvalidDevice;
    this_thread.device = device;
    start_context();
    return cudaSuccess;
  });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return runtime_call(__func__, [&](runtime& state) {
    if (!is_device(device)) return cudaErrorInvalidDevice;
    *value = static_cast<int>(attribute_of(state.devices[device].model, attribute));
    return cudaSuccess;
  });
}

cudaError_t cudaDeviceSynchronize() {
  return runtime_call(__func__, [&](runtime& state) {
    cudaError_t status = cudaSuccess;
    for (const auto& [key, stream] : state.streams) {
      if (stream.capturing && stream.device == this_thread.device) status = ruin(*stream.capturing);
    }
    if (status == cudaSuccess) wait_for_device(this_thread.device);
    return status;
  });
}

cudaError_t cudaDeviceReset() {
  return runtime_call(__func__, [&](runtime& /*state*/) {
    reset_device(this_thread.device);
    this_thread.last_error = cudaSuccess;
    return cudaSuccess;
  });
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned /*version*/,
                                             unsigned long long /*flags*/,
                                             cudaDriverEntryPointQueryResult* result) {
  return runtime_call(__func__, [&](runtime& /*state*/) {
    *function = driver_function(name);
    if (result != nullptr) *result = cudaDriverEntryPointSuccess;
    return cudaSuccess;
  });
}

}  // extern "C"
}  // namespace simulator
