// Memory that one call, or one temporary of Thrust's, has from a pool.
#pragma once

#include <thrustx/detail/memory/pool_state.hpp>
#include <thrustx/detail/memory/thread_end.hpp>

#include <mutex>
#include <utility>

namespace pprim::detail {
inline namespace PPRIM_VERSION_NAMESPACE {

/// Not `cuda_cub::synchronize`, which would report an older error of the user's.
inline cudaError_t wait_for(cudaStream_t stream) noexcept {
  const relaxed_capture relaxed;
  return cudaStreamSynchronize(stream);
}

/// The steps are `open`, then `take_block` and `take_bytes` as needed, then `close`, even after an exception.
/// From `open` on, the loan shuts out other threads that use the same stream and pool.
class pool_loan {
 public:
  void open(pool_state& pool, cudaStream_t stream, const cuda_context& context) {
    // This comes first, since asking for the id of a stream breaks its capture.
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    require(cudaStreamIsCapturing(stream, &capture), "pprim: asking whether the stream is captured");
    pool_ = &pool;
    stream_ = stream;
    captured_ = capture != cudaStreamCaptureStatusNone;
    if (captured_ || !pool.is_stream_ordered()) return;
    record_ = &pool.enter(stream, context);
    lock_ = std::unique_lock<std::mutex>(record_->mutex);
    if (record_->event == nullptr) {
      const relaxed_capture relaxed;
      cudaEvent_t event = nullptr;
      require(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "pprim: creating an event");
      record_->event = event;
    }
  }

  /// The stream's block, with zeroed counters and a fresh `epoch()`. Null if the stream cannot have one.
  std::byte* take_block() {
    if (record_ == nullptr || !pool_->provide_block(*record_, stream_)) return nullptr;
    if (record_->epoch == last_epoch) {
      require(cudaMemsetAsync(record_->block, 0, block_bytes, stream_), "pprim: clearing scratch memory");
      record_->epoch = 0;
    }
    ++record_->epoch;
    has_block_ = true;
    count(block_bytes);
    return static_cast<std::byte*>(record_->block);
  }

  u32 epoch() const { return record_->epoch; }

  /// Has the block cleared before its next use.
  void distrust_block() noexcept {
    if (has_block_) record_->epoch = last_epoch;
  }

  /// Dirty and aligned. At most once for a loan.
  std::byte* take_bytes(std::size_t bytes) {
    if (captured_) {
      const relaxed_capture relaxed;
      // The graph owns this memory, since it may replay beside any other work.
      void* data = nullptr;
      const cudaError_t status = cudaMallocAsync(&data, bytes, stream_);
      if (lacked_memory(status)) {
        throw_out_of_device_memory(bytes, pool_->ordinal());
      }
      require(status, "pprim: allocating in a graph");
      allocated_ = data;
      return static_cast<std::byte*>(data);
    }
    if (record_ == nullptr) {
      allocated_ = pool_->allocate_unpooled(bytes);
    } else if (pool_->provide_spare(*record_, bytes, stream_)) {
      record_->spare_lent = has_spare_ = true;
    } else {
      allocated_ = pool_->allocate_shared(bytes, stream_);
    }
    count(bytes);
    return static_cast<std::byte*>(has_spare_ ? record_->spare : allocated_);
  }

  bool has_shared_bytes() const { return allocated_ != nullptr && record_ != nullptr; }

  /// Lets other loans use the stream before this one closes. Not for a loan with the block.
  void admit_others() noexcept {
    if (lock_) lock_.unlock();
  }

  /// Gives everything back in stream order, and waits for the stream if asked. Returns the first error.
  cudaError_t close(bool wait) noexcept {
    const relaxed_capture relaxed;
    cudaError_t first_error = cudaSuccess;
    const auto attempt = [&](cudaError_t status) {
      if (first_error == cudaSuccess) first_error = status;
      return succeeded(status);
    };
    if (pool_ != nullptr) pool_->count_returned(std::exchange(counted_, 0));
    if (void* data = std::exchange(allocated_, nullptr)) {
      if (captured_) {
        attempt(cudaFreeAsync(data, stream_));
      } else if (record_ != nullptr) {
        attempt(free_in_stream(data, stream_));
      } else {
        attempt(cudaStreamSynchronize(stream_));
        attempt(cudaFree(data));
      }
    }
    if (record_ == nullptr) {
      if (wait) attempt(cudaStreamSynchronize(stream_));
      return first_error;
    }

    if (std::exchange(has_spare_, false)) locked_record().spare_lent = false;
    has_block_ = false;
    if (wait) admit_others();
    if (!wait && stream_ == cudaStreamPerThread) wait_at_thread_end(pool_->ordinal());
    // After a wait the work has ended, and there is nothing for an event to follow.
    if (!wait || !attempt(cudaStreamSynchronize(stream_))) {
      stream_record& record = locked_record();
      if (record.event != nullptr && attempt(cudaEventRecord(record.event, stream_))) {
        record.event_pending = true;
        record.untracked = false;
      } else if (record.event != nullptr && !succeeded(cudaStreamSynchronize(stream_))) {
        record.untracked = true;
      }
    }
    admit_others();
    --std::exchange(record_, nullptr)->users;
    return first_error;
  }

 private:
  void count(std::size_t bytes) {
    pool_->count_lent(bytes);
    counted_ += bytes;
  }

  stream_record& locked_record() {
    if (!lock_) lock_.lock();
    return *record_;
  }

  pool_state* pool_ = nullptr;
  cudaStream_t stream_ = nullptr;
  stream_record* record_ = nullptr;  // none under capture, or on a device without memory pools
  std::unique_lock<std::mutex> lock_;
  void* allocated_ = nullptr;
  std::size_t counted_ = 0;
  bool captured_ = false;
  bool has_block_ = false;
  bool has_spare_ = false;
};

}  // namespace PPRIM_VERSION_NAMESPACE
}  // namespace pprim::detail
