// The last error of a thread, and the names of errors.

#include <utility>

#include "runtime.hpp"

namespace simulator {
namespace {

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

extern "C" {

cudaError_t cudaPeekAtLastError() { return this_thread.last_error; }

cudaError_t cudaGetLastError() {
  const runtime_lock locked;
  return std::exchange(this_thread.last_error, current_device().broken_by);
}

const char* cudaGetErrorName(cudaError_t error) { return text_of(error).name; }
const char* cudaGetErrorString(cudaError_t error) { return text_of(error).meaning; }

}  // extern "C"
}  // namespace simulator
