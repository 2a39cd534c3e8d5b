// Kernel attributes, occupancy and launches.

#include <algorithm>

#include "fault.hpp"
#include "runtime.hpp"

namespace simulator {
namespace {

constexpr int max_blocks_per_multiprocessor = 32;
constexpr int first_ptx_with_early_launch = 90;

const device::kernel_info& info_of(const void* kernel) {
  return *static_cast<const device::kernel_info*>(kernel);
}

std::size_t shared_allowed(const void* kernel) {
  const device_state& device = current_device();
  const auto found = device.shared_opted_in.find(kernel);
  if (found != device.shared_opted_in.end()) return found->second;
  return std::min(shared_without_opt_in, device.model.shared_per_block);
}

int blocks_per_multiprocessor(const void* kernel, int threads, std::size_t shared_bytes) {
  if (shared_bytes > shared_allowed(kernel)) return 0;
  const card& model = current_device().model;
  const std::size_t footprint = shared_bytes + (model.shared_per_multiprocessor - model.shared_per_block);
  const std::size_t by_shared = model.shared_per_multiprocessor / std::max<std::size_t>(footprint, 1);
  return std::min({max_blocks_per_multiprocessor, model.threads_per_multiprocessor / threads,
                   static_cast<int>(by_shared)});
}

cudaError_t occupancy(const char* name, int* blocks, const void* kernel, int threads,
                      std::size_t shared_bytes) {
  return runtime_call(name, [&](runtime& /*state*/) {
    if (threads <= 0) return cudaErrorInvalidValue;
    *blocks = blocks_per_multiprocessor(kernel, threads, shared_bytes);
    return cudaSuccess;
  });
}

bool is_early(const cudaLaunchConfig_t& config) {
  return std::any_of(config.attrs, config.attrs + config.numAttrs, [](const cudaLaunchAttribute& attribute) {
    return attribute.id == cudaLaunchAttributeProgrammaticStreamSerialization;
  });
}

}  // namespace

void device::fail_assertion(const char* condition, const char* file, int line) {
  fault(std::string(file) + ":" + std::to_string(line) + ": assertion failed: " + condition);
}

void device::mark(const char* branch) { the_runtime().seen.marks.insert(branch); }

cudaError_t device::launch_on_host(const char* name, cudaStream_t stream, std::function<void()> work) {
  return runtime_call(name, [&](runtime& state) {
    const cudaError_t status = submit(find_stream(stream), {nullptr, std::move(work)});
    if (status == cudaSuccess) state.seen.launches.push_back({name, 1, 1, 0, false});
    return status;
  });
}

extern "C" {

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
  return runtime_call(__func__, [&](runtime& /*state*/) {
    *attributes = {};
    attributes->maxThreadsPerBlock = info_of(kernel).threads;
    attributes->ptxVersion = attributes->binaryVersion = current_device().model.ptx_version;
    attributes->maxDynamicSharedSizeBytes = static_cast<int>(shared_allowed(kernel));
    return cudaSuccess;
  });
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  return runtime_call(__func__, [&](runtime& /*state*/) {
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize)
      fault("this kernel attribute is not simulated");
    const auto bytes = static_cast<std::size_t>(value);
    if (bytes > current_device().model.shared_per_block) return cudaErrorInvalidValue;
    current_device().shared_opted_in[kernel] = bytes;
    return cudaSuccess;
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel, int threads,
                                                          std::size_t shared_bytes) {
  return occupancy(__func__, blocks, kernel, threads, shared_bytes);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* kernel,
                                                                   int threads, std::size_t shared_bytes,
                                                                   unsigned /*flags*/) {
  return occupancy(__func__, blocks, kernel, threads, shared_bytes);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel, void** arguments) {
  return runtime_call(__func__, [&](runtime& state) {
    const device::kernel_info& info = info_of(kernel);
    const card& model = current_device().model;
    const auto blocks = static_cast<int>(config->gridDim.x);
    const std::size_t shared_bytes = config->dynamicSmemBytes;
    stream_state& stream = find_stream(config->stream);
    if (stream.device != this_thread.device) return cudaErrorInvalidResourceHandle;
    if (blocks <= 0) return cudaErrorInvalidConfiguration;
    const int resident =
        model.multiprocessors * blocks_per_multiprocessor(kernel, info.threads, shared_bytes);
    if (resident == 0) return cudaErrorInvalidValue;
    if (is_early(*config) && model.ptx_version < first_ptx_with_early_launch) {
      fault("an early launch of code that does not wait for the kernel before it: " + kernel_name(info));
    }

    const auto* argument = static_cast<const std::byte*>(arguments[0]);
    auto launch = std::make_shared<grid>(grid{&info,
                                              {argument, argument + info.argument_bytes},
                                              blocks,
                                              shared_bytes,
                                              model.ptx_version,
                                              resident});
    if (const cudaError_t error = submit(stream, {std::move(launch), nullptr})) return error;
    state.seen.launches.push_back({kernel_name(info), blocks, info.threads, shared_bytes, is_early(*config)});
    return cudaSuccess;
  });
}

}  // extern "C"
}  // namespace simulator
