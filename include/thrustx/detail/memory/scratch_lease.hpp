// The scratch memory of one call, from whichever source the policy names.
#pragma once

#include <thrustx/detail/memory/call_context.hpp>
#include <thrustx/detail/memory/pool_loan.hpp>

#include <algorithm>
#include <utility>

PPRIM_BEGIN_DETAIL

struct scratch_need {
  std::size_t counters;      // u32s, at most `max_counters`
  std::size_t tagged_words;  // u64s
  std::size_t bytes;
};

/// Where the parts lie in one piece of memory. The counters come first.
struct scratch_layout {
  explicit scratch_layout(const scratch_need& need)
      : tagged_words_at(aligned_size(need.counters * sizeof(u32))),
        bytes_at(tagged_words_at + aligned_size(std::min(need.tagged_words, impossible_bytes) * sizeof(u64))),
        size(bytes_at + aligned_size(need.bytes)) {}

  std::size_t tagged_words_at;
  std::size_t bytes_at;
  std::size_t size;
};

/// What a dirty, unaligned workspace must hold. It never falls as a need grows.
inline std::size_t workspace_bytes(const scratch_need& need) {
  const std::size_t size = scratch_layout(need).size;
  return size == 0 ? 0 : size + scratch_alignment - 1;
}

/// The driver takes exactly one for each call, after loading its kernels and before its first launch.
class scratch_lease {
 public:
  /// A need of nothing takes no lock and makes no CUDA call.
  scratch_lease(const call_context& call, const scratch_need& need)
      : stream_(call.stream), wait_(call.wait), user_(call.user) {
    if (need.counters == 0 && need.tagged_words == 0 && need.bytes == 0) return;
    try {
      if (user_.owner != nullptr) {
        borrow_from_user(need);
      } else {
        with_thrust_errors([&] { borrow_from_pool(call, need); });
      }
    } catch (...) {
      abandon();
      throw;
    }
  }

  /// Without `finish()`, a launch has failed, and kernels before it may have left the counters at any value.
  ~scratch_lease() {
    if (!finished_) abandon();
  }

  scratch_lease(const scratch_lease&) = delete;
  scratch_lease& operator=(const scratch_lease&) = delete;

  // Each part is aligned to `scratch_alignment`.

  /// Zero now. The call's kernels must leave them zero.
  u32* counters() const { return reinterpret_cast<u32*>(counters_); }
  /// The top 30 bits of each word hold some epoch other than `epoch()`. Kernels write that one, or 0.
  u64* tagged_words() const { return reinterpret_cast<u64*>(tagged_words_); }
  /// From 1 to `last_epoch`.
  u32 epoch() const { return epoch_; }
  /// Dirty.
  std::byte* bytes() const { return bytes_; }

  /// After the last launch: waits if the call waits, and gives the memory back.
  void finish() {
    finished_ = true;
    check(give_back(wait_), "pprim: completing a call");
  }

 private:
  void borrow_from_pool(const call_context& call, const scratch_need& need) {
    pool_state& pool = call.pool != nullptr ? *call.pool : default_pool_state(call.device.ordinal);
    from_pool_ = true;
    loan_.open(pool, stream_, *call.device.context);
    const bool wants_block =
        need.counters + need.tagged_words != 0 && need.tagged_words <= block_tagged_words;
    if (std::byte* block = wants_block ? loan_.take_status_block() : nullptr) {
      counters_ = block;
      tagged_words_ = block + max_counters * sizeof(u32);
      epoch_ = loan_.epoch();
      if (need.bytes != 0) bytes_ = loan_.take_bytes(aligned_size(need.bytes));
    } else {
      const scratch_layout layout(need);
      lay_out(loan_.take_bytes(layout.size), layout);
    }
  }

  void borrow_from_user(const scratch_need& need) {
    const scratch_layout layout(need);
    user_bytes_ = user_.aligned ? layout.size : workspace_bytes(need);
    user_data_ = user_.allocate(user_.owner, user_bytes_);
    lay_out(static_cast<std::byte*>(user_data_) + padding_before(user_data_), layout);
  }

  void lay_out(std::byte* dirty, const scratch_layout& layout) {
    counters_ = dirty;
    tagged_words_ = dirty + layout.tagged_words_at;
    bytes_ = dirty + layout.bytes_at;
    if (layout.bytes_at == 0) return;
    check(cudaMemsetAsync(dirty, 0, layout.bytes_at, stream_), "pprim: clearing scratch memory");
  }

  cudaError_t give_back(bool wait) {
    if (from_pool_) return loan_.close(wait);
    const cudaError_t status = wait ? detail::wait_for(stream_) : cudaSuccess;
    succeeded(status);  // or the user's allocator might take the error for its own
    if (user_data_ != nullptr) user_.deallocate(user_.owner, std::exchange(user_data_, nullptr), user_bytes_);
    return status;
  }

  void abandon() noexcept {
    loan_.distrust_block();
    try {
      // The pool takes memory back in stream order, but the allocator of a call that waits need not.
      give_back(wait_ && user_data_ != nullptr);
    } catch (...) {  // NOLINT(bugprone-empty-catch): the exception that is under way names the cause
    }
  }

  cudaStream_t stream_;
  bool wait_;
  bool finished_ = false;

  bool from_pool_ = false;
  pool_loan loan_;
  user_memory user_;
  void* user_data_ = nullptr;
  std::size_t user_bytes_ = 0;

  std::byte* counters_ = nullptr;
  std::byte* tagged_words_ = nullptr;
  std::byte* bytes_ = nullptr;
  u32 epoch_ = 1;
};

PPRIM_END_DETAIL
