// What the pool asks of a stream.
#pragma once

#include <thrustx/detail/gpu/device.hpp>

namespace pprim::detail {
inline namespace PPRIM_VERSION_NAMESPACE {

/// Ask this first, since asking for the id of a stream breaks its capture.
inline constexpr struct is_captured_function {
  bool operator()(cudaStream_t stream) const {
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    require(cudaStreamIsCapturing(stream, &capture), "pprim: asking whether the stream is captured");
    return capture != cudaStreamCaptureStatusNone;
  }
} is_captured{};

/// Handles are reused, and ids are not.
struct identified_stream {
  explicit identified_stream(cudaStream_t stream) : handle(stream) {
    require(cudaStreamGetId(stream, &id), "pprim: identifying the stream");
  }
  identified_stream(cudaStream_t stream, u64 its_id) : handle(stream), id(its_id) {}

  cudaStream_t handle;
  u64 id = 0;
};

/// A stream that waits for no other, for allocations that belong to none.
class private_stream {
 public:
  private_stream() {
    require(cudaStreamCreateWithFlags(&handle_, cudaStreamNonBlocking), "pprim: creating a stream");
  }
  ~private_stream() {
    if (!waited_) succeeded(cudaStreamSynchronize(handle_));
    succeeded(cudaStreamDestroy(handle_));
  }
  private_stream(const private_stream&) = delete;
  private_stream& operator=(const private_stream&) = delete;

  cudaStream_t get() const { return handle_; }

  /// After this, any stream may have what this one has allocated or freed.
  void wait() {
    require(cudaStreamSynchronize(handle_), "pprim: completing an allocation");
    waited_ = true;
  }

 private:
  cudaStream_t handle_ = nullptr;
  bool waited_ = false;
};

}  // namespace PPRIM_VERSION_NAMESPACE
}  // namespace pprim::detail
