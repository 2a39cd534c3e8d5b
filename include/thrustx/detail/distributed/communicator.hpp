// The caller's NCCL communicator on one stream. Every NCCL call of pprim is made here.
#pragma once

#include <thrustx/detail/gpu/device.hpp>

#include <nccl.h>

#include <string>
#include <thread>

PPRIM_BEGIN_DETAIL
namespace distributed {

class nccl_category : public THRUST_NS_QUALIFIER::error_category {
 public:
  [[nodiscard]] const char* name() const override { return "nccl"; }
  [[nodiscard]] std::string message(int code) const override {
    return ncclGetErrorString(static_cast<ncclResult_t>(code));
  }
};

struct byte_span {
  void* data;
  std::size_t size;
};

/// Each collective returns once it is in the stream, also on a non-blocking communicator.
class communicator {
 public:
  communicator(ncclComm_t handle, cudaStream_t stream) : handle_(handle), stream_(stream) {
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    check(cudaStreamIsCapturing(stream, &capture), "pprim: asking whether the stream is captured");
    if (capture != cudaStreamCaptureStatusNone)
      detail::throw_error(cudaErrorStreamCaptureUnsupported, "pprim: a distributed call cannot be captured");
    complete(ncclInProgress, "the communicator");
    complete(ncclCommCount(handle, &ranks_), "ncclCommCount");
    complete(ncclCommUserRank(handle, &rank_), "ncclCommUserRank");
  }

  [[nodiscard]] int ranks() const { return ranks_; }
  [[nodiscard]] int rank() const { return rank_; }

  /// In place.
  void all_reduce(std::int64_t* numbers, std::size_t count, ncclRedOp_t op) {
    complete(ncclAllReduce(numbers, numbers, count, ncclInt64, op, handle_, stream_), "ncclAllReduce");
  }

  template <class T>
  void all_gather(const T* own, T* of_each_rank) {
    complete(ncclAllGather(own, of_each_rank, sizeof(T), ncclUint8, handle_, stream_), "ncclAllGather");
  }

  /// Sends `to(peer)` to each rank, and receives `from(peer)`. Both sides know the sizes.
  template <class To, class From>
  void all_to_all(To to, From from) {
    check(
        cudaMemcpyAsync(from(rank_).data, to(rank_).data, to(rank_).size, cudaMemcpyDeviceToDevice, stream_),
        "pprim: copying a rank's own share");
    complete(ncclGroupStart(), "ncclGroupStart");
    ncclResult_t result = ncclSuccess;
    for (int peer = 0; peer < ranks_ && !is_error(result); ++peer) {
      if (peer == rank_) continue;
      const byte_span sent = to(peer);
      const byte_span received = from(peer);
      if (sent.size > 0) result = ncclSend(sent.data, sent.size, ncclUint8, peer, handle_, stream_);
      if (received.size > 0 && !is_error(result))
        result = ncclRecv(received.data, received.size, ncclUint8, peer, handle_, stream_);
    }
    const ncclResult_t ended = ncclGroupEnd();  // also after an error, or the thread would stay in the group
    complete(is_error(result) ? result : ended, "ncclSend and ncclRecv");
  }

  /// Waits for the stream. It polls, since a collective that has lost a peer never ends.
  void wait() {
    const relaxed_capture relaxed;
    cudaError_t status = cudaErrorNotReady;
    while (status == cudaErrorNotReady) {
      status = cudaStreamQuery(stream_);
      if (!succeeded(status)) std::this_thread::yield();
      complete(ncclInProgress, "a collective");
    }
    check(status, "pprim: waiting for the other ranks");
  }

  /// Waits, and tells whether the memory of this call is out of use. After an error of NCCL it may not be.
  bool drain() noexcept {
    try {
      if (!has_failed_) wait();
    } catch (...) {  // NOLINT(bugprone-empty-catch): the exception that is under way names the cause
    }
    return !has_failed_;
  }

 private:
  static bool is_error(ncclResult_t result) { return result != ncclSuccess && result != ncclInProgress; }

  /// Given `ncclInProgress`, it asks for the communicator's state, which holds any asynchronous error.
  void complete(ncclResult_t result, const char* subject) {
    while (result == ncclInProgress) {
      const ncclResult_t asked = ncclCommGetAsyncError(handle_, &result);
      if (asked != ncclSuccess) result = asked;
      if (result == ncclInProgress) std::this_thread::yield();
    }
    if (result == ncclSuccess) return;
    has_failed_ = true;
    static const nccl_category category;
    const std::string cause = ncclGetLastError(handle_);
    throw system_error(
        result, category,
        std::string("pprim: NCCL failed in ") + subject + (cause.empty() ? "" : " (" + cause + ")"));
  }

  ncclComm_t handle_;
  cudaStream_t stream_;
  int ranks_ = 0;
  int rank_ = 0;
  bool has_failed_ = false;
};

}  // namespace distributed
PPRIM_END_DETAIL
