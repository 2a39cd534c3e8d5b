// A lock that serves host threads in turn.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace simulator {

/// A plain mutex goes back to the thread that just left it, and the threads' calls would seldom interleave.
class fair_lock {
 public:
  void lock() {
    std::unique_lock<std::mutex> guard(mutex_);
    const std::uint64_t ticket = tickets_++;
    turn_changed_.wait(guard, [&] { return served_ == ticket; });
  }

  void unlock() {
    const std::lock_guard<std::mutex> guard(mutex_);
    ++served_;
    turn_changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable turn_changed_;
  std::uint64_t tickets_ = 0;
  std::uint64_t served_ = 0;
};

}  // namespace simulator
