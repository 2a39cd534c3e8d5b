// Where a kernel leaves a call's result: pinned host memory, which spares a copy and a second wait.
#pragma once

#include <thrustx/detail/memory/call_context.hpp>
#include <thrustx/detail/memory/pool_loan.hpp>

#include <cstring>
#include <memory>
#include <mutex>
#include <vector>

namespace pprim::detail {
inline namespace PPRIM_VERSION_NAMESPACE {

/// The slots of one context. Its end frees them, and the context that follows gets new ones.
class result_slots {
 public:
  static constexpr std::size_t slot_bytes = 1024;  // the largest sum, at any alignment

  PPRIM_EXPORTED static result_slots& of(const cuda_context& context) {
    static registry<result_slots> by_context;
    return by_context.find_or_add(context.id, [] { return result_slots(); });
  }

  void* take() {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (idle_.empty()) grow();
    void* const slot = idle_.back();
    idle_.pop_back();
    return slot;
  }

  void give_back(void* slot) noexcept {
    const std::lock_guard<std::mutex> lock(mutex_);
    idle_.push_back(slot);
  }

 private:
  static constexpr std::size_t slots_per_step = 64;  // threads that wait at once; 64 KiB

  void grow() {
    idle_.reserve(slots_ + slots_per_step);
    const relaxed_capture relaxed;
    void* memory = nullptr;
    require(cudaHostAlloc(&memory, slots_per_step * slot_bytes, cudaHostAllocMapped),
            "pprim: pinning memory for results");
    for (std::size_t i = 0; i < slots_per_step; ++i)
      idle_.push_back(static_cast<std::byte*>(memory) + i * slot_bytes);
    slots_ += slots_per_step;
  }

  std::mutex mutex_;
  std::vector<void*> idle_;
  std::size_t slots_ = 0;
};

}  // namespace PPRIM_VERSION_NAMESPACE
}  // namespace pprim::detail

PPRIM_BEGIN_DETAIL

/// One call's slot. Host and device know it by the same address.
class result_slot {
 public:
  explicit result_slot(const call_context& call)
      : stream_(call.stream), slots_(result_slots::of(*call.device.context)) {
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    check(cudaStreamIsCapturing(stream_, &capture), "pprim: asking whether the stream is captured");
    if (capture != cudaStreamCaptureStatusNone) {
      throw_error(cudaErrorStreamCaptureUnsupported,
                  "pprim: a call that returns a result to the host cannot be captured");
    }
    memory_ = with_thrust_errors([&] { return slots_.take(); });
  }

  /// After a failure the kernel may still run. Then the slot serves no other call, unless a wait succeeds
  /// now.
  ~result_slot() {
    if (is_read_ || succeeded(detail::wait_for(stream_))) slots_.give_back(memory_);
  }

  result_slot(const result_slot&) = delete;
  result_slot& operator=(const result_slot&) = delete;

  template <class Result>
  [[nodiscard]] Result* as() const {
    static_assert(sizeof(Result) <= result_slots::slot_bytes);
    return static_cast<Result*>(memory_);
  }

  /// After the wait. Like Thrust, it copies bytes.
  template <class Result>
  void read(Result& result) {
    std::memcpy(static_cast<void*>(std::addressof(result)), memory_, sizeof(Result));
    is_read_ = true;
  }

 private:
  cudaStream_t stream_;
  result_slots& slots_;
  void* memory_ = nullptr;
  bool is_read_ = false;
};

PPRIM_END_DETAIL
