// The current device and its CUDA context, and guards for a thread's CUDA state.
#pragma once

#include <thrustx/detail/gpu/error.hpp>
#include <thrustx/detail/gpu/registry.hpp>

#include <atomic>
#include <optional>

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

/// While it lives, this thread's calls do not break a graph capture on some other stream. It starts
/// the current device's context, so it comes after a `device_scope`.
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

/// Unlike `cudaMemGetInfo`, it needs no context.
inline std::size_t device_memory_bytes(int ordinal) {
  static auto* const get_bytes = driver_function<int(std::size_t*, int)>("cuDeviceTotalMem");
  std::size_t bytes = 0;
  require(static_cast<cudaError_t>(get_bytes(&bytes, ordinal)), "pprim: reading a device's memory size");
  return bytes;
}

/// A thread has none before its first use of a device, and after a reset.
inline std::optional<u64> find_current_context_id() {
  static auto* const get_id = driver_function<int(void*, u64*)>("cuCtxGetId");
  u64 id = 0;
  if (get_id(nullptr, &id) != 0) return std::nullopt;
  return id;
}

/// Makes a device's primary context current while it lives. Going back by `cudaSetDevice` would start a
/// context for a thread that had none, and replace one that the caller had made.
class primary_context_scope {
 public:
  explicit primary_context_scope(int ordinal) : ordinal_(ordinal) {
    std::optional<relaxed_capture> relaxed;
    if (find_current_context_id()) relaxed.emplace();
    void* context = nullptr;
    // The runtime's error codes have the driver's numbers.
    require(static_cast<cudaError_t>(driver_.retain(&context, ordinal)), "pprim: starting a device");
    if (const int status = driver_.push(context)) {
      driver_.release(ordinal);
      throw cuda_failure{static_cast<cudaError_t>(status), "pprim: selecting a device"};
    }
  }
  ~primary_context_scope() {
    void* context = nullptr;
    driver_.pop(&context);
    driver_.release(ordinal_);
  }
  primary_context_scope(const primary_context_scope&) = delete;
  primary_context_scope& operator=(const primary_context_scope&) = delete;

 private:
  struct functions {
    int (*retain)(void**, int) = driver_function<int(void**, int)>("cuDevicePrimaryCtxRetain");
    int (*release)(int) = driver_function<int(int)>("cuDevicePrimaryCtxRelease");
    int (*push)(void*) = driver_function<int(void*)>("cuCtxPushCurrent");
    int (*pop)(void**) = driver_function<int(void**)>("cuCtxPopCurrent");
  };
  static const functions& find_functions() {
    static const functions found;
    return found;
  }

  const functions& driver_ = find_functions();
  int ordinal_;
};

/// Makes a device current while it lives. If it is current already, so is whichever context the caller has.
class device_scope {
 public:
  explicit device_scope(int ordinal) {
    if (current_ordinal() != ordinal) switched_.emplace(ordinal);
  }

 private:
  std::optional<primary_context_scope> switched_;
};

inline u64 current_context_id() {
  if (const auto id = find_current_context_id()) return *id;
  const relaxed_capture relaxed;
  require(cudaSetDevice(current_ordinal()), "pprim: starting the device");
  if (const auto id = find_current_context_id()) return *id;
  throw cuda_failure{cudaErrorDeviceUninitialized, "pprim: finding the context"};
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
