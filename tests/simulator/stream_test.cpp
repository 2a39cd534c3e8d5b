// Simulated streams keep every order that CUDA promises, and no other.

#include <thread>
#include <vector>

#include "self_test.hpp"

namespace self_test {
namespace {

using simulated_streams = fixture;

/// Whether work on `second` ran before earlier work on `first`.
bool overtakes(cudaStream_t first, cudaStream_t second, cudaEvent_t link = nullptr) {
  bool first_ran = false;
  bool overtook = false;
  EXPECT_OK(queue(first, [&] { first_ran = true; }));
  if (link != nullptr) {
    EXPECT_OK(cudaEventRecord(link, first));
    EXPECT_OK(cudaStreamWaitEvent(second, link));
  }
  EXPECT_OK(queue(second, [&] { overtook = !first_ran; }));
  EXPECT_OK(cudaDeviceSynchronize());
  return overtook;
}

TEST_F(simulated_streams, keep_only_the_promised_orders) {
  cudaStream_t blocking = new_stream(cudaStreamDefault);
  cudaStream_t free = new_stream();
  cudaEvent_t link = new_event();
  EXPECT_EQ(occurrences([&] { return overtakes(free, free); }), 0);
  EXPECT_EQ(occurrences([&] { return overtakes(blocking, nullptr); }), 0);
  EXPECT_EQ(occurrences([&] { return overtakes(cudaStreamLegacy, blocking); }), 0);
  EXPECT_EQ(occurrences([&] { return overtakes(cudaStreamPerThread, nullptr); }), 0);
  EXPECT_EQ(occurrences([&] { return overtakes(blocking, free, link); }), 0);
  EXPECT_GT(occurrences([&] { return overtakes(blocking, free); }), tries / 8);
  EXPECT_GT(occurrences([&] { return overtakes(nullptr, free); }), tries / 8);
  EXPECT_GT(occurrences([&] { return overtakes(cudaStreamPerThread, blocking); }), tries / 8);
}

TEST_F(simulated_streams, kernels_of_two_streams_overlap) {
  const std::array streams{new_stream(), new_stream()};
  const auto overlap = [&] {
    u32 inside = 0;
    bool met = false;
    for (cudaStream_t stream : streams) {
      EXPECT_OK(queue(stream, [&] {
        hw::atomic_add(&inside, 1U);
        for (int look = 0; look < 8; ++look) met = hw::peek(&inside) == 2 || met;
        hw::atomic_add(&inside, ~0U);
      }));
    }
    EXPECT_OK(cudaDeviceSynchronize());
    return met;
  };
  EXPECT_GT(occurrences(overlap), tries / 20);
}

TEST_F(simulated_streams, the_pace_decides_when_work_runs) {
  cudaStream_t stream = new_stream();
  cudaEvent_t event = new_event();
  int runs = 0;
  simulator::set_pace(simulator::pace::late);
  EXPECT_OK(queue(stream, [&] { ++runs; }));
  EXPECT_OK(cudaEventRecord(event, stream));
  EXPECT_OK(queue(stream, [&] { ++runs; }));
  EXPECT_EQ(occurrences([&] { return cudaEventQuery(event) == cudaErrorNotReady; }), tries);
  EXPECT_OK(cudaGetLastError());
  EXPECT_OK(cudaEventSynchronize(event));
  EXPECT_EQ(runs, 1);

  simulator::set_pace(simulator::pace::seeded);
  while (cudaStreamQuery(stream) == cudaErrorNotReady) {
  }
  EXPECT_EQ(runs, 2);

  simulator::set_pace(simulator::pace::prompt);
  EXPECT_OK(queue(stream, [&] { ++runs; }));
  EXPECT_EQ(runs, 3);
}

TEST_F(simulated_streams, a_gate_holds_only_its_stream) {
  cudaStream_t held = new_stream();
  cudaStream_t other = new_stream();
  int runs = 0;
  simulator::stream_gate gate(held);
  EXPECT_OK(queue(held, [&] { runs += 10; }));
  EXPECT_OK(queue(other, [&] { ++runs; }));
  EXPECT_OK(cudaStreamSynchronize(other));
  EXPECT_EQ(runs, 1);
  EXPECT_DEATH(cudaDeviceSynchronize(), "closed stream_gate");
  gate.open();
  EXPECT_OK(cudaStreamSynchronize(held));
  EXPECT_EQ(runs, 11);
}

unsigned long long id_of(cudaStream_t stream) {
  unsigned long long id = 0;
  EXPECT_OK(cudaStreamGetId(stream, &id));
  return id;
}

TEST_F(simulated_streams, handles_are_reused_but_ids_are_not_and_work_outlives_its_stream) {
  cudaStream_t first = new_stream();
  const unsigned long long first_id = id_of(first);
  bool ran = false;
  EXPECT_OK(queue(first, [&] { ran = true; }));
  EXPECT_OK(cudaStreamDestroy(first));
  EXPECT_DEATH(cudaStreamQuery(first), "used after its destruction");
  EXPECT_EQ(new_stream(), first);
  EXPECT_NE(id_of(first), first_id);
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT_TRUE(ran);
}

TEST_F(simulated_streams, host_threads_have_their_own_stream_device_and_error) {
  std::array<u32, 4> counts{};
  std::array<unsigned long long, 4> ids{};
  std::vector<std::thread> threads;
  threads.reserve(counts.size());
  EXPECT_EQ(cudaSetDevice(simulator::device_count), cudaErrorInvalidDevice);
  for (int index = 0; index < 4; ++index) {
    threads.emplace_back([&, index] {
      EXPECT_OK(cudaSetDevice(index % 2));
      ids[index] = id_of(cudaStreamPerThread);
      u32* count = &counts[index];
      for (int round = 0; round < 50; ++round) {
        EXPECT_OK(launch<64>(cudaStreamPerThread, 2, 0, [count] { hw::atomic_add(count, 1U); }));
      }
      EXPECT_OK(cudaStreamSynchronize(cudaStreamPerThread));
      EXPECT_EQ(*count, 50U * 128);
      EXPECT_OK(cudaGetLastError());
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(std::set(ids.begin(), ids.end()).size(), 4U);
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidDevice);
}

TEST_F(simulated_streams, belong_to_a_device_and_end_with_its_context) {
  cudaStream_t on_first = new_stream();
  EXPECT_OK(cudaSetDevice(1));
  cudaEvent_t on_second = new_event();
  EXPECT_EQ(queue(on_first, [] {}), cudaErrorInvalidResourceHandle);
  EXPECT_EQ(cudaEventRecord(on_second, on_first), cudaErrorInvalidResourceHandle);
  const unsigned long long legacy_id = id_of(nullptr);
  EXPECT_OK(cudaDeviceReset());
  EXPECT_NE(id_of(nullptr), legacy_id);
  EXPECT_DEATH(cudaEventQuery(on_second), "device reset");
  EXPECT_OK(cudaStreamQuery(on_first));
}

using simulated_errors = fixture;

TEST_F(simulated_errors, the_chosen_call_fails_has_no_effect_and_stays_the_last_error) {
  int runs = 0;
  simulator::fail_call(1, cudaErrorLaunchOutOfResources);
  EXPECT_OK(queue(nullptr, [&] { runs += 1; }));
  EXPECT_EQ(queue(nullptr, [&] { runs += 10; }), cudaErrorLaunchOutOfResources);
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT_EQ(runs, 1);
  EXPECT_EQ(simulator::stop_failing(), "cudaLaunchKernelExC");
  EXPECT_EQ(cudaPeekAtLastError(), cudaErrorLaunchOutOfResources);
  EXPECT_EQ(cudaGetLastError(), cudaErrorLaunchOutOfResources);
  EXPECT_OK(cudaGetLastError());
  const std::vector<std::string> calls{"cudaLaunchKernelExC", "cudaLaunchKernelExC", "cudaDeviceSynchronize"};
  EXPECT_EQ(simulator::calls(), calls);
}

TEST_F(simulated_errors, calls_fail_by_name) {
  simulator::fail_calls_to("cudaStreamQuery", cudaErrorUnknown, 2);
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT_EQ(occurrences([] { return cudaStreamQuery(nullptr) == cudaErrorUnknown; }), 2);
}

TEST_F(simulated_errors, a_broken_context_fails_until_its_reset) {
  simulator::break_context(cudaErrorIllegalAddress);
  EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
  EXPECT_EQ(occurrences([] { return cudaGetLastError() == cudaErrorIllegalAddress; }), tries);
  EXPECT_OK(cudaDeviceReset());
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT_OK(cudaGetLastError());
}

}  // namespace
}  // namespace self_test
