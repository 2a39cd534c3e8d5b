// Stream-ordered allocation.
//
// A pool reuses memory in its accounts only. Each allocation is a heap block of its own, open to access from
// the moment its stream reaches the allocation until its stream reaches the release.

#include <algorithm>

#include "fault.hpp"
#include "runtime.hpp"

namespace simulator {
namespace {

std::size_t granule_of(const pool_state& pool) {
  return the_runtime().devices[pool.device].model.pool_granule;
}

std::size_t whole_granules(const pool_state& pool, std::size_t bytes) {
  return (bytes + granule_of(pool) - 1) / granule_of(pool) * granule_of(pool);
}

cudaMemPool_t create_pool(int device, bool is_default, std::size_t max_size = 0) {
  runtime& state = the_runtime();
  // A destroyed pool lives until its memory is released, and then gives all back.
  const std::shared_ptr<pool_state> pool(new pool_state, [&state](pool_state* dead) {
    state.devices[dead->device].driver_bytes -= dead->reserved;
    delete dead;
  });
  pool->device = device;
  pool->is_default = is_default;
  pool->capacity = max_size != 0 ? max_size : state.devices[device].model.memory_bytes;
  return state.pools.emplace(make_handle<cudaMemPool_t>(new_id()), pool).first->first;
}

cudaMemPool_t default_pool(int device) {
  cudaMemPool_t& handle = the_runtime().devices[device].default_pool;
  if (handle == nullptr) handle = create_pool(device, true);
  return handle;
}

const std::shared_ptr<pool_state>& find_pool(cudaMemPool_t handle) {
  const auto found = the_runtime().pools.find(handle);
  if (found == the_runtime().pools.end()) fault("a memory pool was used after its destruction");
  return found->second;
}

/// The bytes that `stream` cannot have. No stream has the id 0.
std::size_t busy_bytes(const pool_state& pool, std::uint64_t stream) {
  std::size_t busy = pool.used;
  for (const auto& queued : pool.releases_queued) busy += queued->stream == stream ? 0 : queued->bytes;
  return busy;
}

void trim(pool_state& pool, std::size_t keep) {
  const std::size_t kept = std::min(
      pool.reserved, whole_granules(pool, std::max(std::min(keep, pool.reserved), busy_bytes(pool, 0))));
  the_runtime().devices[pool.device].driver_bytes -= pool.reserved - kept;
  pool.reserved = kept;
}

bool take_from_pool(pool_state& pool, std::size_t bytes, std::uint64_t stream) {
  const bool is_covered = busy_bytes(pool, 0) - busy_bytes(pool, stream) >= bytes;
  if (!is_covered && !the_runtime().devices[pool.device].model.pool_joins_queued) stream = 0;
  const std::size_t needed = whole_granules(pool, busy_bytes(pool, stream) + bytes);
  if (needed > pool.capacity) return false;
  if (needed > pool.reserved) {
    if (!take_from_driver(pool.device, needed - pool.reserved)) return false;
    pool.reserved = needed;
  }
  pool.used += bytes;
  for (const auto& queued : pool.releases_queued) {
    const std::size_t reused = queued->stream == stream ? std::min(bytes, queued->bytes) : 0;
    queued->bytes -= reused;
    bytes -= reused;
  }
  return true;
}

cudaError_t allocate(void** pointer, std::size_t bytes, const std::shared_ptr<pool_state>& pool,
                     stream_state& stream) {
  runtime& state = the_runtime();
  if (const cudaError_t error = check_takes_work(stream)) return error;
  if (const cudaError_t error = stream.capturing ? cudaSuccess : check_capture_modes()) return error;
  *pointer = nullptr;
  if (bytes == 0) return cudaSuccess;
  if (bytes > state.devices[pool->device].model.memory_bytes) return cudaErrorMemoryAllocation;

  allocation made{allocation::source::pool, pool->device, nullptr, pool, 0};
  if (stream.capturing) {
    made = {allocation::source::graph, pool->device, nullptr, nullptr, stream.capturing->id};
    ++stream.capturing->graph.allocations;
    ++state.seen.counts.graph_allocations;
  } else {
    if (!take_from_pool(*pool, bytes, stream.id)) return cudaErrorMemoryAllocation;
    ++state.seen.counts.pool_allocations;
  }
  made.memory = std::make_shared<buffer>(bytes);
  forbid(made.memory->data(), bytes);
  *pointer = made.memory->data();
  state.allocations.emplace(*pointer, made);
  return submit(stream, {nullptr, [memory = made.memory] { hand_out(*memory); }});
}

/// Accounts for the release, and returns what its stream is to do.
std::function<void()> queue_release(const allocation& released, std::uint64_t stream) {
  if (released.from == allocation::source::graph) return [memory = released.memory] { take_back(*memory); };
  if (released.from == allocation::source::device) {
    return [released] {
      take_back(*released.memory);
      the_runtime().devices[released.device].driver_bytes -= released.memory->size();
    };
  }
  const auto queued =
      std::make_shared<pool_state::release>(pool_state::release{stream, released.memory->size()});
  released.pool->used -= queued->bytes;
  released.pool->releases_queued.push_back(queued);
  return [released, queued] {
    take_back(*released.memory);
    auto& all = released.pool->releases_queued;
    all.erase(std::find(all.begin(), all.end(), queued));
  };
}

}  // namespace

void release_to_pool_now(const allocation& released) { released.pool->used -= released.memory->size(); }

void trim_pools_to_thresholds() {
  // The driver rounds a threshold down, and the size of a trim up.
  for (const auto& [handle, pool] : the_runtime().pools)
    trim(*pool, pool->release_threshold / granule_of(*pool) * granule_of(*pool));
}

extern "C" {

cudaError_t cudaMemPoolCreate(cudaMemPool_t* handle, const cudaMemPoolProps* properties) {
  return runtime_call(__func__, [&](runtime& state) {
    if (const cudaError_t error = check_capture_modes()) return error;
    const int device = properties->location.id;
    if (properties->allocType != cudaMemAllocationTypePinned ||
        properties->location.type != cudaMemLocationTypeDevice || !is_device(device)) {
      return cudaErrorInvalidValue;
    }
    if (!state.devices[device].model.has_memory_pools) return cudaErrorNotSupported;
    *handle = create_pool(device, false, properties->maxSize);
    return cudaSuccess;
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t handle) {
  return runtime_call(__func__, [&](runtime& state) {
    if (const cudaError_t error = check_capture_modes()) return error;
    find_pool(handle);
    state.pools.erase(handle);
    return cudaSuccess;
  });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void* value) {
  return runtime_call(__func__, [&](runtime& /*state*/) {
    pool_state& pool = *find_pool(handle);
    if (attribute == cudaMemPoolAttrReleaseThreshold) {
      pool.release_threshold = *static_cast<std::uint64_t*>(value);
    } else if (attribute != cudaMemPoolReuseAllowInternalDependencies) {  // no simulated pool adds any
      fault("setting this pool attribute is not simulated");
    }
    return cudaSuccess;
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void* value) {
  return runtime_call(__func__, [&](runtime& /*state*/) {
    if (attribute != cudaMemPoolAttrReservedMemCurrent) fault("reading this pool attribute is not simulated");
    *static_cast<std::uint64_t*>(value) = find_pool(handle)->reserved;
    return cudaSuccess;
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t handle, std::size_t keep) {
  return runtime_call(__func__, [&](runtime& /*state*/) {
    if (const cudaError_t error = check_capture_modes()) return error;
    trim(*find_pool(handle), keep);
    return cudaSuccess;
  });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, std::size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t handle) {
  return runtime_call(__func__, [&](runtime& /*state*/) {
    return allocate(pointer, bytes, find_pool(pool), find_stream(handle));
  });
}

cudaError_t cudaMallocAsync(void** pointer, std::size_t bytes, cudaStream_t handle) {
  return runtime_call(__func__, [&](runtime& state) {
    stream_state& stream = find_stream(handle);
    if (!state.devices[stream.device].model.has_memory_pools) return cudaErrorNotSupported;
    return allocate(pointer, bytes, find_pool(default_pool(stream.device)), stream);
  });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t handle) {
  return runtime_call(__func__, [&](runtime& state) {
    stream_state& stream = find_stream(handle);
    if (!state.devices[stream.device].model.has_memory_pools) return cudaErrorNotSupported;
    if (pointer == nullptr) return cudaSuccess;
    const auto found = state.allocations.find(pointer);
    if (found == state.allocations.end()) fault("cudaFreeAsync of memory that is not allocated");
    const allocation::source from = found->second.from;
    if (const cudaError_t error = check_takes_work(stream)) return error;
    if (const cudaError_t error = stream.capturing ? cudaSuccess : check_capture_modes()) return error;
    if (stream.capturing && from != allocation::source::graph) return cudaErrorInvalidValue;
    if (stream.capturing) ++stream.capturing->graph.releases;
    work release{nullptr, queue_release(found->second, stream.id)};
    state.allocations.erase(found);
    return submit(stream, std::move(release));
  });
}

}  // extern "C"
}  // namespace simulator
