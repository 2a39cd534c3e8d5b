// Several devices, resets, the end of the process, and the launcher's records of each context.

#include "fixture.hpp"

#include <thrustx/detail/gpu/launcher.cuh>

#include <cstdlib>
#include <thread>
#include <vector>

namespace runtime {
namespace {

using pprim::detail::current_device;

class devices : public runtime_test {};

struct empty_kernel {
  static constexpr int threads = 256;
  static constexpr int min_blocks = 1;
  PPRIM_DEVICE void operator()() const {}
};
using launcher = pprim::detail::launcher<empty_kernel>;

TEST_F(devices, the_launcher_follows_the_current_device) {
  simulator::use_card(simulator::sm_75, 1);
  for (const int device : {0, 1, 0}) {
    check(cudaSetDevice(device));
    const simulator::card card = simulator::current_card();
    EXPECT_EQ(current_device().ordinal, device);
    EXPECT_EQ(current_device().shared_per_block, card.shared_per_block);
    const launcher launch(current_device());
    EXPECT_EQ(launch.ptx_version(), card.ptx_version);
    EXPECT_EQ(launch.resident_blocks(0), card.multiprocessors * card.threads_per_multiprocessor / 256);
    EXPECT_EQ(launch.resident_blocks(card.shared_per_block), card.multiprocessors);
    EXPECT_EQ(launch.resident_blocks(card.shared_per_block + 1), 1);
    launch.launch_early({}, 1, card.shared_per_block, nullptr);
    EXPECT_EQ(simulator::launches().back().early, device == 0);
  }
}

TEST_F(devices, a_kernel_counts_as_what_it_was_compiled_for_not_linked_for) {
  using pprim::detail::compiled_ptx_version;
  EXPECT_EQ(compiled_ptx_version(90, std::vector{800}), 80);
  EXPECT_EQ(compiled_ptx_version(90, std::vector{750, 800, 1000}), 80);
  EXPECT_EQ(compiled_ptx_version(90, std::vector{800, 900}), 90);
  EXPECT_EQ(compiled_ptx_version(120, std::vector{800, 900}), 90);
}

TEST_F(devices, a_warm_launcher_makes_no_runtime_call) {
  const auto device = current_device();
  const int blocks = launcher(device).resident_blocks(50'000);
  simulator::clear_records();
  EXPECT_EQ(launcher(device).resident_blocks(50'000), blocks);
  EXPECT_TRUE(simulator::calls().empty());
}

TEST_F(devices, each_has_its_own_default_pool) {
  for (const int device : {0, 1}) pprim::default_pool(device).trim();
  check(cudaSetDevice(1));
  EXPECT_EQ(&pprim::default_pool(), &pprim::default_pool(1));
  EXPECT_EQ(pprim::default_pool().device(), 1);
  probe(pprim::par, common_need);
  EXPECT_EQ(pprim::default_pool(0).stats().held, 0U);
  EXPECT_GE(pprim::default_pool(1).stats().held, common_need.bytes);
}

TEST_F(devices, a_pool_can_be_managed_from_another_device) {
  const auto before = simulator::resources();
  {
    pprim::pool memory(1);
    memory.reserve(mebibyte);
    check(cudaSetDevice(1));
    const support::stream stream;
    probe(pprim::par_nosync(memory).on(stream.get()), small_need);
    check(cudaSetDevice(0));
    memory.trim();
  }
  EXPECT_EQ(finished_probes(), 1);
  EXPECT_EQ(current_device().ordinal, 0);
  EXPECT_EQ(simulator::resources().driver_bytes, before.driver_bytes);
}

TEST_F(devices, managing_a_pool_starts_no_context_on_the_current_device) {
  ASSERT_FALSE(pprim::detail::has_primary_context(0));
  std::thread([] {
    pprim::pool memory(1);
    memory.reserve(mebibyte);
    EXPECT_GE(memory.stats().held, mebibyte);
    memory.trim();
    EXPECT_EQ(pprim::detail::current_ordinal(), 0);
  }).join();
  EXPECT_FALSE(pprim::detail::has_primary_context(0));
}

TEST_F(devices, the_wrong_device_is_an_error) {
  pprim::pool memory(1);
  const auto call = [&] { probe(pprim::par(memory), {}); };
  EXPECT_TRUE(contains(message_of<thrust::system_error>(call), "another device"));
  EXPECT_THROW(thrust::get_temporary_buffer<int>(pprim::par(memory), 1), thrust::system_error);
  for (const int device : {-1, simulator::device_count}) {
    EXPECT_THROW(pprim::pool{device}, thrust::system_error);
    EXPECT_THROW(pprim::default_pool(device), thrust::system_error);
  }
}

TEST_F(devices, calls_work_after_a_reset_which_leaks_nothing) {
  const auto before = simulator::resources();
  {
    pprim::pool memory(0);
    std::size_t held = 0;
    for (int resets = 0; resets < 6; ++resets) {
      for (const scratch_need& need : all_needs) probe(pprim::par_nosync(memory), need);
      // Shared memory above 48 KiB has to be granted anew in each context.
      launcher(current_device()).launch({}, 1, 100'000, nullptr);
      if (resets == 0) held = memory.stats().held;
      EXPECT_EQ(memory.stats().held, held);
      check(cudaDeviceReset());
    }
  }
  EXPECT_EQ(finished_probes(), 24);
  EXPECT_TRUE(nothing_leaked_since(before));
}

TEST_F(devices, trim_is_the_first_call_after_a_reset) {
  pprim::pool memory(0);
  probe(pprim::par_nosync(memory), small_need);
  check(cudaDeviceReset());
  memory.trim();
  EXPECT_EQ(memory.stats().held, 0U);
}

TEST_F(devices, a_reset_recovers_from_a_crashed_kernel) {
  pprim::pool memory(0);
  probe(pprim::par_nosync(memory), small_need);
  simulator::break_context(cudaErrorIllegalAddress);
  const auto call = [&] { probe(pprim::par(memory), small_need); };
  EXPECT_TRUE(contains(message_of<thrust::system_error>(call), "cudaErrorIllegalAddress"));
  check(cudaDeviceReset());
  call();
  EXPECT_EQ(finished_probes(), 2);
}

void use_everything() {
  for (const scratch_need& need : all_needs) probe(pprim::par, need);
  thrust::return_temporary_buffer(pprim::par, thrust::get_temporary_buffer<int>(pprim::par, 9).first, 9);
  pprim::default_pool().trim();
}

TEST_F(devices, calls_work_in_an_exit_handler) {
  // In a new process the handler is older than every static of pprim's, so it runs after their destructors.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto program = [] {
    ASSERT_EQ(std::atexit([] {
                use_everything();
                std::_Exit(finished_probes());
              }),
              0);
    use_everything();
    std::exit(0);
  };
  EXPECT_EXIT(program(), testing::ExitedWithCode(8), "");
}

TEST_F(devices, calls_work_while_a_thread_ends) {
  struct last_call {
    ~last_call() { EXPECT_NO_THROW(use_everything()); }
  };
  std::thread([] {
    thread_local const last_call at_end;
    use_everything();
  }).join();
  EXPECT_EQ(finished_probes(), 8);
}

// A thread waits for its own stream when it ends. That must not show in any other way.

void queue_on_own_stream() { probe(pprim::par_nosync.on(cudaStreamPerThread), block_need); }

TEST_F(devices, the_wait_of_an_ending_thread_leaves_its_device_current) {
  struct last_look {
    ~last_look() {
      int device = -1;
      EXPECT_EQ(cudaGetDevice(&device), cudaSuccess);
      EXPECT_EQ(device, 0);
    }
  };
  std::thread([] {
    thread_local const last_look at_end;
    check(cudaSetDevice(1));
    queue_on_own_stream();
    check(cudaSetDevice(0));
  }).join();
  EXPECT_EQ(finished_probes(), 1);
}

TEST_F(devices, the_wait_of_an_ending_thread_starts_no_context) {
  std::thread([] {
    queue_on_own_stream();
    check(cudaDeviceReset());
  }).join();
  EXPECT_FALSE(pprim::detail::has_primary_context(0));
}

TEST_F(devices, the_wait_of_an_ending_thread_breaks_no_capture) {
  const support::stream captured;
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  std::thread([&] {
    queue_on_own_stream();
    check(cudaStreamBeginCapture(captured.get(), cudaStreamCaptureModeRelaxed));
    check(cudaEventRecord(event, captured.get()));
    check(cudaStreamWaitEvent(cudaStreamPerThread, event, 0));
    check(cudaEventRecord(event, cudaStreamPerThread));
    check(cudaStreamWaitEvent(captured.get(), event, 0));
  }).join();
  cudaGraph_t graph = nullptr;
  ASSERT_EQ(cudaStreamEndCapture(captured.get(), &graph), cudaSuccess);
  check(cudaGraphDestroy(graph));
  check(cudaEventDestroy(event));
}

TEST_F(devices, the_main_thread_does_not_wait_before_the_exit_handlers) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto program = [] {
    ASSERT_EQ(std::atexit([] { std::_Exit(10 + finished_probes()); }), 0);
    queue_on_own_stream();
    std::exit(0);
  };
  EXPECT_EXIT(program(), testing::ExitedWithCode(10), "");
}

}  // namespace
}  // namespace runtime
