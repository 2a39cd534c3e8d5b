// The soak's threads, and the watch that ends the program when one of them fails or hangs.
#pragma once

#include "rounds.hpp"

#include <support/cuda_handles.hpp>
#include <support/random.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <list>
#include <mutex>
#include <thread>

namespace soak {

using std::chrono::steady_clock;

inline constexpr std::chrono::seconds longest_step(60);

/// Does not wait for the other threads, which may hang.
[[noreturn]] inline void exit_with(int status, const std::string& message) {
  std::cout.flush();
  std::cerr << message + "\n";
  std::_Exit(status);
}

/// A thread that takes steps until `stop` is set. A step that throws or hangs ends the program.
class looping_thread {
 public:
  using step = std::function<void(looping_thread&, support::random_words&)>;

  looping_thread(u64 seed, const std::atomic<bool>& stop, step take)
      : thread_([this, seed, &stop, take = std::move(take)] { loop(seed, stop, take); }) {}
  ~looping_thread() { thread_.join(); }
  looping_thread(const looping_thread&) = delete;
  looping_thread& operator=(const looping_thread&) = delete;

  void begin(std::string description) {
    const std::lock_guard<std::mutex> lock(mutex_);
    step_ = std::move(description);
    began_ = steady_clock::now();
  }

  [[nodiscard]] bool has_ended() const { return has_ended_; }

  /// The step that it is in, if that began more than `age` ago.
  std::string step_older_than(std::chrono::seconds age) {
    const std::lock_guard<std::mutex> lock(mutex_);
    return !has_ended_ && steady_clock::now() - began_ > age ? step_ + "\n" : "";
  }

 private:
  void loop(u64 seed, const std::atomic<bool>& stop, const step& take) {
    try {
      // Other threads capture graphs meanwhile.
      cudaStreamCaptureMode mode = cudaStreamCaptureModeThreadLocal;
      support::check(cudaThreadExchangeStreamCaptureMode(&mode));
      // CUDA creates this stream at its first use, which must not fall into a shortage.
      support::check(cudaStreamSynchronize(cudaStreamPerThread));
      support::random_words random(seed);
      while (!stop) take(*this, random);
    } catch (const std::exception& failure) {
      exit_with(1, std::string("FAILED: ") + failure.what() + "\nin " + step_);
    }
    has_ended_ = true;
  }

  std::mutex mutex_;
  std::string step_ = "the start of a thread";
  steady_clock::time_point began_ = steady_clock::now();
  std::atomic<bool> has_ended_{false};
  std::thread thread_;
};

/// Sets `stop` after `seconds`, and returns when all threads have ended.
inline void watch(std::list<looping_thread>& threads, u64 seconds, std::atomic<bool>& stop) {
  const auto start = steady_clock::now();
  while (!std::all_of(threads.begin(), threads.end(), std::mem_fn(&looping_thread::has_ended))) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    if (std::chrono::duration<double>(steady_clock::now() - start).count() > static_cast<double>(seconds)) {
      stop = true;
    }
    std::string stuck;
    for (looping_thread& thread : threads) stuck += thread.step_older_than(longest_step);
    if (stuck.empty()) continue;
    stuck.clear();
    for (looping_thread& thread : threads) stuck += thread.step_older_than(longest_step / 2);
    exit_with(1, "FAILED: these do not end:\n" + stuck);
  }
}

}  // namespace soak
