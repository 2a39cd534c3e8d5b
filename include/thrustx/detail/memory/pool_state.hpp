// The memory of a pool, in three parts: what each stream keeps for its calls, what all streams' calls have in
// common, and arrays. Each part has a CUDA pool of its own, so that none can cut up or take another's memory.
#pragma once

#include <thrustx/detail/memory/alignment.hpp>
#include <thrustx/detail/memory/block_cache.hpp>
#include <thrustx/detail/memory/driver_pool.hpp>
#include <thrustx/detail/memory/stream_table.hpp>
#include <thrustx/detail/memory/streams.hpp>
#include <thrustx/detail/memory/usage.hpp>

#include <algorithm>
#include <atomic>
#include <utility>

namespace pprim::detail {
inline namespace PPRIM_VERSION_NAMESPACE {

/// The way from a `pprim::pool` to its state.
struct pool_access;

/// Its functions expect the pool's device to be current. Those that serve a call or an array relax the
/// capture mode themselves, and only when they need the driver, as that takes 100 ns. The others expect it
/// relaxed.
class pool_state {
 public:
  // What streams keep is bounded, since any of them may be gone. Together the budgets fill two of the
  // driver's granules. A call with more scratch than a stream keeps runs long enough to hide an allocation.
  static constexpr std::size_t max_stream_scratch = 8 * mebibyte;
  static constexpr std::size_t budget_for_stream_scratch = 24 * mebibyte;
  static constexpr std::size_t budget_for_blocks = stream_table::usual_size * block_bytes;
  /// Twice what streams can keep: below it, they would leave calls and arrays too little of the limit.
  static constexpr std::size_t least_limit_for_keeping = 128 * mebibyte;

  explicit pool_state(int ordinal, std::size_t limit = no_limit)
      : ordinal_(ordinal),
        is_stream_ordered_(device_attribute(cudaDevAttrMemoryPoolsSupported, ordinal) != 0),
        limit_(limit) {
    apply_limit();
  }

  ~pool_state() {
    try {
      const device_scope scope(ordinal_);
      const relaxed_capture relaxed;
      streams_.wait(current_context());
      release_idle_streams();
      for (block_cache* cache : {&common_blocks_, &arrays_}) {
        cache->wait(current_context());
        evict_all(*cache, {current_context(), {}});
      }
    } catch (...) {  // NOLINT(bugprone-empty-catch): CUDA has shut down or failed; nothing more can be done
    }
  }

  pool_state(const pool_state&) = delete;
  pool_state& operator=(const pool_state&) = delete;

  int ordinal() const { return ordinal_; }
  bool is_stream_ordered() const { return is_stream_ordered_; }

  // What each stream keeps.

  /// The caller leaves the record by counting its `users` down.
  stream_record& enter(const identified_stream& stream, const cuda_context& context) {
    if (last_context_.load() != &context) {
      const relaxed_capture relaxed;
      streams_.remove_reset([this](stream_record& record) { free_memory_of(record); });
      last_context_ = &context;
    }
    if (!may_keep() && block_total_ + scratch_total_ != 0) release_idle_streams();  // busy at `set_limit`
    return streams_.enter(stream.id, context);
  }

  /// Whether the stream has a status block, or could be given one.
  bool provide_status_block(stream_record& record, cudaStream_t stream) {
    if (record.status_block == nullptr) {
      const relaxed_capture relaxed;
      record.status_block = allocate_per_stream(block_bytes, stream, block_total_, budget_for_blocks);
      record.epoch = last_epoch;
      if (record.status_block != nullptr) apply_limit();
    }
    return record.status_block != nullptr;
  }

  /// Whether the stream's own scratch is free and large enough, or could be made so.
  bool provide_scratch(stream_record& record, std::size_t bytes, cudaStream_t stream) {
    if (record.scratch_lent || bytes > max_stream_scratch) return false;
    if (bytes <= record.scratch_bytes) return true;
    const std::size_t grown = with_room_to_grow(bytes);
    if (scratch_total_ - record.scratch_bytes + grown > budget_for_stream_scratch) return false;
    const relaxed_capture relaxed;
    if (record.scratch != nullptr) {
      require(cudaFreeAsync(record.scratch, stream), "pprim: returning memory to the pool");
      scratch_total_ -= record.scratch_bytes;
      record.scratch_bytes = 0;
      record.scratch = nullptr;
    }
    record.scratch = allocate_per_stream(grown, stream, scratch_total_, budget_for_stream_scratch);
    if (record.scratch == nullptr) return false;
    record.scratch_bytes = grown;
    apply_limit();
    return true;
  }

  // What calls have in common.

  /// A stream reuses its largest block for any smaller call. The driver would cut the smaller one out of it,
  /// and does not join the parts while the stream is busy, so the next large call would make it grow.
  void* take_common(std::size_t bytes, const identified_stream& stream, const cuda_context& context) {
    const block_user user{context, stream};
    if (void* cached = common_blocks_.reuse(bytes, user, true)) return cached;
    if (!common_.could_ever_hold(bytes)) throw_out_of_device_memory(bytes, ordinal_);
    const relaxed_capture relaxed;
    // The new block replaces one that the stream has outgrown, and may have the memory of all idle streams.
    std::size_t outgrown = common_blocks_.largest_of(user);
    common_blocks_.evict(user, [&](const block_cache::candidate& each) {
      return !each.is_own || (each.bytes == outgrown && std::exchange(outgrown, 0) != 0);
    });
    driver_pool::allocation taken = allocate(common_, bytes, stream.handle);
    if (taken.data == nullptr && held() > total_use_.now()) {
      // The device is full, and queued work holds some of our memory.
      require(cudaStreamSynchronize(stream.handle), "pprim: waiting for memory");
      common_blocks_.wait(context);
      taken = allocate(common_, bytes, stream.handle);
    }
    if (taken.data == nullptr) throw_out_of_device_memory(bytes, ordinal_);
    try {
      bound_common(common_blocks_.all_bytes() + bytes, taken.grew);
    } catch (...) {
      free_in_stream(taken.data, stream.handle);
      throw;
    }
    common_blocks_.add(taken.data, bytes, user);
    return taken.data;
  }

  void give_back_common(void* data, cudaStream_t stream, const cuda_context& context) {
    if (const auto identified = common_blocks_.put(data, stream, context))
      bound_cache(common_blocks_, {context, identified});
  }

  // Arrays.

  block_cache& arrays() { return arrays_; }

  /// For an array that the cache has nothing for. Null if the device is full. `stream` is the user's, if it
  /// has one.
  void* allocate_array(std::size_t bytes, const block_user& user, cudaStream_t stream) {
    if (!for_arrays_.could_ever_hold(bytes)) return nullptr;
    const std::size_t peak = std::max(array_use_.peak(), array_use_.now() + bytes);
    arrays_.evict(user, [&](const block_cache::candidate& each) {
      return each.bytes > large_array_bytes || each.all_bytes + bytes > peak + peak / 2 + large_array_bytes;
    });
    driver_pool::allocation taken = for_arrays_.allocate(bytes, stream);
    if (taken.data == nullptr) {
      evict_all(arrays_, user);
      taken = allocate(for_arrays_, bytes, stream);
    } else if (taken.grew) {
      ++misses_;
    }
    if (taken.data == nullptr) return nullptr;
    try {
      array_bound_ = 2 * peak + large_array_bytes + driver_pool::granule;
      apply_limit();
      // Even a small block keeps its granule from the driver. So above the bound, none is cached.
      arrays_exceed_bound_ = for_arrays_.held() > array_bound_;
      if (arrays_exceed_bound_) evict_all(arrays_, user);
      if (taken.grew) for_arrays_.trim_to_threshold();
    } catch (...) {
      free_in_stream(taken.data, stream);
      throw;
    }
    return taken.data;
  }

  /// After the cache has taken an array back.
  void bound_array_cache(const block_user& user) {
    if (arrays_exceed_bound_) {
      evict_all(arrays_, user);
    } else {
      bound_cache(arrays_, user);
    }
    if (!user.stream && limit_ != no_limit) for_arrays_.trim_to_threshold();
  }

  // The whole.

  /// For a device without memory pools. The memory goes back by `cudaFree`.
  void* allocate_unpooled(std::size_t bytes) {
    const relaxed_capture relaxed;
    void* data = nullptr;
    const cudaError_t status = cudaMalloc(&data, bytes);
    if (lacked_memory(status)) throw_out_of_device_memory(bytes, ordinal_);
    require(status, "pprim: allocating device memory");
    ++misses_;
    return data;
  }

  usage& total_use() { return total_use_; }
  usage& array_use() { return array_use_; }

  std::size_t misses() const { return misses_; }
  std::size_t held() const {
    return is_stream_ordered_ ? per_stream_.held() + common_.held() + for_arrays_.held() : total_use_.now();
  }
  bool calls_exceed_limit() const { return limit_ != no_limit && held() - array_use_.now() > limit_; }

  void reserve(std::size_t bytes) {
    if (!is_stream_ordered_ || bytes == 0) return;
    private_stream stream;
    const auto fill = [&](driver_pool& pool, std::size_t size) {
      void* data = allocate_or_trim(pool, size, stream.get()).data;
      if (data == nullptr) {
        throw out_of_memory("pprim: out of memory on device %d: cannot reserve %zu bytes", ordinal_, bytes);
      }
      require(free_in_stream(data, stream.get()), "pprim: returning memory to the pool");
    };
    evict_all(common_blocks_, {current_context(), {}});  // they count towards it
    fill(common_, aligned_size(bytes));
    common_bound_ = std::max(common_bound_.load(), common_.held());
    if (may_keep()) fill(per_stream_, block_bytes + with_room_to_grow(bytes));
    apply_limit();
    stream.wait();
  }

  void wait_for_untracked() {
    for (block_cache* cache : {&common_blocks_, &arrays_}) cache->wait_for_untracked(current_context());
  }

  void trim(std::size_t keep) {
    if (!is_stream_ordered_) return;
    if (per_stream_.held() > keep || keep == 0) {
      release_idle_streams();
      per_stream_.trim(keep);
    }
    trim(common_, common_blocks_, minus(keep, per_stream_.held()));
    trim(for_arrays_, arrays_, minus(keep, per_stream_.held() + common_.held()));
    common_bound_ = std::min(common_bound_.load(), common_.held());
    common_peak_ = std::min(common_peak_.load(), keep);
    apply_limit();
  }

  void set_limit(std::size_t bytes) {
    limit_ = bytes;
    if (!is_stream_ordered_) return;
    if (!may_keep()) {
      release_idle_streams();
      per_stream_.trim(0);
    }
    trim(bytes);
    bound_cache(common_blocks_, {current_context(), {}});
    bound_array_cache({current_context(), {}});
  }

 private:
  // The first capacities. Addresses for a few gibibytes are cheap, and spare most programs a second CUDA
  // pool.
  static constexpr std::size_t per_stream_capacity = 2 * least_limit_for_keeping;
  static constexpr std::size_t usual_capacity = 2048 * mebibyte;

  /// The work on a larger array hides an allocation, so its memory goes back to the driver as soon as another
  /// size is wanted. The cache may hold this much whatever the peak, so that smaller arrays stay warm.
  static constexpr std::size_t large_array_bytes = 64 * mebibyte;

  static std::size_t minus(std::size_t a, std::size_t b) { return a == no_limit ? a : a - std::min(a, b); }

  /// So that sizes which creep up seldom need a new allocation.
  static std::size_t with_room_to_grow(std::size_t bytes) {
    return std::min(aligned_size(bytes + bytes / 4), max_stream_scratch);
  }

  bool may_keep() const { return limit_ >= least_limit_for_keeping; }

  /// Streams keep theirs first. Arrays may have half of the rest, and whatever calls leave.
  void apply_limit() {
    per_stream_.set_threshold(may_keep() ? no_limit : 0);
    std::size_t for_calls = limit_;
    std::size_t for_arrays = no_limit;
    if (for_calls != no_limit) {
      const std::size_t room = minus(for_calls, per_stream_.held());
      for_calls = room - std::min(for_arrays_.held(), room / 2);
      for_arrays = room - std::min(common_.held(), for_calls);
    }
    common_.set_threshold(std::min(for_calls, common_bound_.load()));
    for_arrays_.set_threshold(std::min(for_arrays, array_bound_.load()));
  }

  /// After a new block, with which all blocks have `bytes`. While a stream is busy, the driver puts each
  /// larger size behind the smaller ones. So at a new peak it may take the excess back, when the host next
  /// waits. Growth below the peak is memory that warm calls will need again.
  void bound_common(std::size_t bytes, bool grew) {
    if (bytes > common_peak_) {
      common_peak_ = bytes;
      // The driver rounds down, and a block may begin in the middle of a granule.
      common_bound_ = std::max(common_bound_.load(), bytes + 2 * driver_pool::granule);
    } else if (grew) {
      common_bound_ = std::max(common_bound_.load(), common_.held());
    }
    apply_limit();
  }

  /// Under a limit, each cache may have half of what streams are sure to leave.
  void bound_cache(block_cache& cache, const block_user& user) {
    const std::size_t budget = may_keep() ? (limit_ - least_limit_for_keeping / 2) / 2 : 0;
    cache.evict(user, [&](const block_cache::candidate& each) { return each.cached_bytes > budget; });
  }

  static void evict_all(block_cache& cache, const block_user& user) {
    cache.evict(user, [](const block_cache::candidate&) { return true; });
  }

  static void trim(driver_pool& pool, block_cache& cache, std::size_t keep) {
    if (pool.held() <= keep) return;
    evict_all(cache, {current_context(), {}});
    pool.trim(keep);
  }

  driver_pool::allocation allocate_or_trim(driver_pool& pool, std::size_t bytes, cudaStream_t stream) {
    if (!pool.could_ever_hold(bytes)) return {};
    driver_pool::allocation taken = pool.allocate(bytes, stream);
    if (taken.data != nullptr) return taken;
    trim(0);
    taken = pool.allocate(bytes, stream);
    if (taken.data == nullptr) pool.trim(0);  // the driver keeps what it mapped before it failed
    return taken;
  }

  driver_pool::allocation allocate(driver_pool& pool, std::size_t bytes, cudaStream_t stream) {
    const driver_pool::allocation taken = allocate_or_trim(pool, bytes, stream);
    if (taken.grew) ++misses_;
    return taken;
  }

  /// Null if the budget or the device has no room; the common memory may still serve the call.
  void* allocate_per_stream(std::size_t bytes, cudaStream_t stream, std::atomic<std::size_t>& total,
                            std::size_t budget) {
    if (!may_keep() || total + bytes > budget) return nullptr;
    void* data = allocate(per_stream_, bytes, stream).data;
    if (data != nullptr) total += bytes;
    return data;
  }

  /// The record's work has ended. On pool memory, `cudaFree` waits for nothing and needs no stream.
  void free_memory_of(stream_record& record) {
    if (record.status_block != nullptr) {
      require(cudaFree(record.status_block), "pprim: returning memory to the pool");
      record.status_block = nullptr;
      block_total_ -= block_bytes;
    }
    if (record.scratch != nullptr) {
      require(cudaFree(record.scratch), "pprim: returning memory to the pool");
      record.scratch = nullptr;
      scratch_total_ -= record.scratch_bytes;
      record.scratch_bytes = 0;
    }
  }

  void release_idle_streams() {
    const relaxed_capture relaxed;
    streams_.remove_idle(current_context(), [this](stream_record& record) { free_memory_of(record); });
  }

  int ordinal_;
  bool is_stream_ordered_;
  std::atomic<std::size_t> limit_;
  usage total_use_;
  std::atomic<std::size_t> misses_{0};

  driver_pool per_stream_{ordinal_, per_stream_capacity};
  stream_table streams_;
  std::atomic<const cuda_context*> last_context_{nullptr};
  std::atomic<std::size_t> block_total_{0};
  std::atomic<std::size_t> scratch_total_{0};

  driver_pool common_{ordinal_, usual_capacity};
  block_cache common_blocks_;
  std::atomic<std::size_t> common_peak_{0};   // of all its blocks, cached ones too
  std::atomic<std::size_t> common_bound_{0};  // on what the driver holds

  driver_pool for_arrays_{ordinal_, usual_capacity};
  block_cache arrays_;
  usage array_use_;
  std::atomic<std::size_t> array_bound_{no_limit};
  std::atomic<bool> arrays_exceed_bound_{false};
};

}  // namespace PPRIM_VERSION_NAMESPACE
}  // namespace pprim::detail
