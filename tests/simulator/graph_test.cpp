// Simulated captures record and replay work, and are as easy to ruin as real ones.

#include <functional>
#include <thread>

#include "self_test.hpp"

namespace self_test {
namespace {

using simulated_graphs = fixture;

/// How a capture ends that sees `during`.
cudaError_t outcome(cudaStream_t stream, cudaStreamCaptureMode mode, const std::function<void()>& during) {
  EXPECT_OK(cudaStreamBeginCapture(stream, mode));
  during();
  cudaGraph_t graph = nullptr;
  const cudaError_t status = cudaStreamEndCapture(stream, &graph);
  if (status == cudaSuccess) {
    EXPECT_OK(cudaGraphDestroy(graph));
  }
  return status;
}

TEST_F(simulated_graphs, replay_work_with_fresh_memory_and_one_instance_at_a_time) {
  cudaStream_t stream = new_stream();
  int total = 0;
  int* scratch = nullptr;
  cudaGraph_t graph = nullptr;
  EXPECT_OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  EXPECT_OK(cudaMallocAsync(&scratch, sizeof(int), stream));
  EXPECT_OK(queue(stream, [scratch] { *scratch = 5; }));
  EXPECT_OK(queue(stream, [scratch, &total] { total += *scratch; }));
  EXPECT_OK(cudaFreeAsync(scratch, stream));
  EXPECT_OK(cudaStreamEndCapture(stream, &graph));
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT_EQ(total, 0);
  EXPECT_EQ(simulator::counts().graph_allocations, 1U);

  cudaGraphExec_t instance = nullptr;
  cudaGraphExec_t second = nullptr;
  EXPECT_OK(cudaGraphInstantiate(&instance, graph));
  EXPECT_EQ(cudaGraphInstantiate(&second, graph), cudaErrorNotSupported);
  cudaStream_t other = new_stream();
  for (int round = 0; round < 20; ++round)
    EXPECT_OK(cudaGraphLaunch(instance, round % 2 == 0 ? stream : other));
  EXPECT_OK(cudaGraphExecDestroy(instance));
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT_EQ(total, 100);
  EXPECT_BAD_ACCESS(run<32>(1, 0, [scratch] { *scratch = 0; }));
  EXPECT_OK(cudaGraphDestroy(graph));
}

TEST_F(simulated_graphs, waits_ids_and_the_legacy_stream_ruin_even_a_relaxed_capture) {
  cudaStream_t stream = new_stream(cudaStreamDefault);
  const auto ruins = [&](const std::function<void()>& call) {
    return outcome(stream, cudaStreamCaptureModeRelaxed, call) == cudaErrorStreamCaptureInvalidated;
  };
  unsigned long long id = 0;
  cudaStreamCaptureStatus status{};
  EXPECT_TRUE(ruins([&] { cudaStreamGetId(stream, &id); }));
  EXPECT_TRUE(ruins([&] { cudaStreamSynchronize(stream); }));
  EXPECT_TRUE(ruins([&] { cudaDeviceSynchronize(); }));
  EXPECT_TRUE(ruins([&] { queue(cudaStreamLegacy, [] {}); }));
  EXPECT_FALSE(ruins([&] { cudaStreamIsCapturing(stream, &status); }));
  EXPECT_EQ(status, cudaStreamCaptureStatusActive);
}

TEST_F(simulated_graphs, the_modes_decide_who_may_allocate) {
  constexpr auto global = cudaStreamCaptureModeGlobal;
  constexpr auto local = cudaStreamCaptureModeThreadLocal;
  constexpr auto relaxed = cudaStreamCaptureModeRelaxed;
  cudaStream_t stream = new_stream();
  const auto survives = [&](cudaStreamCaptureMode capture, cudaStreamCaptureMode caller, bool same_thread) {
    const auto allocate = [&] {
      EXPECT_OK(cudaThreadExchangeStreamCaptureMode(&caller));
      void* memory = nullptr;
      cudaMalloc(&memory, 1);
      EXPECT_OK(cudaThreadExchangeStreamCaptureMode(&caller));
    };
    return outcome(stream, capture, [&] { same_thread ? allocate() : std::thread(allocate).join(); }) ==
           cudaSuccess;
  };
  EXPECT_FALSE(survives(global, global, true));
  EXPECT_FALSE(survives(local, local, true));
  EXPECT_TRUE(survives(relaxed, global, true));
  EXPECT_TRUE(survives(global, relaxed, true));
  EXPECT_FALSE(survives(global, global, false));
  EXPECT_TRUE(survives(local, global, false));
  EXPECT_TRUE(survives(global, local, false));
}

TEST_F(simulated_graphs, a_forked_stream_must_join_and_outside_work_stays_outside) {
  cudaStream_t stream = new_stream();
  cudaStream_t side = new_stream();
  cudaEvent_t event = new_event();
  const auto link = [&](cudaStream_t from, cudaStream_t to) {
    EXPECT_OK(cudaEventRecord(event, from));
    return cudaStreamWaitEvent(to, event);
  };
  const auto fork = [&] {
    EXPECT_OK(link(stream, side));
    EXPECT_OK(queue(side, [] {}));
  };
  const auto fork_and_join = [&] {
    fork();
    EXPECT_OK(link(side, stream));
  };
  constexpr auto mode = cudaStreamCaptureModeGlobal;
  EXPECT_EQ(outcome(stream, mode, fork), cudaErrorStreamCaptureUnjoined);
  EXPECT_OK(outcome(stream, mode, fork_and_join));
  EXPECT_EQ(cudaEventQuery(event), cudaErrorCapturedEvent);
  EXPECT_EQ(outcome(stream, mode, [&] { EXPECT_EQ(link(side, stream), cudaErrorStreamCaptureIsolation); }),
            cudaErrorStreamCaptureInvalidated);
}

}  // namespace
}  // namespace self_test
