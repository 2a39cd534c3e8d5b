// A plan's device memory, and the stream on which it is used.
#pragma once

#include <thrustx/detail/gpu/device.hpp>

#include <cstddef>
#include <optional>

namespace pprim::cudpp {

/// Makes the context in which a plan was made current. Throws if it has ended, or CUDA has unloaded.
class home_scope {
 public:
  explicit home_scope(const detail::cuda_context& home);

 private:
  std::optional<detail::primary_context_scope> switched_;
};

/// One allocation: the scratch of the plan's calls, and behind it the constants of a matrix.
///
/// To pprim's algorithms it is a stream-ordered allocator with a single block. Each use of the scratch ends
/// with an event, so that another stream can wait for it even after the first one was destroyed. The smallest
/// calls ask for no scratch, and so pay for no event.
class plan_memory {
 public:
  using value_type = char;

  /// Of the scratch and of the constants.
  static constexpr std::size_t alignment = 256;

  explicit plan_memory(std::size_t scratch_bytes, std::size_t constant_bytes = 0);
  ~plan_memory() { release(); }
  plan_memory(const plan_memory&) = delete;
  plan_memory& operator=(const plan_memory&) = delete;

  [[nodiscard]] const detail::cuda_context& home() const { return *home_; }
  [[nodiscard]] cudaStream_t stream() const { return stream_; }
  [[nodiscard]] std::size_t scratch_bytes() const { return scratch_bytes_; }
  [[nodiscard]] char* constants() const { return data_ + scratch_bytes_; }

  void move_to(cudaStream_t stream);

  /// Lends the scratch to the work that is queued on `stream()` until `deallocate`.
  char* allocate(std::size_t bytes);
  void deallocate(char* scratch, std::size_t bytes) noexcept;

  /// After work that reads the constants, whether or not it took the scratch.
  void record_use() { deallocate(allocate(0), 0); }

 private:
  void release() noexcept;

  const detail::cuda_context* home_ = detail::current_device().context;
  std::size_t scratch_bytes_;
  char* data_ = nullptr;
  cudaStream_t stream_ = nullptr;

  // An event recorded under capture means something only within that capture, so there are two.
  cudaEvent_t last_use_ = nullptr;
  cudaEvent_t last_captured_use_ = nullptr;
  std::optional<unsigned long long> capture_of_last_captured_use_;
  std::optional<unsigned long long> capture_of_loan_;
};

/// Rounds up to `plan_memory::alignment`. Throws a lack of memory if `count` items of that size overflow.
std::size_t aligned_bytes(std::size_t count, std::size_t item_bytes = 1);

}  // namespace pprim::cudpp
