// Arrays on a pool's memory.
//
//     pprim::vector<int> keys(n);            // a `thrust::device_vector`, without the driver's allocation
//     pprim::buffer<int> values(n, stream);  // uninitialized, and never waits
//
// Both are aligned to 256 bytes, and count in the pool's statistics. Once freed, they are idle memory under
// its limit. They never take the scratch that makes a call warm. However their sizes change, the pool holds
// at most twice their peak for them, plus 128 MiB, whenever the host has waited for their work.
//
// A size that overflows or does not fit throws `std::bad_alloc`, and other CUDA errors
// `thrust::system_error`. Leave the functions' template argument alone: it makes that error the one of the
// caller's own Thrust.
#pragma once

#ifndef PPRIM_NO_SYSTEM_HEADER
#pragma GCC system_header
#endif
#include <thrustx/detail/prologue.hpp>

#include <thrustx/detail/dispatch/policy_base.cuh>
#include <thrustx/detail/memory/arrays.hpp>
#include <thrustx/pool.hpp>

#include <thrust/device_malloc_allocator.h>
#include <thrust/device_ptr.h>
#include <thrust/device_vector.h>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace pprim {
inline namespace PPRIM_INTERFACE_NAMESPACE {

/// An array whose life is in the order of a stream. Its items are neither constructed nor destroyed.
///
/// - Its memory is valid for the work that is queued on its stream while it lives. Another stream must wait
///   for that stream before it uses the array, and be waited for by it before the array is destroyed.
/// - The stream and the pool outlive it. On `cudaStreamPerThread`, it is destroyed by the thread that made
///   it.
/// - One that is made during a capture belongs to the graph, as with `cudaMallocAsync`. One that is made
///   before a capture and destroyed in it goes back to the pool once the capture has ended, so the graph must
///   not use it.
template <class T>
class buffer {
  static_assert(alignof(T) <= detail::scratch_alignment, "a pool aligns to 256 bytes");

 public:
  using value_type = T;
  using size_type = std::size_t;
  using iterator = THRUST_NS_QUALIFIER::device_ptr<T>;
  using const_iterator = THRUST_NS_QUALIFIER::device_ptr<const T>;

  /// Empty, as is one that was moved from.
  buffer() = default;

  /// `source` must be for the current device.
  template <class = detail::system_error>
  buffer(std::size_t size, cudaStream_t stream, pool& source = default_pool())
      : pool_(&detail::pool_access::state(source)), stream_(detail::explicit_stream(stream)), size_(size) {
    data_ = static_cast<T*>(detail::with_thrust_errors(
        [&] { return detail::take_array(*pool_, detail::array_bytes<T>(size), stream_); }));
  }

  /// For a `cuda::stream_ref`.
  template <class Stream, class = detail::dispatch::if_stream_ref<const Stream&>,
            class = detail::system_error>
  buffer(std::size_t size, const Stream& stream, pool& source = default_pool())
      : buffer(size, stream.get(), source) {}

  buffer(buffer&& other) noexcept { swap(other); }
  buffer& operator=(buffer&& other) noexcept {
    buffer(std::move(other)).swap(*this);
    return *this;
  }

  ~buffer() {
    if (data_ != nullptr)
      detail::give_back_array(*pool_, const_cast<std::remove_cv_t<T>*>(data_), size_ * sizeof(T), stream_);
  }

  void swap(buffer& other) noexcept {
    std::swap(pool_, other.pool_);
    std::swap(stream_, other.stream_);
    std::swap(size_, other.size_);
    std::swap(data_, other.data_);
  }

  T* data() noexcept { return data_; }
  const T* data() const noexcept { return data_; }
  std::size_t size() const noexcept { return size_; }
  bool empty() const noexcept { return size_ == 0; }
  cudaStream_t stream() const noexcept { return stream_; }

  iterator begin() noexcept { return iterator(data_); }
  iterator end() noexcept { return iterator(data_ + size_); }
  const_iterator begin() const noexcept { return const_iterator(data_); }
  const_iterator end() const noexcept { return const_iterator(data_ + size_); }

 private:
  detail::pool_state* pool_ = nullptr;
  cudaStream_t stream_ = nullptr;
  std::size_t size_ = 0;
  T* data_ = nullptr;
};

/// Takes from the default pool of the current device. The memory is ready for any stream, and its release
/// waits for that device, as `cudaFree` does in practice.
template <class T>
struct allocator : THRUST_NS_QUALIFIER::device_malloc_allocator<T> {
  using pointer = THRUST_NS_QUALIFIER::device_ptr<T>;
  using is_always_equal = std::true_type;

  template <class U>
  struct rebind {
    using other = allocator<U>;
  };

  allocator() = default;
  template <class U>
  PPRIM_HOST_DEVICE allocator(const allocator<U>& /*other*/) {}

  template <class = detail::system_error>
  pointer allocate(std::size_t count) {
    static_assert(alignof(T) <= detail::scratch_alignment, "a pool aligns to 256 bytes");
    return pointer(static_cast<T*>(detail::with_thrust_errors([&] {
      return detail::take_array(detail::default_pool_state(detail::current_ordinal()),
                                detail::array_bytes<T>(count));
    })));
  }

  void deallocate(pointer data, std::size_t count) noexcept {
    detail::give_back_default_array(data.get(), count * sizeof(T));
  }
};

/// As safe as any `thrust::device_vector`, and with no rules of its own.
template <class T>
using vector = THRUST_NS_QUALIFIER::device_vector<T, allocator<T>>;

}  // namespace PPRIM_INTERFACE_NAMESPACE
}  // namespace pprim

#include <thrustx/detail/epilogue.hpp>
