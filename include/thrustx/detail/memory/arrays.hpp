// Memory that an array has from a pool: in the order of a stream, or for any stream.
#pragma once

#include <thrustx/detail/memory/default_pools.hpp>
#include <thrustx/detail/memory/thread_end.hpp>

namespace pprim::detail {
inline namespace PPRIM_VERSION_NAMESPACE {

inline const cuda_context& context_for(const pool_state& pool) {
  const cuda_context& context = current_context();
  if (context.device.ordinal == pool.ordinal()) return context;
  throw cuda_failure{cudaErrorInvalidDevice,
                     "pprim: the array's pool is for another device than the current one"};
}

/// `allocate()` returns new memory from the pool's part for arrays, or null.
template <class Allocate>
void* reuse_or_allocate(pool_state& pool, std::size_t bytes, const block_user& user, Allocate allocate) {
  void* data = pool.arrays().reuse(bytes, user);
  if (data == nullptr) {
    const relaxed_capture relaxed;
    data = pool.is_stream_ordered() ? allocate() : pool.allocate_unpooled(bytes);
    if (data == nullptr) throw_out_of_device_memory(bytes, pool.ordinal());
    pool.arrays().add(data, bytes, user);
  }
  pool.array_use().add(bytes);
  pool.total_use().add(bytes);
  return data;
}

/// Memory that is ready for any stream.
inline void* take_array(pool_state& pool, std::size_t wanted) {
  if (wanted == 0) return nullptr;
  const std::size_t bytes = aligned_size(wanted);
  const block_user user{context_for(pool), {}};
  return reuse_or_allocate(pool, bytes, user, [&] {
    private_stream stream;
    void* data = pool.allocate_array(bytes, user, stream.get());
    if (data == nullptr && bytes <= device_memory_bytes(pool.ordinal()) &&
        pool.held() > pool.total_use().now()) {
      require(cudaDeviceSynchronize(), "pprim: waiting for memory");  // for what queued work still holds
      data = pool.allocate_array(bytes, user, stream.get());
    }
    try {
      stream.wait();
    } catch (...) {
      if (data != nullptr) free_in_stream(data, stream.get());
      throw;
    }
    return data;
  });
}

/// Memory for the work that is queued on `stream` from now on.
inline void* take_array(pool_state& pool, std::size_t wanted, cudaStream_t stream) {
  if (wanted == 0) return nullptr;
  const std::size_t bytes = aligned_size(wanted);
  const cuda_context& context = context_for(pool);
  if (is_captured(stream)) return allocate_in_graph(bytes, stream, pool.ordinal());
  if (stream == cudaStreamPerThread) wait_at_thread_end(pool.ordinal());
  const block_user user{context, identified_stream(stream)};
  return reuse_or_allocate(pool, bytes, user, [&] { return pool.allocate_array(bytes, user, stream); });
}

// Destructors give arrays back, so an error is left for the device's next call to find.

/// `put(context)` hands the memory to the cache, with the pool's device current.
template <class Put>
void give_back_by(pool_state& pool, void* data, std::size_t bytes, Put put) noexcept try {
  pool.array_use().remove(aligned_size(bytes));
  pool.total_use().remove(aligned_size(bytes));
  std::optional<device_scope> scope;
  const cuda_context* context = nullptr;
  try {
    scope.emplace(pool.ordinal());
    context = &current_context();
  } catch (const cuda_failure&) {
    if (pool.is_stream_ordered()) pool.arrays().put(data, false);
    return;
  }
  put(*context);
} catch (...) {  // NOLINT(bugprone-empty-catch): CUDA has shut down or failed
}

/// Waits for the device.
inline void give_back_array(pool_state& pool, void* data, std::size_t bytes) noexcept {
  if (data == nullptr) return;
  give_back_by(pool, data, bytes, [&](const cuda_context& context) {
    const relaxed_capture relaxed;
    const bool has_waited = succeeded(cudaDeviceSynchronize());
    if (pool.is_stream_ordered()) {
      pool.arrays().put(data, has_waited);
      pool.bound_array_cache({context, {}});
    } else {
      pool.arrays().remove(data);
      succeeded(cudaFree(data));
    }
  });
}

/// After the work that is queued on `stream` by now.
inline void give_back_array(pool_state& pool, void* data, std::size_t bytes, cudaStream_t stream) noexcept {
  if (data == nullptr || !pool.is_stream_ordered()) return give_back_array(pool, data, bytes);
  if (!pool.arrays().owns(data)) {  // a graph does
    const relaxed_capture relaxed;
    succeeded(cudaFreeAsync(data, stream));
    return;
  }
  give_back_by(pool, data, bytes, [&](const cuda_context& context) {
    if (stream == cudaStreamPerThread) wait_at_thread_end(pool.ordinal());
    if (const auto identified = pool.arrays().put(data, stream, context))
      pool.bound_array_cache({context, identified});
  });
}

/// For an array from the default pool of whichever device was current then.
inline void give_back_default_array(void* data, std::size_t bytes) noexcept {
  pool_state* owner = nullptr;
  default_pool_states().for_each([&](pool_state& pool) {
    if (pool.arrays().owns(data)) owner = &pool;
  });
  if (owner != nullptr) give_back_array(*owner, data, bytes);
}

}  // namespace PPRIM_VERSION_NAMESPACE
}  // namespace pprim::detail
