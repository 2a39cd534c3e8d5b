// Counts memory in use, from any thread.
#pragma once

#include <thrustx/detail/config.hpp>

#include <atomic>

namespace pprim::detail {
inline namespace PPRIM_VERSION_NAMESPACE {

class usage {
 public:
  /// Whether that makes a new peak.
  bool add(std::size_t bytes) {
    const std::size_t now = now_ += bytes;
    std::size_t seen = peak_.load();
    while (seen < now && !peak_.compare_exchange_weak(seen, now)) {
    }
    return seen < now;
  }
  void remove(std::size_t bytes) { now_ -= bytes; }

  std::size_t now() const { return now_; }
  std::size_t peak() const { return peak_; }

 private:
  std::atomic<std::size_t> now_{0};
  std::atomic<std::size_t> peak_{0};
};

}  // namespace PPRIM_VERSION_NAMESPACE
}  // namespace pprim::detail
