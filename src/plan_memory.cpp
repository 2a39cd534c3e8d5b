#include "plan_memory.hpp"

#include "failure.hpp"

#include <limits>

namespace pprim::cudpp {
namespace {

using detail::check;
using detail::relaxed_capture;
using detail::succeeded;

constexpr const char* waiting = "pprim: waiting for a plan's earlier work";

std::optional<unsigned long long> capture_on(cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  unsigned long long id = 0;
  check(cudaStreamGetCaptureInfo(stream, &status, &id), "pprim: asking whether the stream is captured");
  if (status == cudaStreamCaptureStatusNone) return std::nullopt;
  return id;
}

}  // namespace

home_scope::home_scope(const detail::cuda_context& home) {
  if (detail::find_current_context_id() == home.id) return;
  detail::with_thrust_errors([&] { switched_.emplace(home.device.ordinal); });
  require(detail::find_current_context_id() == home.id, CUDPP_ERROR_INVALID_HANDLE);
}

std::size_t aligned_bytes(std::size_t count, std::size_t item_bytes) {
  // Low enough that the few parts of a plan add up without overflow.
  constexpr std::size_t most_bytes = std::numeric_limits<std::size_t>::max() / 8;
  require(count <= most_bytes / item_bytes, CUDPP_ERROR_INSUFFICIENT_RESOURCES);
  return (count * item_bytes + plan_memory::alignment - 1) / plan_memory::alignment * plan_memory::alignment;
}

plan_memory::plan_memory(std::size_t scratch_bytes, std::size_t constant_bytes)
    : scratch_bytes_(aligned_bytes(scratch_bytes)) {
  if (scratch_bytes_ + constant_bytes == 0) return;
  try {
    const relaxed_capture relaxed;
    void* data = nullptr;
    check(cudaMalloc(&data, scratch_bytes_ + constant_bytes), "pprim: allocating a plan's memory");
    data_ = static_cast<char*>(data);
    check(cudaEventCreateWithFlags(&last_use_, cudaEventDisableTiming), "pprim: creating an event");
    check(cudaEventCreateWithFlags(&last_captured_use_, cudaEventDisableTiming), "pprim: creating an event");
  } catch (...) {
    release();
    throw;
  }
}

void plan_memory::release() noexcept {
  if (data_ == nullptr) return;
  try {
    const home_scope scope(*home_);
    const relaxed_capture relaxed;
    if (last_use_ != nullptr) succeeded(cudaEventSynchronize(last_use_));  // `cudaFree` need not wait
    succeeded(cudaFree(data_));
    if (last_use_ != nullptr) succeeded(cudaEventDestroy(last_use_));
    if (last_captured_use_ != nullptr) succeeded(cudaEventDestroy(last_captured_use_));
  } catch (...) {  // NOLINT(bugprone-empty-catch): the context has ended, and took all with it
  }
}

void plan_memory::move_to(cudaStream_t stream) {
  // Even an equal handle may name a new stream.
  if (last_use_ != nullptr) {
    if (capture_on(stream)) {
      // A capturing stream cannot wait for work outside its graph.
      const relaxed_capture relaxed;
      check(cudaEventSynchronize(last_use_), waiting);
    } else {
      check(cudaStreamWaitEvent(stream, last_use_, 0), waiting);
    }
  }
  stream_ = stream;
}

char* plan_memory::allocate(std::size_t bytes) {
  require(bytes <= scratch_bytes_, CUDPP_ERROR_INSUFFICIENT_RESOURCES);
  capture_of_loan_ = capture_on(stream_);
  if (capture_of_loan_) {
    // One capture may span several streams.
    if (capture_of_loan_ == capture_of_last_captured_use_) {
      check(cudaStreamWaitEvent(stream_, last_captured_use_, 0), waiting);
    }
  } else if (stream_ == cudaStreamPerThread) {
    // In each thread, this handle names another stream.
    check(cudaStreamWaitEvent(stream_, last_use_, 0), waiting);
  }
  return data_;
}

void plan_memory::deallocate(char* /*scratch*/, std::size_t /*bytes*/) noexcept {
  if (capture_of_loan_) {
    if (succeeded(cudaEventRecord(last_captured_use_, stream_))) {
      capture_of_last_captured_use_ = capture_of_loan_;
    }
  } else if (!succeeded(cudaEventRecord(last_use_, stream_))) {
    succeeded(cudaStreamSynchronize(stream_));  // then there is nothing left to wait for
  }
}

}  // namespace pprim::cudpp
