// Streams, threads and graphs that share one pool.

#include "fixture.hpp"

#include <deque>
#include <optional>
#include <set>
#include <thread>
#include <vector>

namespace runtime {
namespace {

constexpr std::size_t table_size = pprim::detail::stream_table::usual_size;

class streams : public runtime_test {
 protected:
  pprim::pool& memory() {
    if (!memory_) memory_.emplace(0);
    return *memory_;
  }
  auto queued_on(cudaStream_t stream) { return pprim::par_nosync(memory()).on(stream); }
  auto waiting_on(cudaStream_t stream) { return pprim::par(memory()).on(stream); }

 private:
  std::optional<pprim::pool> memory_;
};

TEST_F(streams, warm_streams_neither_wait_for_each_other_nor_share_memory) {
  const support::stream blocked;
  const support::stream running;
  for (const auto* stream : {&blocked, &running}) probe(waiting_on(stream->get()), small_need);
  simulator::clear_records();
  const simulator::stream_gate gate(blocked.get());
  const lent held_back = probe(queued_on(blocked.get()), small_need);
  const lent done = probe(waiting_on(running.get()), small_need);
  EXPECT_NE(held_back.counters, done.counters);
  EXPECT_NE(held_back.bytes, done.bytes);
  EXPECT_EQ(finished_probes(), 3);
  EXPECT_EQ(simulator::counts().pool_allocations, 0U);
}

TEST_F(streams, large_calls_share_memory_without_waiting_for_each_other) {
  const support::stream blocked;
  const support::stream running;
  for (const auto* stream : {&blocked, &running}) probe(waiting_on(stream->get()), common_need);
  EXPECT_LT(memory().stats().held, 2 * common_need.bytes);
  const simulator::stream_gate gate(blocked.get());
  probe(queued_on(blocked.get()), common_need);
  probe(waiting_on(running.get()), common_need);
  EXPECT_EQ(finished_probes(), 3);
}

TEST_F(streams, a_reused_handle_does_not_inherit_a_busy_block) {
  std::optional<support::stream> stream(std::in_place);
  cudaStream_t handle = stream->get();
  const simulator::stream_gate gate(handle);
  const lent first = probe(queued_on(handle), block_need);
  stream.emplace();
  ASSERT_EQ(stream->get(), handle);
  EXPECT_NE(probe(waiting_on(handle), block_need).counters, first.counters);
}

TEST_F(streams, a_new_stream_takes_over_the_block_of_an_idle_one_only) {
  const support::stream blocked;
  const simulator::stream_gate gate(blocked.get());
  const lent busy = probe(queued_on(blocked.get()), small_need);
  std::set<const void*> blocks;
  for (std::size_t i = 0; i < 3 * table_size; ++i) {
    const support::stream stream;
    const lent next = probe(queued_on(stream.get()), small_need);
    stream.wait();
    EXPECT_NE(next.bytes, busy.bytes);
    blocks.insert(next.counters);
  }
  EXPECT_EQ(blocks.count(busy.counters), 0U);
  EXPECT_EQ(blocks.size(), table_size - 1);
}

TEST_F(streams, more_busy_streams_than_blocks_all_get_scratch) {
  constexpr std::size_t count = table_size + 10;
  const std::deque<support::stream> busy(count);
  std::set<const void*> counters;
  for (const support::stream& stream : busy)
    counters.insert(probe(queued_on(stream.get()), block_need).counters);
  EXPECT_EQ(finished_probes(), 0);
  EXPECT_EQ(counters.size(), count);
  EXPECT_LE(memory().stats().held, table_size * pprim::detail::block_bytes + 4 * mebibyte);
  check(cudaDeviceSynchronize());
  EXPECT_EQ(finished_probes(), static_cast<int>(count));
}

TEST_F(streams, ten_thousand_short_lived_streams_leave_little_behind) {
  simulator::set_pace(simulator::pace::seeded);
  const std::size_t events = simulator::resources().events;
  constexpr int count = 10'000;
  for (int i = 0; i < count; ++i) {
    const support::stream stream;
    probe(queued_on(stream.get()), {1, 1, i % 500 == 0 ? 7 * mebibyte : 1000});
  }
  check(cudaDeviceSynchronize());
  EXPECT_EQ(finished_probes(), count);
  EXPECT_LE(memory().stats().held, 128 * mebibyte);
  EXPECT_LE(simulator::resources().events - events, 4 * table_size);
}

TEST_F(streams, the_block_is_cleared_when_the_epoch_wraps) {
  const support::stream stream;
  // Only this call writes the far words, so they still hold epoch 1 when it comes round again.
  const scratch_need far{3, 5000, 0};
  EXPECT_EQ(probe(queued_on(stream.get()), far).epoch, 1U);
  auto& record = pprim::detail::pool_access::state(memory()).enter(
      pprim::detail::identified_stream(stream.get()), pprim::detail::current_context());
  record.epoch = pprim::detail::last_epoch - 1;
  --record.users;
  EXPECT_EQ(probe(queued_on(stream.get()), block_need).epoch, pprim::detail::last_epoch);
  EXPECT_EQ(probe(queued_on(stream.get()), far).epoch, 1U);
  stream.wait();
  EXPECT_EQ(finished_probes(), 3);
}

TEST_F(streams, threads_share_streams_while_another_trims) {
  simulator::set_pace(simulator::pace::seeded);
  const support::stream shared;
  pprim::pool& pool = memory();
  constexpr int rounds = 150;
  const auto work = [&](cudaStream_t stream, int thread) {
    for (int round = 0; round < rounds; ++round) {
      const scratch_need need{3, 20, static_cast<std::size_t>(100 * (round + thread))};
      if (round % 8 == thread) {
        probe(pprim::par(pool).on(stream), need);
      } else {
        probe(pprim::par_nosync(pool).on(stream), need);
      }
      if (thread == 0 && round % 16 == 0) pool.trim();
    }
  };
  std::vector<std::thread> threads;
  for (cudaStream_t stream : {shared.get(), shared.get(), shared.get(), cudaStreamLegacy, cudaStream_t{},
                              cudaStreamPerThread, cudaStreamPerThread}) {
    threads.emplace_back(work, stream, static_cast<int>(threads.size()));
  }
  for (std::thread& thread : threads) thread.join();
  check(cudaDeviceSynchronize());
  EXPECT_EQ(finished_probes(), rounds * static_cast<int>(threads.size()));
  EXPECT_EQ(pool.stats().in_use, 0U);
}

TEST_F(streams, the_stream_of_each_thread_has_its_own_block) {
  const auto block_of_a_new_thread = [&] {
    const void* block = nullptr;
    std::thread([&] { block = probe(queued_on(cudaStreamPerThread), block_need).counters; }).join();
    return block;
  };
  EXPECT_NE(block_of_a_new_thread(), block_of_a_new_thread());
  check(cudaDeviceSynchronize());
}

TEST_F(streams, a_thread_ends_only_after_the_calls_on_its_own_stream) {
  int probes = 0;
  for (const scratch_need& need : all_needs) {
    std::thread([&] { probe(queued_on(cudaStreamPerThread), need); }).join();
    EXPECT_EQ(finished_probes(), ++probes);
  }
}

TEST_F(streams, a_first_call_can_be_captured_and_replays_beside_plain_calls) {
  simulator::set_pace(simulator::pace::seeded);
  const support::stream captured;
  const support::stream replaying;
  const support::graph graph(captured, [&] {
    for (const scratch_need& need : all_needs) probe(queued_on(captured.get()), need);
  });
  EXPECT_EQ(finished_probes(), 0);
  EXPECT_EQ(simulator::counts().graph_allocations, 4U);
  EXPECT_EQ(memory().stats().held, 0U);
  for (int replay = 0; replay < 3; ++replay) {
    graph.replay(replaying);
    probe(queued_on(captured.get()), block_need);
  }
  check(cudaDeviceSynchronize());
  EXPECT_EQ(finished_probes(), 15);
}

TEST_F(streams, a_graph_does_not_hold_the_block_of_a_warm_stream) {
  const support::stream stream;
  const lent plain = probe(waiting_on(stream.get()), small_need);
  lent captured{};
  const support::graph graph(stream, [&] { captured = probe(queued_on(stream.get()), small_need); });
  EXPECT_NE(captured.counters, plain.counters);
  EXPECT_NE(captured.bytes, plain.bytes);
  memory().trim();
  graph.replay(stream);
  stream.wait();
  EXPECT_EQ(finished_probes(), 2);
}

TEST_F(streams, nothing_breaks_the_capture_of_another_thread) {
  const support::stream captured;
  const auto disturb = [] {
    const support::stream stream;
    pprim::pool pool(0);
    pool.reserve(mebibyte);
    for (const scratch_need& need : all_needs) {
      probe(pprim::par(pool).on(stream.get()), need);
      probe(pprim::par_nosync(pool).on(stream.get()), need);
    }
    const auto policy = pprim::par(pool).on(stream.get());
    thrust::return_temporary_buffer(policy, thrust::get_temporary_buffer<int>(policy, 3'000'000).first,
                                    3'000'000);
    // Enough streams that one asks whether another's work has ended, then a call that must free their memory.
    for (std::size_t i = 0; i < table_size + 1; ++i)
      probe(pprim::par_nosync(pool).on(support::stream().get()), block_need);
    pool.set_limit(0);
    probe(policy, block_need);
    pool.trim();
    EXPECT_EQ(pool.stats().in_use, 0U);
    cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
    check(cudaThreadExchangeStreamCaptureMode(&mode));
    EXPECT_EQ(mode, cudaStreamCaptureModeGlobal) << "the thread's mode was not restored";
  };
  const support::graph graph(captured, [&] {
    probe(queued_on(captured.get()), block_need);
    std::thread(disturb).join();
  });
  graph.replay(captured);
  check(cudaDeviceSynchronize());
  EXPECT_EQ(finished_probes(), 11 + static_cast<int>(table_size));
}

TEST_F(streams, a_call_that_waits_cannot_be_captured) {
  const support::stream stream;
  check(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal));
  EXPECT_THROW(probe(waiting_on(stream.get()), block_need), thrust::system_error);
  EXPECT_EQ(cudaPeekAtLastError(), cudaSuccess);
  cudaGraph_t graph = nullptr;
  EXPECT_EQ(cudaStreamEndCapture(stream.get(), &graph), cudaErrorStreamCaptureInvalidated);
  static_cast<void>(cudaGetLastError());
  probe(waiting_on(stream.get()), block_need);
  EXPECT_EQ(finished_probes(), 1);
}

}  // namespace
}  // namespace runtime
