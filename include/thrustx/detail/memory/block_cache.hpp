// Blocks of device memory, kept after their use for the next array or call. A block is reused whole.
// Splitting and merging are left to the driver, which can remap pages to do so.
#pragma once

#include <thrustx/detail/memory/driver_pool.hpp>
#include <thrustx/detail/memory/streams.hpp>

#include <algorithm>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

namespace pprim::detail {
inline namespace PPRIM_VERSION_NAMESPACE {

/// Who wants memory: a stream, or nobody in particular.
struct block_user {
  const cuda_context& context;
  std::optional<identified_stream> stream;
};

class block_cache {
 public:
  /// They are searched one by one, so their number is bounded, well above the arrays of one job.
  static constexpr std::size_t max_cached = 128;

  /// What an eviction decides by.
  struct candidate {
    std::size_t bytes;
    bool is_own;               // whether the user's stream had it last
    std::size_t cached_bytes;  // of all cached blocks
    std::size_t all_bytes;     // of those in use too
  };

  block_cache() { cached_.reserve(max_cached + 1); }

  /// The smallest block that fits and that `user` can have without a wait, or null. A block fits if it wastes
  /// an eighth at most, which leaves most of the pool's bound to the cache. With `any_of_own`, so does any
  /// larger one that the user's stream had last.
  void* reuse(std::size_t bytes, const block_user& user, bool any_of_own = false) {
    const std::lock_guard<std::mutex> lock(mutex_);
    const auto is_close = [&](const block& each) { return each.bytes - bytes <= bytes / 8; };
    block* found = best_fit(bytes, [&](block& each) {
      return is_ordered_before(each, user) ? any_of_own || is_close(each) : is_close(each) && is_idle(each);
    });
    if (found == nullptr)
      found = best_fit(bytes, [&](block& each) { return is_close(each) && has_ended(each, user.context); });
    if (found == nullptr) return nullptr;
    uncache(std::find(cached_.begin(), cached_.end(), found));
    found->stream = user.stream;
    renew(*found, user.context);
    return found->data;
  }

  /// Takes note of a new block, which is in use.
  void add(void* data, std::size_t bytes, const block_user& user) {
    const std::lock_guard<std::mutex> lock(mutex_);
    blocks_.insert_or_assign(data, block{data, bytes, &user.context, user.stream});
    all_bytes_ += bytes;
  }

  std::size_t all_bytes() {
    const std::lock_guard<std::mutex> lock(mutex_);
    return all_bytes_;
  }

  /// The size of the largest cached block that the user's stream had last, or 0.
  std::size_t largest_of(const block_user& user) {
    const std::lock_guard<std::mutex> lock(mutex_);
    std::size_t largest = 0;
    for (const block* each : cached_)
      largest = std::max(largest, is_ordered_before(*each, user) ? each->bytes : 0);
    return largest;
  }

  bool owns(void* data) {
    const std::lock_guard<std::mutex> lock(mutex_);
    return blocks_.count(data) != 0;
  }

  /// Forgets a block that is in use, which the caller frees.
  void remove(void* data) {
    const std::lock_guard<std::mutex> lock(mutex_);
    forget(blocks_.at(data));
  }

  /// Takes back a block whose work has ended, or whose work only a wait for the device is sure to
  /// outlast.
  void put(void* data, bool has_waited) {
    const std::lock_guard<std::mutex> lock(mutex_);
    block& returned = blocks_.at(data);
    returned.stream.reset();
    cache(returned, has_waited ? work::ended : work::untracked);
  }

  /// Takes back a block whose work is queued on `stream`, and returns that stream unless it is
  /// captured.
  std::optional<identified_stream> put(void* data, cudaStream_t stream, const cuda_context& context) {
    const std::lock_guard<std::mutex> lock(mutex_);
    block& returned = blocks_.at(data);
    if (returned.context->ended) {  // and so has the stream
      cache(returned, work::ended);
      return std::nullopt;
    }
    renew(returned, context);
    if (returned.stream && returned.stream->handle != stream) returned.stream.reset();
    cache(returned, work::untracked);  // and so it stays if a call fails

    if (returned.event == nullptr) {
      const relaxed_capture relaxed;
      require(cudaEventCreateWithFlags(&returned.event, cudaEventDisableTiming), "pprim: creating an event");
    }
    const bool captured = is_captured(stream);
    require(cudaEventRecord(returned.event, stream), "pprim: recording an event");
    if (captured) {
      watch_capture(returned, stream);
      return std::nullopt;
    }
    returned.stream.emplace(stream);
    returned.state = work::before_event;
    return returned.stream;
  }

  /// Gives the driver back, oldest first, the blocks for which `wanted(candidate)` holds, and any
  /// beyond `max_cached`. It skips those that other streams than the user's may still be using.
  template <class Wanted>
  void evict(const block_user& user, Wanted wanted) {
    const std::lock_guard<std::mutex> lock(mutex_);
    for (auto next = cached_.begin(); next != cached_.end();) {
      block& each = **next;
      const bool freed =
          (cached_.size() > max_cached ||
           wanted(candidate{each.bytes, is_ordered_before(each, user), cached_bytes_, all_bytes_})) &&
          try_free(each, user);
      if (!freed) {
        ++next;
        continue;
      }
      next = uncache(next);
      forget(each);
    }
  }

  /// Waits for the device if that is the only way to learn that a block is idle, and no capture forbids
  /// it.
  void wait_for_untracked(const cuda_context& context) {
    const std::lock_guard<std::mutex> lock(mutex_);
    const auto is_untracked = [&](const block* each) {
      return each->context == &context && each->state == work::untracked;
    };
    if (std::none_of(cached_.begin(), cached_.end(), is_untracked)) return;
    for (const block* each : cached_) {
      cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
      if (!is_untracked(each)) continue;
      if (!succeeded(cudaStreamIsCapturing(each->capture_watcher, &capture)) ||
          capture != cudaStreamCaptureStatusNone)
        return;
    }
    require(cudaDeviceSynchronize(), "pprim: waiting for queued work");
    for (block* each : cached_) {
      if (is_untracked(each)) each->state = work::ended;
    }
  }

  /// Waits for the work on all cached blocks.
  void wait(const cuda_context& context) {
    wait_for_untracked(context);
    const std::lock_guard<std::mutex> lock(mutex_);
    for (block* each : cached_) {
      if (each->context == &context && each->state == work::before_event)
        succeeded(cudaEventSynchronize(each->event));
    }
  }

 private:
  enum class work { ended, before_event, untracked };

  struct block {
    void* data;
    std::size_t bytes;
    const cuda_context* context;              // of the rest
    std::optional<identified_stream> stream;  // the last to use it, which may be gone
    work state = work::ended;                 // while it is cached
    cudaEvent_t event = nullptr;
    cudaStream_t capture_watcher = cudaStreamLegacy;
  };

  static bool is_idle(const block& each) { return each.state == work::ended || each.context->ended; }

  static bool is_ordered_before(const block& each, const block_user& user) {
    return each.stream && user.stream && each.stream->id == user.stream->id;
  }

  static bool has_ended(block& each, const cuda_context& context) {
    // Another context may be gone without our knowing, and then its event must not be touched.
    if (each.context == &context && each.state == work::before_event) {
      const relaxed_capture relaxed;
      if (succeeded(cudaEventQuery(each.event))) each.state = work::ended;
    }
    return is_idle(each);
  }

  static bool try_free(block& each, const block_user& user) {
    const relaxed_capture relaxed;
    if (has_ended(each, user.context)) {
      require(cudaFree(each.data), "pprim: returning memory to the pool");
    } else if (user.stream && is_ordered_before(each, user)) {
      require(cudaFreeAsync(each.data, user.stream->handle), "pprim: returning memory to the pool");
    } else {
      return false;
    }
    renew(each, user.context);
    return true;
  }

  /// No event can follow the work that a stream got before its capture, and the stream may be gone before we
  /// could ask it again. So a stream of ours joins the capture, without a node, to tell when it has ended.
  static void watch_capture(block& each, cudaStream_t captured) {
    const relaxed_capture relaxed;
    cudaStream_t watcher = nullptr;
    require(cudaStreamCreateWithFlags(&watcher, cudaStreamNonBlocking), "pprim: creating a stream");
    each.capture_watcher = watcher;
    require(cudaStreamWaitEvent(watcher, each.event, 0), "pprim: joining a capture");
    require(cudaEventRecord(each.event, watcher), "pprim: joining a capture");
    require(cudaStreamWaitEvent(captured, each.event, 0), "pprim: joining a capture");
  }

  /// For a block that nobody waits for any more: drops its watcher, and what it has of another context.
  static void renew(block& each, const cuda_context& context) {
    if (each.context != &context) {
      each = block{each.data, each.bytes, &context, each.stream};
    } else if (each.capture_watcher != cudaStreamLegacy) {
      succeeded(cudaStreamDestroy(std::exchange(each.capture_watcher, cudaStreamLegacy)));
    }
  }

  template <class Available>
  block* best_fit(std::size_t bytes, Available available) {
    std::size_t most = no_limit;
    block* best = nullptr;
    for (auto each = cached_.rbegin(); each != cached_.rend() && most >= bytes; ++each) {
      if ((*each)->bytes < bytes || (*each)->bytes > most || !available(**each)) continue;
      best = *each;
      most = best->bytes - 1;
    }
    return best;
  }

  void cache(block& each, work state) {
    each.state = state;
    cached_.push_back(&each);
    cached_bytes_ += each.bytes;
  }

  std::vector<block*>::iterator uncache(std::vector<block*>::iterator position) {
    cached_bytes_ -= (*position)->bytes;
    return cached_.erase(position);
  }

  void forget(const block& each) {
    if (each.event != nullptr) succeeded(cudaEventDestroy(each.event));
    all_bytes_ -= each.bytes;
    void* const data = each.data;
    blocks_.erase(data);
  }

  std::mutex mutex_;
  std::unordered_map<void*, block> blocks_;
  std::vector<block*> cached_;  // oldest first
  std::size_t cached_bytes_ = 0;
  std::size_t all_bytes_ = 0;
};

}  // namespace PPRIM_VERSION_NAMESPACE
}  // namespace pprim::detail
