// What a pool keeps for each stream, and when it may pass that on to another.
#pragma once

#include <thrustx/detail/gpu/device.hpp>

#include <atomic>
#include <list>
#include <mutex>
#include <unordered_map>

namespace pprim::detail {
inline namespace PPRIM_VERSION_NAMESPACE {

// A stream's status block holds the words through which thread blocks signal each other. Its size keeps a
// scan of a million items within its bound of 1 MiB. A call that needs more words clears them in its own
// scratch.
inline constexpr std::size_t max_counters = 1024;
inline constexpr std::size_t block_tagged_words = std::size_t{64} << 10;
inline constexpr std::size_t block_bytes = max_counters * sizeof(u32) + block_tagged_words * sizeof(u64);

/// A tagged word has 32 bits for a value and 2 for a state, which leaves 30.
inline constexpr u32 last_epoch = (u32{1} << 30) - 1;

/// A stream's memory needs no allocation and no event before a launch: the stream itself orders its uses.
struct stream_record {
  u64 stream_id = 0;
  const cuda_context* context = nullptr;
  std::atomic<int> users{0};  // calls under way, to the end of their wait

  std::mutex mutex;  // a user holds it to touch the rest
  cudaEvent_t event = nullptr;
  bool event_pending = false;  // `event` follows work that nobody is known to have waited for
  bool untracked = false;      // work may be under way that `event` does not follow

  void* status_block = nullptr;  // counters, then tagged words
  u32 epoch = last_epoch;        // of the block's last use; after `last_epoch`, the block is cleared

  void* scratch = nullptr;  // for small calls and temporaries
  std::size_t scratch_bytes = 0;
  bool scratch_lent = false;
};

/// Nobody reports a stream's end, so a new stream takes over the record of an old one whose work has ended.
class stream_table {
 public:
  /// The table grows beyond this only while its streams are busy. It is twice the 32 hardware queues that
  /// CUDA can be told to use.
  static constexpr std::size_t usual_size = 64;

  /// Finds or makes the stream's record, and counts the caller among its users.
  stream_record& enter(u64 stream_id, const cuda_context& context) {
    const std::lock_guard<std::mutex> lock(mutex_);
    const auto known = by_id_.find(stream_id);
    const auto record = known != by_id_.end() ? known->second : admit(stream_id, context);
    records_.splice(records_.end(), records_, record);
    ++record->users;
    return *record;
  }

  /// Removes the records whose work has ended, after `free_memory(record)`.
  template <class Free>
  void remove_idle(const cuda_context& context, Free free_memory) {
    remove_if([&](stream_record& record) { return is_idle(record, context); }, free_memory);
  }

  /// Removes the records whose context was reset.
  template <class Free>
  void remove_reset(Free free_memory) {
    remove_if([](stream_record& record) { return record.users == 0 && record.context->ended; }, free_memory);
  }

  /// Waits for the work on every record. The table must have no users.
  void wait(const cuda_context& context) noexcept {
    for (stream_record& record : records_) {
      if (record.context != &context) continue;
      if (record.untracked || (record.event_pending && !succeeded(cudaEventSynchronize(record.event)))) {
        if (!succeeded(cudaDeviceSynchronize())) continue;
      }
      record.untracked = record.event_pending = false;
    }
  }

 private:
  using position = std::list<stream_record>::iterator;

  static bool is_idle(stream_record& record, const cuda_context& context) {
    if (record.users != 0) return false;
    if (record.context->ended) return true;
    // Another context may be gone without our knowing, and then its event must not be touched.
    if (record.context != &context || record.untracked) return false;
    if (record.event_pending && succeeded(cudaEventQuery(record.event))) record.event_pending = false;
    return !record.event_pending;
  }

  template <class Condition, class Free>
  void remove_if(Condition condition, Free free_memory) {
    const std::lock_guard<std::mutex> lock(mutex_);
    for (auto next = records_.begin(); next != records_.end();) {
      const auto record = next++;
      if (!condition(*record)) continue;
      free_memory(*record);
      if (record->event != nullptr && !record->context->ended) succeeded(cudaEventDestroy(record->event));
      by_id_.erase(record->stream_id);
      records_.erase(record);
    }
  }

  position admit(u64 stream_id, const cuda_context& context) {
    const relaxed_capture relaxed;
    auto record = find_idle(context);
    if (record == records_.end()) {
      record = records_.emplace(records_.end());
      record->context = &context;
    } else {
      by_id_.erase(record->stream_id);
    }
    record->stream_id = stream_id;
    by_id_.emplace(stream_id, record);
    return record;
  }

  /// Looks at a few of the least recently used, so that thousands of busy streams do not slow a new one.
  position find_idle(const cuda_context& context) {
    constexpr int attempts = 4;
    for (int attempt = 0; attempt < attempts && records_.size() >= usual_size; ++attempt) {
      const auto oldest = records_.begin();
      if (oldest->context == &context && is_idle(*oldest, context)) return oldest;
      records_.splice(records_.end(), records_, oldest);
    }
    return records_.end();
  }

  std::mutex mutex_;
  std::list<stream_record> records_;  // least recently used first
  std::unordered_map<u64, position> by_id_;
};

}  // namespace PPRIM_VERSION_NAMESPACE
}  // namespace pprim::detail
