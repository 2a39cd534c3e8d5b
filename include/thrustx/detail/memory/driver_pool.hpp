// CUDA's stream-ordered allocation.
#pragma once

#include <thrustx/detail/gpu/device.hpp>
#include <thrustx/detail/memory/alignment.hpp>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <mutex>
#include <vector>

namespace pprim::detail {
inline namespace PPRIM_VERSION_NAMESPACE {

inline constexpr std::size_t no_limit = std::numeric_limits<std::size_t>::max();

/// `cudaFreeAsync`, but the memory is not lost if that fails. Not for a stream under capture.
inline cudaError_t free_in_stream(void* data, cudaStream_t stream) noexcept {
  const cudaError_t status = cudaFreeAsync(data, stream);
  if (!succeeded(status) && succeeded(cudaStreamSynchronize(stream))) succeeded(cudaFree(data));
  return status;
}

[[noreturn]] inline void throw_out_of_device_memory(std::size_t bytes, int ordinal) {
  throw out_of_memory("pprim: out of memory on device %d: cannot allocate %zu bytes", ordinal, bytes);
}

/// For a stream under capture. The graph owns this memory, since it may replay beside any other work.
inline void* allocate_in_graph(std::size_t bytes, cudaStream_t stream, int ordinal) {
  const relaxed_capture relaxed;
  void* data = nullptr;
  const cudaError_t status = cudaMallocAsync(&data, bytes, stream);
  if (lacked_memory(status)) throw_out_of_device_memory(bytes, ordinal);
  require(status, "pprim: allocating in a graph");
  return data;
}

/// A CUDA memory pool. It belongs to a device, not to a context, so it outlives `cudaDeviceReset`, as do its
/// allocations.
///
/// The driver reserves addresses for twice a pool's capacity, which by default is the whole device's memory.
/// So the pool is made at its first use, with a capacity to suit, and a larger one succeeds it if need be.
class driver_pool {
 public:
  /// Driver 580 was seen to map a pool's memory in steps of this, and to round a threshold down to one.
  static constexpr std::size_t granule = 32 * mebibyte;

  struct allocation {
    void* data;  // null if the device is out of memory
    bool grew;
  };

  driver_pool(int ordinal, std::size_t least_capacity)
      : ordinal_(ordinal), device_bytes_(device_memory_bytes(ordinal)), least_capacity_(least_capacity) {}
  ~driver_pool() {
    if (handles_.empty()) return;
    try {
      const device_scope scope(ordinal_);
      const relaxed_capture relaxed;
      for (cudaMemPool_t handle : handles_) succeeded(cudaMemPoolDestroy(handle));
    } catch (const cuda_failure&) {  // NOLINT(bugprone-empty-catch): CUDA has shut down or failed
    }
  }
  driver_pool(const driver_pool&) = delete;
  driver_pool& operator=(const driver_pool&) = delete;

  bool could_ever_hold(std::size_t bytes) const { return bytes <= device_bytes_; }

  /// The memory goes back by `free_in_stream`, or by `cudaFree` once its work has ended.
  allocation allocate(std::size_t bytes, cudaStream_t stream) {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (handles_.empty()) start_larger_pool(bytes);
    const std::size_t before = held_by(handles_.back());
    const bool is_last = capacity_ == device_bytes_;
    void* data = is_last || bytes <= capacity_ / 2 ? try_allocate(bytes, stream) : nullptr;
    const bool is_outgrown =
        data == nullptr && !is_last && (bytes > capacity_ / 2 || before + bytes > capacity_);
    std::size_t left_behind = 0;
    if (is_outgrown) {
      start_larger_pool(before + bytes);
      left_behind = std::min(before, held_by(handles_.end()[-2]));
      data = try_allocate(bytes, stream);
    }
    if (data == nullptr) return {};
    try {
      // What is in use in the old pool will be asked of the new one next time, and that call is warm.
      if (void* more = left_behind != 0 ? try_allocate(left_behind, stream) : nullptr) {
        require(free_in_stream(more, stream), "pprim: returning memory to the pool");
      }
      return {data, is_outgrown || held_by(handles_.back()) > before};
    } catch (...) {
      free_in_stream(data, stream);
      throw;
    }
  }

  std::size_t held() const {
    const std::lock_guard<std::mutex> lock(mutex_);
    std::size_t bytes = 0;
    for (cudaMemPool_t handle : handles_) bytes += held_by(handle);
    return bytes;
  }

  void trim(std::size_t keep) {
    const std::lock_guard<std::mutex> lock(mutex_);
    for (cudaMemPool_t handle : handles_) trim(handle, handle == handles_.back() ? keep : 0);
  }

  /// Whenever the host waits for the device, the driver takes back idle memory above this size.
  void set_threshold(std::size_t bytes) {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (!handles_.empty() && bytes != threshold_) set_threshold(handles_.back(), bytes);
    threshold_ = bytes;
  }

  /// Does now what the next wait would.
  void trim_to_threshold() {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (!handles_.empty() && held_by(handles_.back()) > threshold_)
      trim(handles_.back(), threshold_ / granule * granule);
  }

 private:
  // Each step doubles the memory in use for a moment, so steps are large and few.
  static constexpr std::size_t growth = 8;

  void start_larger_pool(std::size_t needed) {
    std::size_t capacity = std::max(least_capacity_, (growth * needed + granule - 1) / granule * granule);
    // On a device that fills up, memory in an old pool would be missed. So the last step comes early.
    if (capacity > std::max(least_capacity_, device_bytes_ / growth) || capacity > device_bytes_)
      capacity = device_bytes_;
    handles_.reserve(handles_.size() + 1);
    handles_.push_back(create(capacity));
    capacity_ = capacity;
    if (handles_.size() == 1) return;
    set_threshold(handles_.end()[-2], 0);
    trim(handles_.end()[-2], 0);
  }

  cudaMemPool_t create([[maybe_unused]] std::size_t capacity) const {
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = ordinal_;
#if CUDART_VERSION >= 12020
    properties.maxSize = capacity;
#endif
    cudaMemPool_t handle = nullptr;
    require(cudaMemPoolCreate(&handle, &properties), "pprim: creating a memory pool");
    try {
      // Otherwise the driver may make one stream wait for another, to reuse its memory.
      int allowed = 0;
      require(cudaMemPoolSetAttribute(handle, cudaMemPoolReuseAllowInternalDependencies, &allowed),
              "pprim: configuring a memory pool");
      set_threshold(handle, threshold_);
    } catch (...) {
      succeeded(cudaMemPoolDestroy(handle));
      throw;
    }
    return handle;
  }

  void* try_allocate(std::size_t bytes, cudaStream_t stream) {
    void* data = nullptr;
    const cudaError_t status = cudaMallocFromPoolAsync(&data, bytes, handles_.back(), stream);
    if (lacked_memory(status)) return nullptr;
    require(status, "pprim: allocating from the pool");
    return data;
  }

  static std::size_t held_by(cudaMemPool_t handle) {
    std::uint64_t bytes = 0;
    require(cudaMemPoolGetAttribute(handle, cudaMemPoolAttrReservedMemCurrent, &bytes),
            "pprim: reading a memory pool's size");
    return bytes;
  }

  static void trim(cudaMemPool_t handle, std::size_t keep) {
    require(cudaMemPoolTrimTo(handle, keep), "pprim: trimming a memory pool");
  }

  static void set_threshold(cudaMemPool_t handle, std::uint64_t bytes) {
    require(cudaMemPoolSetAttribute(handle, cudaMemPoolAttrReleaseThreshold, &bytes),
            "pprim: configuring a memory pool");
  }

  int ordinal_;
  std::size_t device_bytes_;
  std::size_t least_capacity_;

  mutable std::mutex mutex_;
  std::vector<cudaMemPool_t> handles_;  // the last one serves
  std::size_t capacity_ = 0;
  std::size_t threshold_ = no_limit;
};

}  // namespace PPRIM_VERSION_NAMESPACE
}  // namespace pprim::detail
