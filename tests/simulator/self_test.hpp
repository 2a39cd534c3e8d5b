// What the simulator's own tests share.
#pragma once

#include <gtest/gtest.h>
#include <simulator/simulator.hpp>
#include <thrustx/detail/gpu/hardware.cuh>

#include <string>

#define EXPECT_OK(call) EXPECT_EQ((call), cudaSuccess)

#define EXPECT_BAD_ACCESS(statement) EXPECT_DEATH(statement, "AddressSanitizer.*PPRIM_SEED=")

namespace self_test {

namespace hw = pprim::detail::hw;
using pprim::detail::u32;
using pprim::detail::u64;

template <int Threads, class Body>
struct lambda_kernel {
  static constexpr int threads = Threads;
  static constexpr int min_blocks = 1;
  Body body;
  void operator()() { body(); }
};

template <int Threads, class Body>
cudaError_t launch(cudaStream_t stream, int blocks, std::size_t shared_bytes, Body body) {
  return hw::launch(hw::kernel_address<lambda_kernel<Threads, Body>>(), lambda_kernel<Threads, Body>{body},
                    blocks, shared_bytes, stream, false);
}

/// Launches and waits, so `body` may capture by reference.
template <int Threads, class Body>
void run(int blocks, std::size_t shared_bytes, Body body) {
  EXPECT_OK(launch<Threads>(nullptr, blocks, shared_bytes, body));
  EXPECT_OK(cudaDeviceSynchronize());
}

/// Queues one thread's work.
template <class Body>
cudaError_t queue(cudaStream_t stream, Body body) {
  return launch<32>(stream, 1, 0, [body] {
    if (hw::thread_index() == 0) body();
  });
}

template <class Item>
Item* shared() {
  return reinterpret_cast<Item*>(hw::shared_memory());
}

inline cudaStream_t new_stream(unsigned flags = cudaStreamNonBlocking) {
  cudaStream_t stream = nullptr;
  EXPECT_OK(cudaStreamCreateWithFlags(&stream, flags));
  return stream;
}

inline cudaEvent_t new_event() {
  cudaEvent_t event = nullptr;
  EXPECT_OK(cudaEventCreate(&event));
  return event;
}

inline constexpr int tries = 200;

/// In how many of `tries` schedules something happens.
template <class Experiment>
int occurrences(Experiment happens) {
  int count = 0;
  for (int attempt = 0; attempt < tries; ++attempt) count += happens() ? 1 : 0;
  return count;
}

/// Each test has fresh sm_90 devices. The reset after it releases its streams, events and plain memory.
class fixture : public testing::Test {
 protected:
  void SetUp() override {
    simulator::use_card(simulator::sm_90);
    simulator::begin_test(testing::UnitTest::GetInstance()->current_test_info()->name());
  }

  void TearDown() override {
    simulator::stop_failing();
    simulator::use_card(card_before_);
    EXPECT_OK(cudaSetDevice(0));
    cudaGetLastError();
  }

 private:
  simulator::card card_before_ = simulator::current_card();
};

}  // namespace self_test
