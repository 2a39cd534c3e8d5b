// Memory that one call, or one temporary of Thrust's, has from a pool.
#pragma once

#include <thrustx/detail/memory/default_pools.hpp>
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

/// The steps are `open`, then `take_status_block` and `take_bytes` as needed, then `close`, even after an
/// exception. From `open` on, the loan shuts out other threads that use the same stream and pool.
class pool_loan {
 public:
  void open(pool_state& pool, cudaStream_t stream, const cuda_context& context) {
    captured_ = is_captured(stream);
    pool_ = &pool;
    stream_ = stream;
    if (captured_ || !pool.is_stream_ordered()) return;
    record_ = &pool.enter(identified_stream(stream), context);
    lock_ = std::unique_lock<std::mutex>(record_->mutex);
    if (record_->event == nullptr) {
      const relaxed_capture relaxed;
      cudaEvent_t event = nullptr;
      require(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "pprim: creating an event");
      record_->event = event;
    }
  }

  /// The stream's status block, with zeroed counters and a fresh `epoch()`. Null if the stream cannot have
  /// one.
  std::byte* take_status_block() {
    if (record_ == nullptr || !pool_->provide_status_block(*record_, stream_)) return nullptr;
    if (record_->epoch == last_epoch) {
      require(cudaMemsetAsync(record_->status_block, 0, block_bytes, stream_),
              "pprim: clearing scratch memory");
      record_->epoch = 0;
    }
    ++record_->epoch;
    has_block_ = true;
    count(block_bytes);
    return static_cast<std::byte*>(record_->status_block);
  }

  u32 epoch() const { return record_->epoch; }

  /// Has the block cleared before its next use.
  void distrust_block() noexcept {
    if (has_block_) record_->epoch = last_epoch;
  }

  /// Dirty and aligned. At most once for a loan.
  std::byte* take_bytes(std::size_t bytes) {
    if (captured_) {
      allocated_ = allocate_in_graph(bytes, stream_, pool_->ordinal());
      return static_cast<std::byte*>(allocated_);
    }
    if (record_ == nullptr) {
      allocated_ = pool_->allocate_unpooled(bytes);
    } else if (pool_->provide_scratch(*record_, bytes, stream_)) {
      record_->scratch_lent = has_stream_scratch_ = true;
    } else {
      allocated_ = pool_->take_common(bytes, {stream_, record_->stream_id}, *record_->context);
    }
    count(bytes);
    return static_cast<std::byte*>(has_stream_scratch_ ? record_->scratch : allocated_);
  }

  /// The driver takes memory back only when the host waits.
  bool exceeds_limit() const noexcept try {
    return allocated_ != nullptr && record_ != nullptr && pool_->calls_exceed_limit();
  } catch (const cuda_failure&) {
    return true;
  }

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
    if (pool_ != nullptr) pool_->total_use().remove(std::exchange(counted_, 0));
    if (void* data = std::exchange(allocated_, nullptr)) {
      if (captured_) {
        attempt(cudaFreeAsync(data, stream_));
      } else if (record_ != nullptr) {
        try {
          pool_->give_back_common(data, stream_, *record_->context);
        } catch (const cuda_failure& failure) {
          attempt(failure.status);
        }
      } else {
        attempt(cudaStreamSynchronize(stream_));
        attempt(cudaFree(data));
      }
    }
    if (record_ == nullptr) {
      if (wait) attempt(cudaStreamSynchronize(stream_));
      return first_error;
    }

    if (std::exchange(has_stream_scratch_, false)) locked_record().scratch_lent = false;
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
    pool_->total_use().add(bytes);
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
  bool has_stream_scratch_ = false;
};

}  // namespace PPRIM_VERSION_NAMESPACE
}  // namespace pprim::detail
