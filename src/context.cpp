#include "context.hpp"

#include "failure.hpp"

namespace pprim::cudpp {
namespace {

using get_context_id = int(void* context, unsigned long long* id);

// The runtime has no name for a context, and asking it for the driver's function spares linking the driver.
get_context_id* find_get_context_id() {
  void* address = nullptr;
#if CUDART_VERSION >= 12050
  constexpr unsigned cuda_12 = 12000;
  check(cudaGetDriverEntryPointByVersion("cuCtxGetId", &address, cuda_12, cudaEnableDefault));
#else
  check(cudaGetDriverEntryPoint("cuCtxGetId", &address, cudaEnableDefault));
#endif
  require(address != nullptr, CUDPP_ERROR_UNKNOWN);
  return reinterpret_cast<get_context_id*>(address);
}

// A thread has none before its first use of a device, and after a reset.
std::optional<unsigned long long> current_id() {
  static get_context_id* const get_id = find_get_context_id();
  unsigned long long id = 0;
  if (get_id(nullptr, &id) != 0) return std::nullopt;
  return id;
}

int current_device() {
  int device = 0;
  check(cudaGetDevice(&device));
  return device;
}

void select(int device) {
  const relaxed_capture relaxed;
  check(cudaSetDevice(device));
}

}  // namespace

context context::current() {
  const int device = current_device();
  if (!current_id()) select(device);
  const std::optional<unsigned long long> id = current_id();
  if (!id) throw failure{CUDPP_ERROR_UNKNOWN};
  return {device, *id};
}

context_scope::context_scope(const context& wanted) {
  if (current_id() == wanted.id) return;
  if (const int device = current_device(); device != wanted.device) device_before_ = device;
  select(wanted.device);
  if (current_id() == wanted.id) return;
  restore();
  throw failure{CUDPP_ERROR_INVALID_HANDLE};
}

void context_scope::restore() noexcept {
  if (device_before_) succeeded(cudaSetDevice(*device_before_));
}

relaxed_capture::relaxed_capture() { check(cudaThreadExchangeStreamCaptureMode(&mode_)); }

relaxed_capture::~relaxed_capture() { succeeded(cudaThreadExchangeStreamCaptureMode(&mode_)); }

}  // namespace pprim::cudpp
