// The cache of device memory behind pprim's policies. This header is plain C++, and needs no nvcc.
#pragma once

#ifndef PPRIM_NO_SYSTEM_HEADER
#pragma GCC system_header
#endif
#include <thrustx/detail/prologue.hpp>

#include <thrustx/detail/memory/pool_state.hpp>

#include <cstddef>
#include <memory>

namespace pprim {
inline namespace PPRIM_VERSION_NAMESPACE {

/// Sizes are in bytes. Memory that a captured graph allocates belongs to the graph, and is not counted.
struct pool_stats {
  std::size_t in_use;  ///< Lent to calls that have not returned yet.
  std::size_t held;    ///< Taken from the driver, in use or idle.
  std::size_t peak;    ///< The most that was ever in use at once.
  std::size_t misses;  ///< How often a call had to take new memory from the driver.
};

/// Scratch memory for one device, kept between calls and reused in stream order.
///
///     pprim::pool pool(device);
///     thrust::sort(pprim::par(pool).on(stream), first, last);
///
/// Any number of threads and streams may use a pool at once. It must outlive the calls that use it, though
/// not their work on the GPU. A call on another device than the pool's throws.
///
/// Functions throw `std::bad_alloc` for a lack of memory, and `thrust::system_error` for any other CUDA
/// error. Leave their template argument alone: it makes that error the one of the caller's own Thrust.
class pool {
 public:
  /// Holds no memory until the first call or `reserve`.
  template <class = detail::system_error>
  explicit pool(int device)
      : owned_(detail::with_thrust_errors([&] { return std::make_unique<detail::pool_state>(device); })),
        state_(owned_.get()) {}

  /// Waits for the work that uses the pool's memory, and gives it all back to the driver.
  ~pool() = default;

  pool(const pool&) = delete;
  pool& operator=(const pool&) = delete;

  int device() const { return state_->ordinal(); }

  /// Takes memory from the driver now, for calls that need up to `bytes`. The limit still applies.
  template <class = detail::system_error>
  void reserve(std::size_t bytes) {
    on_device([&] { state_->reserve(bytes); });
  }

  /// Gives idle memory back to the driver, until about `keep` bytes are held. It does not wait, so memory
  /// whose work has not ended stays.
  template <class = detail::system_error>
  void trim(std::size_t keep = 0) {
    on_device([&] { state_->trim(keep); });
  }

  /// Bounds the idle memory; a new pool has no limit. A call still gets all it needs, and the excess goes
  /// back to the driver when the host next waits for the stream.
  template <class = detail::system_error>
  void set_limit(std::size_t bytes) {
    on_device([&] { state_->set_limit(bytes); });
  }

  template <class = detail::system_error>
  pool_stats stats() const {
    const detail::relaxed_capture relaxed;
    const std::size_t held = detail::with_thrust_errors([&] { return state_->held(); });
    return {state_->in_use(), held, state_->peak(), state_->misses()};
  }

 private:
  friend struct detail::pool_access;

  explicit pool(detail::pool_state& state) : state_(&state) {}

  template <class Work>
  void on_device(Work work) {
    const detail::relaxed_capture relaxed;
    detail::with_thrust_errors([&] {
      const detail::device_scope scope(device());
      detail::current_context();  // a reset has to be noticed before any event is touched
      work();
    });
  }

  std::unique_ptr<detail::pool_state> owned_;  // empty in a default pool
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
/// it. It is never destroyed, so it serves exit handlers too.
inline pool& default_pool(int device) {
  return *detail::with_thrust_errors([&] { return &detail::pool_access::default_pool(device); });
}

/// The default pool of the current device.
inline pool& default_pool() {
  return default_pool(detail::with_thrust_errors([] { return detail::current_ordinal(); }));
}

PPRIM_END_PUBLIC

#include <thrustx/detail/epilogue.hpp>
