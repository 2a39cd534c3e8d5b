// Plans on streams, in threads and in graphs.
#include "scan_job.hpp"

#ifdef PPRIM_SIMULATOR
#include <simulator/simulator.hpp>
#endif

#include <array>
#include <future>

namespace cudpp_tests {
namespace {

PPRIM_CARD_SUITE(cudpp_streams);

TEST_P(cudpp_streams, a_plan_moves_while_its_work_is_in_flight) {
  const handle plan = scan_plan();
  const std::array<scan_job, 4> jobs{scan_job(1), scan_job(2), scan_job(3), scan_job(4)};
  for (const scan_job& job : jobs) {
    const support::stream stream;  // destroyed while it is busy
    must(cudppSetStream(plan, stream.get()));
    job.run(plan);
  }
  support::check(cudaDeviceSynchronize());
  for (const scan_job& job : jobs) EXPECT_TRUE(job.is_done());
}

TEST_P(cudpp_streams, threads_with_plans_of_their_own_and_a_shared_one) {
  const handle shared = scan_plan();
  must(cudppSetStream(shared, cudaStreamPerThread));
  const auto work = [&](std::uint64_t seed) {
    const std::array<scan_job, 2> jobs{scan_job(seed), scan_job(seed + 100)};
    const support::stream stream;
    const handle own = scan_plan();
    must(cudppSetStream(own, stream.get()));
    jobs[0].run(own);
    jobs[1].run(shared);
    stream.wait();
    support::check(cudaStreamSynchronize(cudaStreamPerThread));
    return jobs[0].is_done() && jobs[1].is_done();
  };
  std::array<std::future<bool>, 4> threads;
  for (std::size_t i = 0; i < threads.size(); ++i) threads[i] = std::async(std::launch::async, work, i);
  for (std::future<bool>& thread : threads) EXPECT_TRUE(thread.get());
}

/// Every algorithm, each on the result of the one before.
class pipeline {
 public:
  void set_stream(cudaStream_t stream) const {
    for (const handle* plan :
         {&random_, &sort_, &merge_, &scan_, &segmented_, &compact_, &reduce_, &matrix_}) {
      must(cudppSetStream(*plan, stream));
    }
  }

  void run() const {
    must(cudppRand(random_, keys_.begin(), size));
    must(cudppScan(scan_, values_.begin(), keys_.begin(), size));
    must(cudppRadixSort(sort_, keys_.begin(), values_.begin(), size));
    must(cudppSort(sort_, keys_.begin(), values_.begin(), 8, size));
    must(cudppSegmentedScan(segmented_, values_.begin(), values_.begin(), flags_.begin(), size));
    must(cudppCompact(compact_, keys_.begin(), count_.begin(), values_.begin(), flags_.begin(), size));
    must(cudppMergeSort(merge_, keys_.begin(), values_.begin(), size / 10));
    must(cudppReduce(reduce_, keys_.begin(), values_.begin(), size));
    must(cudppSparseMatrixVectorMultiply(matrix_, values_.begin(), keys_.begin()));
  }

  /// Also spoils it.
  std::vector<unsigned> take_result() {
    std::vector<unsigned> result = values_.read();
    values_.write(support::dirty_items<unsigned>(size));
    support::check(cudaDeviceSynchronize());
    return result;
  }

 private:
  static inline const std::size_t size = support::sized(9'000, 100'000);

  device_array<unsigned> keys_{size};
  device_array<unsigned> values_{size};
  device_array<unsigned> flags_{flags_for(size, 4, 1)};
  device_array<std::size_t> count_{1};
  handle random_{config_of(CUDPP_RAND_MD5), size};
  handle sort_{config_of(CUDPP_SORT_RADIX, CUDPP_UINT, CUDPP_OPTION_BACKWARD), size};
  handle merge_{config_of(CUDPP_SORT_MERGE), size};
  handle scan_{config_of(CUDPP_SCAN), size};
  handle segmented_{config_of(CUDPP_SEGMENTED_SCAN), size};
  handle compact_{config_of(CUDPP_COMPACT), size};
  handle reduce_{config_of(CUDPP_REDUCE), size};
  handle matrix_{
      CUDPP_UINT, support::random_bits<unsigned>(size, 2), {0, 100}, support::positions<unsigned>(size)};
};

TEST_P(cudpp_streams, every_call_can_be_captured) {
  pipeline calls;
  support::check(cudaDeviceSynchronize());
  calls.set_stream(test_stream().get());
  const support::graph graph(test_stream(), [&] { calls.run(); });
  graph.replay(test_stream());
  test_stream().wait();
  const std::vector<unsigned> first_replay = calls.take_result();

  calls.set_stream(nullptr);
  calls.run();
  const std::vector<unsigned> expected = calls.take_result();
  EXPECT_TRUE(support::same_bits(first_replay, expected));

  graph.replay(test_stream());
  test_stream().wait();
  EXPECT_TRUE(support::same_bits(calls.take_result(), expected));
}

TEST_P(cudpp_streams, a_plan_moves_into_a_capture_and_within_it) {
  const handle plan = scan_plan();
  const std::array<scan_job, 3> jobs{scan_job(1), scan_job(2), scan_job(3)};
  const support::stream before;
  const support::stream branch;
  cudaEvent_t event = nullptr;
  support::check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));

  must(cudppSetStream(plan, before.get()));
  jobs[0].run(plan);
  const support::graph graph(test_stream(), [&] {
    support::check(cudaEventRecord(event, test_stream().get()));
    support::check(cudaStreamWaitEvent(branch.get(), event, 0));
    must(cudppSetStream(plan, branch.get()));
    jobs[1].run(plan);
    // Only the plan's own wait joins the branch, and without it the capture cannot end.
    must(cudppSetStream(plan, test_stream().get()));
    jobs[2].run(plan);
  });
  graph.replay(test_stream());
  test_stream().wait();
  support::check(cudaEventDestroy(event));
  for (const scan_job& job : jobs) EXPECT_TRUE(job.is_done());
}

#ifdef PPRIM_SIMULATOR

TEST_P(cudpp_streams, calls_neither_allocate_nor_wait) {
  const pipeline calls;
  const simulator::stream_gate gate(test_stream().get());
  simulator::clear_records();
  calls.set_stream(test_stream().get());
  calls.run();
  const simulator::call_counts counts = simulator::counts();
  EXPECT_EQ(counts.driver_allocations + counts.pool_allocations + counts.host_waits, 0U);
}

TEST_P(cudpp_streams, a_held_stream_holds_up_only_the_plan_that_left_it) {
  const std::array<scan_job, 3> jobs{scan_job(1), scan_job(2), scan_job(3)};
  const handle moved = scan_plan();
  const handle other = scan_plan();
  const support::stream second;
  simulator::set_pace(simulator::pace::prompt);
  simulator::stream_gate gate(test_stream().get());
  must(cudppSetStream(moved, test_stream().get()));
  jobs[0].run(moved);

  must(cudppSetStream(other, second.get()));
  jobs[1].run(other);
  second.wait();
  EXPECT_TRUE(jobs[1].is_done());

  must(cudppSetStream(moved, second.get()));
  jobs[2].run(moved);
  EXPECT_EQ(cudaStreamQuery(second.get()), cudaErrorNotReady);
  gate.open();
  second.wait();
  EXPECT_TRUE(jobs[0].is_done());
  EXPECT_TRUE(jobs[2].is_done());
}

TEST_P(cudpp_streams, the_stream_of_one_thread_waits_for_that_of_another) {
  const std::array<scan_job, 2> jobs{scan_job(1), scan_job(2)};
  const handle plan = scan_plan();
  must(cudppSetStream(plan, cudaStreamPerThread));
  simulator::set_pace(simulator::pace::prompt);
  simulator::stream_gate gate(cudaStreamPerThread);
  jobs[0].run(plan);
  std::async(std::launch::async, [&] {
    jobs[1].run(plan);
    EXPECT_EQ(cudaStreamQuery(cudaStreamPerThread), cudaErrorNotReady);
    gate.open();
    support::check(cudaStreamSynchronize(cudaStreamPerThread));
  }).get();
  for (const scan_job& job : jobs) EXPECT_TRUE(job.is_done());
}

#endif

}  // namespace
}  // namespace cudpp_tests
