// The cache of device memory behind pprim's policies. This header is plain C++, and needs no nvcc.
#pragma once

#ifndef PPRIM_NO_SYSTEM_HEADER
#pragma GCC system_header
#endif
#include <thrustx/detail/prologue.hpp>

#include <thrustx/detail/gpu/default_stream.hpp>
#include <thrustx/detail/memory/arrays.hpp>

// CCCL's concept of a memory resource is stable from 3.1 on. Before, it has other names, and must be asked
// for.
#if THRUST_VERSION >= 300100 || defined(LIBCUDACXX_ENABLE_EXPERIMENTAL_MEMORY_RESOURCE)
#define PPRIM_HAS_MEMORY_RESOURCE
#include <cuda/memory_resource>
#include <cuda/stream_ref>
#endif

#include <cstddef>
#include <memory>

namespace pprim {
inline namespace PPRIM_VERSION_NAMESPACE {

/// Sizes are in bytes. Memory that a captured graph allocates belongs to the graph, and is not counted.
struct pool_stats {
  std::size_t in_use;  ///< In live arrays, or lent to calls that have not returned yet.
  std::size_t held;    ///< Taken from the driver, in use or idle.
  std::size_t peak;    ///< The most that was ever in use at once.
  std::size_t misses;  ///< How often a call or array had to take new memory from the driver.
};

/// Memory for scratch and arrays on one device, kept between uses and reused in stream order.
///
///     pprim::pool pool(device);
///     thrust::sort(pprim::par(pool).on(stream), first, last);
///
/// Any number of threads and streams may use a pool at once. It must outlive the calls that use it, though
/// not their work on the GPU. A call on another device than the pool's throws. A copy is another
/// handle to the same pool.
///
/// Where CCCL has the concept, a pool is a memory resource, for `cuda::buffer` or RMM's containers.
///
/// Functions throw `std::bad_alloc` for a lack of memory, and `thrust::system_error` for any other CUDA
/// error. Leave their template argument alone: it makes that error the one of the caller's own Thrust.
class pool {
 public:
  /// Holds no memory until the first call or `reserve`.
  template <class = detail::system_error>
  explicit pool(int device)
      : owned_(detail::with_thrust_errors([&] { return std::make_shared<detail::pool_state>(device); })),
        state_(owned_.get()) {}

  /// The last copy waits for the work that uses the pool's memory, and gives it all back to the driver.
  ~pool() = default;

  pool(const pool&) = default;
  pool& operator=(const pool&) = default;

  int device() const { return state_->ordinal(); }

  /// Takes memory from the driver now, for calls that need up to `bytes`. The limit still applies.
  template <class = detail::system_error>
  void reserve(std::size_t bytes) {
    on_device([&] { state_->reserve(bytes); });
  }

  /// Gives idle memory back to the driver, until about `keep` bytes are held. It does not wait, so memory
  /// whose work has not ended stays. Only for a buffer that was destroyed in a capture does it wait for the
  /// device, once that capture has ended.
  template <class = detail::system_error>
  void trim(std::size_t keep = 0) {
    on_device([&] {
      state_->wait_for_untracked();
      state_->trim(keep);
    });
  }

  /// Bounds the idle memory; a new pool has no limit. A call still gets all it needs, and the excess goes
  /// back to the driver when the host next waits for the stream.
  template <class = detail::system_error>
  void set_limit(std::size_t bytes) {
    on_device([&] { state_->set_limit(bytes); });
  }

  template <class = detail::system_error>
  pool_stats stats() const {
    std::size_t held = 0;
    on_device([&] { held = state_->held(); });
    return {state_->total_use().now(), held, state_->total_use().peak(), state_->misses()};
  }

  friend bool operator==(const pool& a, const pool& b) noexcept { return a.state_ == b.state_; }
  friend bool operator!=(const pool& a, const pool& b) noexcept { return a.state_ != b.state_; }

#ifdef PPRIM_HAS_MEMORY_RESOURCE
  // With a stream, memory is as a `buffer`'s, and without one as a `vector`'s. An alignment above 256 bytes
  // throws `std::bad_alloc`.

  friend constexpr void get_property(const pool& /*self*/,
                                     ::cuda::mr::device_accessible /*property*/) noexcept {}

  template <class = detail::system_error>
  void* allocate(::cuda::stream_ref stream, std::size_t bytes,
                 std::size_t alignment = detail::scratch_alignment) {
    return take(alignment, bytes, detail::explicit_stream(stream.get()));
  }
  void deallocate(::cuda::stream_ref stream, void* data, std::size_t bytes,
                  std::size_t /*alignment*/ = 0) noexcept {
    detail::give_back_array(*state_, data, bytes, detail::explicit_stream(stream.get()));
  }
  template <class = detail::system_error>
  void* allocate_sync(std::size_t bytes, std::size_t alignment = detail::scratch_alignment) {
    return take(alignment, bytes);
  }
  void deallocate_sync(void* data, std::size_t bytes, std::size_t /*alignment*/ = 0) noexcept {
    detail::give_back_array(*state_, data, bytes);
  }

#if THRUST_VERSION >= 300200
  using default_queries = ::cuda::mr::properties_list<::cuda::mr::device_accessible>;
#elif THRUST_VERSION < 300100
  void* allocate(std::size_t bytes, std::size_t alignment) { return allocate_sync(bytes, alignment); }
  void deallocate(void* data, std::size_t bytes, std::size_t /*alignment*/) noexcept {
    deallocate_sync(data, bytes);
  }
  void* allocate_async(std::size_t bytes, std::size_t alignment, ::cuda::stream_ref stream) {
    return allocate(stream, bytes, alignment);
  }
  void deallocate_async(void* data, std::size_t bytes, std::size_t /*alignment*/,
                        ::cuda::stream_ref stream) noexcept {
    deallocate(stream, data, bytes);
  }
#endif
#endif

 private:
  friend struct detail::pool_access;

  explicit pool(detail::pool_state& state) : state_(&state) {}

  template <class = detail::system_error, class... Stream>
  void* take(std::size_t alignment, std::size_t bytes, Stream... stream) {
    if (alignment > detail::scratch_alignment) {
      throw detail::out_of_memory("pprim: a pool aligns to 256 bytes, and not to %zu", alignment);
    }
    return detail::with_thrust_errors([&] { return detail::take_array(*state_, bytes, stream...); });
  }

  template <class Work>
  void on_device(Work work) const {
    detail::with_thrust_errors([&] {
      const detail::device_scope scope(device());
      const detail::relaxed_capture relaxed;
      detail::current_context();  // a reset has to be noticed before any event is touched
      work();
    });
  }

  std::shared_ptr<detail::pool_state> owned_;  // empty in a default pool
  detail::pool_state* state_;
};

}  // namespace PPRIM_VERSION_NAMESPACE

struct detail::PPRIM_VERSION_NAMESPACE::pool_access {
  static pool_state& state(const pool& owner) { return *owner.state_; }

  PPRIM_EXPORTED static pool& default_pool(int device) {
    static registry<pool> by_device;
    return by_device.find_or_add(static_cast<u64>(device), [&] { return pool(default_pool_state(device)); });
  }
};

}  // namespace pprim

PPRIM_BEGIN_PUBLIC

/// The pool that `pprim::par` uses on a device. All libraries in a process with this version of pprim share
/// it. It is never destroyed, so it serves exit handlers too. The environment variable `PPRIM_POOL_LIMIT`
/// gives its first limit, as in 1000000, 512M or 2G. Any other text there throws `std::invalid_argument`.
inline pool& default_pool(int device) {
  return *detail::with_thrust_errors([&] { return &detail::pool_access::default_pool(device); });
}

/// The default pool of the current device.
inline pool& default_pool() {
  return default_pool(detail::with_thrust_errors([] { return detail::current_ordinal(); }));
}

PPRIM_END_PUBLIC

#include <thrustx/detail/epilogue.hpp>
