// The frame of a runtime call, and the calls about errors.

#include "runtime.hpp"

#include <algorithm>
#include <cstdlib>

#include "chance.hpp"
#include "fault.hpp"

namespace simulator {
namespace {

// A real launch queue is bounded too.
constexpr std::size_t max_queued_operations = 256;

card first_card() {
  const char* name = std::getenv("PPRIM_CARD");
  if (name == nullptr) return sm_90;
  for (const card& known : {sm_90, sm_75}) {
    if (std::string_view(name) == known.name) return known;
  }
  fault("PPRIM_CARD must be sm_90 or sm_75, not '" + std::string(name) + "'");
}

runtime* make_runtime() {
  report_seed_on_sanitizer_error();
  dice = chance(seed());
  auto* made = new runtime;
  for (device_state& device : made->devices) {
    device.model = first_card();
    device.context_id = ++made->last_id;
  }
  return made;
}

bool fails_on_request(failure_request& request, const char* name) {
  if (request.times == 0 || !(request.name.empty() || request.name == name)) return false;
  if (request.skip > 0) {
    --request.skip;
    return false;
  }
  --request.times;
  request.last_failed = name;
  return true;
}

bool needs_context(std::string_view name) {
  constexpr std::array<std::string_view, 7> exceptions{"cudaDeviceGetAttribute",
                                                       "cudaDeviceReset",
                                                       "cudaGetDevice",
                                                       "cudaGetDeviceCount",
                                                       "cudaGetDriverEntryPointByVersion",
                                                       "cudaSetDevice",
                                                       "cudaThreadExchangeStreamCaptureMode"};
  return std::find(exceptions.begin(), exceptions.end(), name) == exceptions.end();
}

struct error_text {
  cudaError_t error;
  const char* name;
  const char* meaning;
};

#define SIMULATOR_ERROR(error, meaning) \
  error_text { error, #error, meaning }
constexpr std::array error_texts{
    SIMULATOR_ERROR(cudaSuccess, "no error"),
    SIMULATOR_ERROR(cudaErrorInvalidValue, "invalid argument"),
    SIMULATOR_ERROR(cudaErrorMemoryAllocation, "out of memory"),
    SIMULATOR_ERROR(cudaErrorCudartUnloading, "driver shutting down"),
    SIMULATOR_ERROR(cudaErrorInvalidConfiguration, "invalid configuration argument"),
    SIMULATOR_ERROR(cudaErrorNoDevice, "no device"),
    SIMULATOR_ERROR(cudaErrorInvalidDevice, "invalid device ordinal"),
    SIMULATOR_ERROR(cudaErrorNoKernelImageForDevice, "no kernel image for this device"),
    SIMULATOR_ERROR(cudaErrorInvalidResourceHandle, "invalid resource handle"),
    SIMULATOR_ERROR(cudaErrorIllegalState, "not possible in the present state"),
    SIMULATOR_ERROR(cudaErrorNotReady, "device not ready"),
    SIMULATOR_ERROR(cudaErrorIllegalAddress, "illegal memory access"),
    SIMULATOR_ERROR(cudaErrorLaunchOutOfResources, "too many resources requested for launch"),
    SIMULATOR_ERROR(cudaErrorLaunchFailure, "unspecified launch failure"),
    SIMULATOR_ERROR(cudaErrorNotSupported, "operation not supported"),
    SIMULATOR_ERROR(cudaErrorStreamCaptureUnsupported, "not permitted during a capture"),
    SIMULATOR_ERROR(cudaErrorStreamCaptureInvalidated, "an earlier error ruined the capture"),
    SIMULATOR_ERROR(cudaErrorStreamCaptureMerge, "two captures would merge"),
    SIMULATOR_ERROR(cudaErrorStreamCaptureUnmatched, "the capture did not begin in this stream"),
    SIMULATOR_ERROR(cudaErrorStreamCaptureUnjoined, "the capture has work that was not joined"),
    SIMULATOR_ERROR(cudaErrorStreamCaptureIsolation, "a dependency would cross the capture's boundary"),
    SIMULATOR_ERROR(cudaErrorStreamCaptureImplicit, "the legacy stream would depend on a capture"),
    SIMULATOR_ERROR(cudaErrorCapturedEvent, "the event was last recorded in a capture"),
    SIMULATOR_ERROR(cudaErrorStreamCaptureWrongThread, "the capture began in another thread"),
    SIMULATOR_ERROR(cudaErrorUnknown, "unknown error"),
};
#undef SIMULATOR_ERROR

error_text text_of(cudaError_t error) {
  for (const error_text& text : error_texts) {
    if (text.error == error) return text;
  }
  return {error, "unrecognized error code", "unrecognized error code"};
}

}  // namespace

runtime& the_runtime() {
  static runtime* const instance = make_runtime();
  return *instance;
}

session::session() {
  if (this_thread.in_call) fault("a kernel or a host function called the runtime");
  the_runtime().lock.lock();
  this_thread.in_call = true;
  if (this_thread.id == 0) this_thread.id = new_id();
}

session::~session() {
  this_thread.in_call = false;
  the_runtime().lock.unlock();
}

cudaError_t begin_call(const char* name) {
  runtime& state = the_runtime();
  state.seen.calls.push_back(name);
  if (fails_on_request(state.failure, name)) return state.failure.error;
  if (!needs_context(name)) return cudaSuccess;
  start_context();
  return current_device().broken_by;
}

cudaError_t end_call(cudaError_t status) {
  if (status != cudaSuccess && status != cudaErrorNotReady) this_thread.last_error = status;
  runtime& state = the_runtime();
  state.queue.pass_points();
  const auto goes_on = [&] {
    if (state.queue.pending().empty() || state.speed == pace::late) return false;
    return state.speed == pace::prompt || state.queue.pending().size() > max_queued_operations ||
           dice.one_in(12);
  };
  while (goes_on() && state.queue.run_some()) {
  }
  return status;
}

extern "C" {

cudaError_t cudaPeekAtLastError() { return this_thread.last_error; }

cudaError_t cudaGetLastError() {
  const session locked;
  return std::exchange(this_thread.last_error, current_device().broken_by);
}

const char* cudaGetErrorName(cudaError_t error) { return text_of(error).name; }
const char* cudaGetErrorString(cudaError_t error) { return text_of(error).meaning; }

}  // extern "C"
}  // namespace simulator
