// Temporaries of Thrust's own algorithms, from a pool. Several may be alive at once.
#pragma once

#include <thrustx/detail/memory/pool_loan.hpp>

#include <mutex>
#include <unordered_map>
#include <utility>

namespace pprim::detail {
inline namespace PPRIM_VERSION_NAMESPACE {

/// Thrust hands back only the address, so the loans are kept by address.
class temporaries {
 public:
  /// Never destroyed, so that exit handlers can use it.
  PPRIM_EXPORTED static temporaries& of_process() {
    static auto* const instance = new temporaries;
    return *instance;
  }

  void* take(pool_state& pool, std::size_t bytes, cudaStream_t stream, const cuda_context& context) {
    pool_loan loan;
    try {
      loan.open(pool, stream, context);
      void* data = loan.take_bytes(aligned_size(bytes));
      loan.admit_others();
      const std::lock_guard<std::mutex> lock(mutex_);
      std::swap(loans_[data], loan);
      return data;
    } catch (...) {
      loan.close(false);
      throw;
    }
  }

  /// Thrust calls this from destructors, so an error is left for the stream's next call to find.
  void give_back(void* data, bool may_wait) noexcept {
    std::unique_lock<std::mutex> lock(mutex_);
    auto entry = loans_.extract(data);
    lock.unlock();
    if (!entry) return;
    entry.mapped().close(may_wait && entry.mapped().exceeds_limit());
  }

 private:
  std::mutex mutex_;
  std::unordered_map<void*, pool_loan> loans_;
};

}  // namespace PPRIM_VERSION_NAMESPACE
}  // namespace pprim::detail
