// One of CUDA's stream-ordered memory pools.
#pragma once

#include <thrustx/detail/gpu/device.hpp>

#include <cstdint>
#include <limits>
#include <mutex>

namespace pprim::detail {
inline namespace PPRIM_VERSION_NAMESPACE {

inline constexpr std::size_t no_limit = std::numeric_limits<std::size_t>::max();

/// `cudaFreeAsync`, but the memory is not lost if that fails. Not for a stream under capture.
inline cudaError_t free_in_stream(void* data, cudaStream_t stream) noexcept {
  const cudaError_t status = cudaFreeAsync(data, stream);
  if (!succeeded(status) && succeeded(cudaStreamSynchronize(stream))) succeeded(cudaFree(data));
  return status;
}

/// It belongs to a device, not to a context, so it outlives `cudaDeviceReset`, as do its allocations.
class driver_pool {
 public:
  struct allocation {
    void* data;  // null if the device is out of memory
    std::size_t held_before;
    std::size_t held_after;
  };

  explicit driver_pool(int ordinal) {
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = ordinal;
    require(cudaMemPoolCreate(&handle_, &properties), "pprim: creating a memory pool");
    try {
      // Otherwise the driver may make one stream wait for another, to reuse its memory.
      int allowed = 0;
      require(cudaMemPoolSetAttribute(handle_, cudaMemPoolReuseAllowInternalDependencies, &allowed),
              "pprim: configuring a memory pool");
      set_threshold(no_limit);
    } catch (...) {
      succeeded(cudaMemPoolDestroy(handle_));
      throw;
    }
  }
  ~driver_pool() {
    const relaxed_capture relaxed;
    succeeded(cudaMemPoolDestroy(handle_));
  }
  driver_pool(const driver_pool&) = delete;
  driver_pool& operator=(const driver_pool&) = delete;

  /// The memory goes back by `free_in_stream`, or by `cudaFree` once its work has ended.
  allocation allocate(std::size_t bytes, cudaStream_t stream) {
    const std::lock_guard<std::mutex> lock(allocating_);  // so that growth is put down to the right call
    allocation result{nullptr, held(), 0};
    const cudaError_t status = cudaMallocFromPoolAsync(&result.data, bytes, handle_, stream);
    if (lacked_memory(status)) return {};
    require(status, "pprim: allocating from the pool");
    try {
      result.held_after = held();
    } catch (...) {
      free_in_stream(result.data, stream);
      throw;
    }
    return result;
  }

  std::size_t held() const {
    std::uint64_t bytes = 0;
    require(cudaMemPoolGetAttribute(handle_, cudaMemPoolAttrReservedMemCurrent, &bytes),
            "pprim: reading a memory pool's size");
    return bytes;
  }

  void trim(std::size_t keep) { require(cudaMemPoolTrimTo(handle_, keep), "pprim: trimming a memory pool"); }

  /// Whenever the host waits for the device, the driver takes back idle memory above this size.
  void set_threshold(std::uint64_t bytes) {
    require(cudaMemPoolSetAttribute(handle_, cudaMemPoolAttrReleaseThreshold, &bytes),
            "pprim: configuring a memory pool");
  }

 private:
  cudaMemPool_t handle_ = nullptr;
  std::mutex allocating_;
};

}  // namespace PPRIM_VERSION_NAMESPACE
}  // namespace pprim::detail
