// The current device and its CUDA context, and guards for a thread's CUDA state.
#pragma once

#include <thrustx/detail/gpu/error.hpp>
#include <thrustx/detail/gpu/registry.hpp>

#include <atomic>

namespace pprim::detail {
inline namespace PPRIM_VERSION_NAMESPACE {

struct cuda_context;

struct device_info {
  int ordinal;
  int multiprocessors;
  std::size_t shared_per_block;  // after opting in
  std::size_t shared_per_multiprocessor;
  const cuda_context* context;
};

/// Kernel attributes and events belong to a context, and `cudaDeviceReset` replaces it.
struct cuda_context {
  u64 id;  // never reused
  void* handle;
  device_info device;
  std::atomic<bool> ended{false};  // known once another context has taken its handle
};

/// While it lives, this thread's calls do not break a graph capture on some other stream.
class relaxed_capture {
 public:
  relaxed_capture() noexcept : exchanged_(succeeded(cudaThreadExchangeStreamCaptureMode(&mode_))) {}
  ~relaxed_capture() {
    if (exchanged_) succeeded(cudaThreadExchangeStreamCaptureMode(&mode_));
  }
  relaxed_capture(const relaxed_capture&) = delete;
  relaxed_capture& operator=(const relaxed_capture&) = delete;

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
  bool exchanged_;
};

inline int current_ordinal() {
  int ordinal = 0;
  require(cudaGetDevice(&ordinal), "pprim: finding the current device");
  return ordinal;
}

/// Makes a device current while it lives.
class device_scope {
 public:
  explicit device_scope(int ordinal) : before_(current_ordinal()), switched_(before_ != ordinal) {
    if (switched_) require(cudaSetDevice(ordinal), "pprim: selecting a device");
  }
  ~device_scope() {
    if (switched_) succeeded(cudaSetDevice(before_));
  }
  device_scope(const device_scope&) = delete;
  device_scope& operator=(const device_scope&) = delete;

 private:
  int before_;
  bool switched_;
};

inline int device_attribute(cudaDeviceAttr attribute, int ordinal) {
  int value = 0;
  require(cudaDeviceGetAttribute(&value, attribute, ordinal), "pprim: reading a device attribute");
  return value;
}

/// The runtime has no name for a context. Asking it for the driver's function spares users `-lcuda`.
template <class Function>
Function* driver_function(const char* name) {
  void* address = nullptr;
#if CUDART_VERSION >= 12050
  constexpr unsigned cuda_12 = 12000;
  const cudaError_t status = cudaGetDriverEntryPointByVersion(name, &address, cuda_12, cudaEnableDefault);
#else
  const cudaError_t status = cudaGetDriverEntryPoint(name, &address, cudaEnableDefault);
#endif
  require(status, "pprim: finding the CUDA driver");
  if (address == nullptr) throw cuda_failure{cudaErrorInsufficientDriver, "pprim: needs a CUDA 12 driver"};
  return reinterpret_cast<Function*>(address);
}

inline u64 current_context_id() {
  static auto* const get_id = driver_function<int(void*, u64*)>("cuCtxGetId");
  u64 id = 0;
  if (get_id(nullptr, &id) == 0) return id;
  // A thread's first call, or the first after a reset: selecting the device starts its context.
  const relaxed_capture relaxed;
  require(cudaSetDevice(current_ordinal()), "pprim: starting the device");
  if (get_id(nullptr, &id) != 0)
    throw cuda_failure{cudaErrorDeviceUninitialized, "pprim: finding the context"};
  return id;
}

inline cuda_context describe_current_context(u64 id) {
  void* handle = nullptr;
  if (driver_function<int(void**)>("cuCtxGetCurrent")(&handle) != 0) {
    throw cuda_failure{cudaErrorDeviceUninitialized, "pprim: finding the context"};
  }
  const int ordinal = current_ordinal();
  return {id,
          handle,
          {ordinal, device_attribute(cudaDevAttrMultiProcessorCount, ordinal),
           static_cast<std::size_t>(device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, ordinal)),
           static_cast<std::size_t>(device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor, ordinal)),
           nullptr}};
}

PPRIM_EXPORTED inline const cuda_context& current_context() {
  static registry<cuda_context> contexts;
  const u64 id = current_context_id();
  bool is_new = false;
  const cuda_context& current = contexts.find_or_add(id, [&] {
    is_new = true;
    return describe_current_context(id);
  });
  if (is_new) {
    contexts.for_each([&](cuda_context& other) {
      if (other.handle == current.handle && other.id != id) other.ended = true;
    });
  }
  return current;
}

}  // namespace PPRIM_VERSION_NAMESPACE
}  // namespace pprim::detail

PPRIM_BEGIN_DETAIL

/// When warm, it costs one driver call and takes no lock.
inline device_info current_device() {
  const cuda_context* context = with_thrust_errors([] { return &current_context(); });
  device_info device = context->device;
  device.context = context;
  return device;
}

PPRIM_END_DETAIL
