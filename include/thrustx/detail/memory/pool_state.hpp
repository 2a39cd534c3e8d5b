// The memory of a pool: what its streams share, and what each keeps for itself.
#pragma once

#include <thrustx/detail/memory/alignment.hpp>
#include <thrustx/detail/memory/driver_pool.hpp>
#include <thrustx/detail/memory/stream_table.hpp>

#include <algorithm>
#include <atomic>
#include <memory>
#include <optional>

namespace pprim::detail {
inline namespace PPRIM_VERSION_NAMESPACE {

/// The way from a `pprim::pool` to its state.
struct pool_access;

[[noreturn]] inline void throw_out_of_device_memory(std::size_t bytes, int ordinal) {
  throw out_of_memory("pprim: out of memory on device %d: a call needs %zu bytes of scratch", ordinal, bytes);
}

/// Its functions expect the pool's device to be current. Those that serve a loan relax the capture mode
/// themselves, and only when they need the driver, as that takes 100 ns. The others expect it relaxed.
class pool_state {
 public:
  // What streams keep is bounded, since any of them may be gone.
  static constexpr std::size_t max_spare_bytes = std::size_t{8} << 20;
  static constexpr std::size_t budget_for_spares = std::size_t{24} << 20;
  static constexpr std::size_t budget_for_blocks = stream_table::usual_size * block_bytes;
  static constexpr std::size_t least_limit_for_keeping = std::size_t{128} << 20;

  explicit pool_state(int ordinal) : ordinal_(ordinal) {
    const relaxed_capture relaxed;
    if (device_attribute(cudaDevAttrMemoryPoolsSupported, ordinal) == 0) return;
    shared_.emplace(ordinal);
    kept_.emplace(ordinal);
  }

  ~pool_state() {
    const relaxed_capture relaxed;
    try {
      const device_scope scope(ordinal_);
      streams_.wait(current_context());
      release_idle_streams();
    } catch (...) {  // NOLINT(bugprone-empty-catch): CUDA has shut down or failed; nothing more can be done
    }
  }

  pool_state(const pool_state&) = delete;
  pool_state& operator=(const pool_state&) = delete;

  int ordinal() const { return ordinal_; }
  bool is_stream_ordered() const { return shared_.has_value(); }

  /// The caller leaves the record by counting its `users` down.
  stream_record& enter(cudaStream_t stream, const cuda_context& context) {
    if (last_context_.load() != &context) {
      const relaxed_capture relaxed;
      streams_.remove_orphans([this](stream_record& record) { free_kept(record); });
      last_context_ = &context;
    }
    if (!may_keep() && block_total_ + spare_total_ != 0) release_idle_streams();  // busy at `set_limit`
    u64 stream_id = 0;  // handles are reused, and ids are not
    require(cudaStreamGetId(stream, &stream_id), "pprim: identifying the stream");
    return streams_.enter(stream_id, context);
  }

  /// Whether the stream has a block, or could be given one.
  bool provide_block(stream_record& record, cudaStream_t stream) {
    if (record.block == nullptr) {
      const relaxed_capture relaxed;
      record.block = allocate_kept(block_bytes, stream, block_total_, budget_for_blocks);
      record.epoch = last_epoch;
      if (record.block != nullptr) apply_limit();
    }
    return record.block != nullptr;
  }

  /// Whether the stream's spare is free and large enough, or could be made so.
  bool provide_spare(stream_record& record, std::size_t bytes, cudaStream_t stream) {
    if (record.spare_lent || bytes > max_spare_bytes) return false;
    if (bytes <= record.spare_bytes) return true;
    // Room to grow, so that sizes which creep up seldom come here.
    const std::size_t grown = std::min(aligned_size(bytes + bytes / 4), max_spare_bytes);
    if (spare_total_ - record.spare_bytes + grown > budget_for_spares) return false;
    const relaxed_capture relaxed;
    if (record.spare != nullptr) {
      require(cudaFreeAsync(record.spare, stream), "pprim: returning memory to the pool");
      spare_total_ -= record.spare_bytes;
      record.spare_bytes = 0;
      record.spare = nullptr;
    }
    record.spare = allocate_kept(grown, stream, spare_total_, budget_for_spares);
    if (record.spare == nullptr) return false;
    record.spare_bytes = grown;
    apply_limit();
    return true;
  }

  /// The memory goes back by `free_in_stream`.
  void* allocate_shared(std::size_t bytes, cudaStream_t stream) {
    const relaxed_capture relaxed;
    const driver_pool::allocation taken = allocate(shared(), bytes, stream);
    if (taken.data == nullptr) throw_out_of_device_memory(bytes, ordinal_);
    const bool is_largest = raise(largest_, bytes);
    if (taken.held_after > taken.held_before) {
      try {
        shed_outgrown(taken, bytes, is_largest, stream);
      } catch (...) {
        free_in_stream(taken.data, stream);
        throw;
      }
    }
    return taken.data;
  }

  /// For a device without memory pools. The memory goes back by `cudaFree`.
  void* allocate_unpooled(std::size_t bytes) {
    const relaxed_capture relaxed;
    void* data = nullptr;
    const cudaError_t status = cudaMalloc(&data, bytes);
    if (lacked_memory(status)) throw_out_of_device_memory(bytes, ordinal_);
    require(status, "pprim: allocating scratch memory");
    ++misses_;
    return data;
  }

  void count_lent(std::size_t bytes) { raise(peak_, in_use_ += bytes); }
  void count_returned(std::size_t bytes) { in_use_ -= bytes; }

  std::size_t in_use() const { return in_use_; }
  std::size_t peak() const { return peak_; }
  std::size_t misses() const { return misses_; }
  std::size_t held() { return is_stream_ordered() ? shared().held() + kept().held() : in_use(); }

  void reserve(std::size_t bytes) {
    if (!is_stream_ordered() || bytes == 0) return;
    cudaStream_t created = nullptr;
    require(cudaStreamCreateWithFlags(&created, cudaStreamNonBlocking), "pprim: creating a stream");
    bool waited = false;
    const auto destroy = [&](cudaStream_t stream) {
      if (!waited) succeeded(cudaStreamSynchronize(stream));
      succeeded(cudaStreamDestroy(stream));
    };
    const std::unique_ptr<CUstream_st, decltype(destroy)> stream(created, destroy);
    const auto fill = [&](driver_pool& pool, std::size_t size) {
      void* data = allocate_or_trim(pool, size, created).data;
      if (data == nullptr) {
        throw out_of_memory("pprim: out of memory on device %d: cannot reserve %zu bytes", ordinal_, bytes);
      }
      require(free_in_stream(data, created), "pprim: returning memory to the pool");
    };
    fill(shared(), aligned_size(bytes));
    settle(shared().held());
    if (may_keep()) fill(kept(), block_bytes + std::min(bytes + bytes / 4, max_spare_bytes));
    apply_limit();
    require(cudaStreamSynchronize(created), "pprim: reserving memory");  // now any stream may have it
    waited = true;
  }

  void trim(std::size_t keep) {
    if (!is_stream_ordered()) return;
    if (kept().held() > keep || keep == 0) {
      release_idle_streams();
      kept().trim(keep);
      apply_limit();
    }
    shared().trim(keep - std::min(keep, kept().held()));
    settled_ = std::min(settled_.load(), keep);
  }

  void set_limit(std::size_t bytes) {
    limit_ = bytes;
    if (!is_stream_ordered()) return;
    kept().set_threshold(may_keep() ? no_limit : 0);
    if (!may_keep()) {
      release_idle_streams();
      kept().trim(0);
    }
    apply_limit();
    trim(bytes);
  }

 private:
  // NOLINTBEGIN(bugprone-unchecked-optional-access): both exist wherever `is_stream_ordered()`
  driver_pool& shared() { return *shared_; }
  driver_pool& kept() { return *kept_; }
  // NOLINTEND(bugprone-unchecked-optional-access)

  bool may_keep() const { return limit_ >= least_limit_for_keeping; }

  /// Whether `value` is a new maximum.
  static bool raise(std::atomic<std::size_t>& maximum, std::size_t value) {
    std::size_t seen = maximum.load();
    while (seen < value && !maximum.compare_exchange_weak(seen, value)) {
    }
    return seen < value;
  }

  void apply_limit() {
    const std::size_t limit = limit_;
    const std::size_t room = limit == no_limit ? no_limit : limit - std::min(limit, kept().held());
    shared().set_threshold(std::min(room, ceiling_.load()));
  }

  void settle(std::size_t held) {
    settled_ = held;
    ceiling_ = no_limit;
  }

  /// After the shared memory has grown. Growing sizes leave pieces behind that are too small.
  void shed_outgrown(const driver_pool::allocation& taken, std::size_t bytes, bool is_largest,
                     cudaStream_t stream) {
    const std::size_t needed = std::max(peak_.load(), in_use_ + bytes);
    const std::size_t ample = needed + needed / 2;
    // Never going below the size before keeps other calls warm, and a reservation whole.
    if (is_largest && taken.held_after > ample) shared().trim(std::max(taken.held_before, needed));
    // A trim misses the pieces whose work has not ended, so the driver takes those at the host's next wait.
    const bool follows_own_growth = last_grower_.exchange(stream) == stream;
    if (is_largest && follows_own_growth) {
      ceiling_ = std::max(settled_.load(), ample);
    } else {
      settle(shared().held());
    }
    apply_limit();
  }

  driver_pool::allocation allocate_or_trim(driver_pool& pool, std::size_t bytes, cudaStream_t stream) {
    if (bytes >= impossible_bytes) return {};
    const driver_pool::allocation taken = pool.allocate(bytes, stream);
    if (taken.data != nullptr) return taken;
    trim(0);
    return pool.allocate(bytes, stream);
  }

  driver_pool::allocation allocate(driver_pool& pool, std::size_t bytes, cudaStream_t stream) {
    const driver_pool::allocation taken = allocate_or_trim(pool, bytes, stream);
    if (taken.held_after > taken.held_before) ++misses_;
    return taken;
  }

  /// Null if the budget or the device has no room; the shared memory may still serve the call.
  void* allocate_kept(std::size_t bytes, cudaStream_t stream, std::atomic<std::size_t>& total,
                      std::size_t budget) {
    if (!may_keep() || total + bytes > budget) return nullptr;
    void* data = allocate(kept(), bytes, stream).data;
    if (data != nullptr) total += bytes;
    return data;
  }

  /// The record's work has ended. On pool memory, `cudaFree` waits for nothing and needs no stream.
  void free_kept(stream_record& record) {
    if (record.block != nullptr) {
      require(cudaFree(record.block), "pprim: returning memory to the pool");
      record.block = nullptr;
      block_total_ -= block_bytes;
    }
    if (record.spare != nullptr) {
      require(cudaFree(record.spare), "pprim: returning memory to the pool");
      record.spare = nullptr;
      spare_total_ -= record.spare_bytes;
      record.spare_bytes = 0;
    }
  }

  void release_idle_streams() {
    const relaxed_capture relaxed;
    streams_.remove_idle(current_context(), [this](stream_record& record) { free_kept(record); });
  }

  int ordinal_;
  std::optional<driver_pool> shared_;  // lent for one call at a time, to any stream
  std::optional<driver_pool> kept_;    // blocks and spares: apart, or they would cut up the large pieces
  stream_table streams_;
  std::atomic<const cuda_context*> last_context_{nullptr};
  std::atomic<std::size_t> limit_{no_limit};
  std::atomic<std::size_t> block_total_{0};
  std::atomic<std::size_t> spare_total_{0};
  std::atomic<std::size_t> largest_{0};
  std::atomic<std::size_t> settled_{0};         // shared memory that is known to be of use
  std::atomic<std::size_t> ceiling_{no_limit};  // on idle shared memory, while one stream's sizes grow
  std::atomic<cudaStream_t> last_grower_{nullptr};
  std::atomic<std::size_t> in_use_{0};
  std::atomic<std::size_t> peak_{0};
  std::atomic<std::size_t> misses_{0};
};

/// One for each device in the whole process. It is never destroyed, so that exit handlers can use it.
PPRIM_EXPORTED inline pool_state& default_pool_state(int ordinal) {
  static registry<pool_state> by_device;
  return by_device.find_or_add(static_cast<u64>(ordinal), [&] { return pool_state(ordinal); });
}

}  // namespace PPRIM_VERSION_NAMESPACE
}  // namespace pprim::detail
