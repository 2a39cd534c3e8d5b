// From CUDA's return codes to exceptions.
//
// `thrust::system_error` is another type for each Thrust version and list of architectures, while one pool
// serves them all. So shared code throws `cuda_failure`, and the caller's own build translates it.
#pragma once

#include <thrustx/detail/namespace.cuh>

#include <cuda_runtime_api.h>
#include <thrust/system/cuda/error.h>
#include <thrust/system_error.h>

#include <cstdio>
#include <new>

namespace pprim::detail {
inline namespace PPRIM_VERSION_NAMESPACE {

/// A `std::bad_alloc` that names its cause.
class PPRIM_EXPORTED out_of_memory : public std::bad_alloc {
 public:
  template <class... Values>
  explicit out_of_memory(const char* format, Values... values) {
    static_cast<void>(std::snprintf(message_, sizeof(message_), format, values...));
  }
  const char* what() const noexcept override { return message_; }

 private:
  char message_[160]{};  // not a string, as the host may be out of memory too; our longest takes 120
};

struct PPRIM_EXPORTED cuda_failure {
  cudaError_t status;
  const char* action;
};

// CUDA's types are global, so a call of a plain function would also find the user's own `check`, by its
// arguments. A call of an object does not.

/// Leaves no error of this call pending. After a success, an older error of the user's stays where it is.
inline constexpr struct succeeded_function {
  bool operator()(cudaError_t status) const noexcept {
    if (status == cudaSuccess) return true;
    if (cudaPeekAtLastError() == status) static_cast<void>(cudaGetLastError());
    return false;
  }
} succeeded{};

/// Like `succeeded`, it leaves no error of this call pending.
inline constexpr struct lacked_memory_function {
  bool operator()(cudaError_t status) const noexcept {
    return !succeeded(status) && status == cudaErrorMemoryAllocation;
  }
} lacked_memory{};

/// For shared code, below a `with_thrust_errors`.
inline constexpr struct require_function {
  void operator()(cudaError_t status, const char* action) const {
    if (!succeeded(status)) throw cuda_failure{status, action};
  }
} require{};

}  // namespace PPRIM_VERSION_NAMESPACE
}  // namespace pprim::detail

PPRIM_BEGIN_DETAIL

using system_error = THRUST_NS_QUALIFIER::system_error;

[[noreturn]] inline void throw_error(cudaError_t status, const char* action) {
  if (status == cudaErrorMemoryAllocation) throw out_of_memory("%s: out of memory", action);
  throw system_error(status, THRUST_NS_QUALIFIER::cuda_category(), action);
}

inline constexpr struct check_function {
  void operator()(cudaError_t status, const char* action) const {
    if (!succeeded(status)) detail::throw_error(status, action);
  }
} check{};

template <class Work>
decltype(auto) with_thrust_errors(Work work) {
  try {
    return work();
  } catch (const cuda_failure& failure) {
    detail::throw_error(failure.status, failure.action);
  }
}

PPRIM_END_DETAIL
