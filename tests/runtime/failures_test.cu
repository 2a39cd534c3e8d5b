// Each runtime call fails in turn.

#include "fixture.hpp"

#include <support/device_array.hpp>

#include <algorithm>
#include <functional>
#include <memory>
#include <numeric>
#include <optional>
#include <set>
#include <vector>

namespace runtime {
namespace {

class failures : public runtime_test {};

using scenario = std::function<void(pprim::pool&, cudaStream_t)>;

/// A failure of these costs nothing that the call promised, so it may go unreported.
bool may_pass_unreported(const std::string& call, cudaError_t error) {
  const std::set<std::string> harmless{"cudaThreadExchangeStreamCaptureMode", "cudaEventQuery",
                                       "cudaEventDestroy", "cudaStreamDestroy"};
  const bool retried = call == "cudaMallocFromPoolAsync" && error == cudaErrorMemoryAllocation;
  return retried || harmless.count(call) != 0;
}

/// Whether `work` threw. If so, the exception must be the one for `error`.
bool throws_for(cudaError_t error, const std::function<void()>& work) {
  try {
    work();
    return false;
  } catch (const std::bad_alloc& exception) {
    EXPECT_EQ(error, cudaErrorMemoryAllocation) << exception.what();
    EXPECT_TRUE(contains(exception.what(), "out of memory"));
  } catch (const thrust::system_error& exception) {
    EXPECT_TRUE(contains(exception.what(), "pprim: "));
    EXPECT_EQ(exception.code().value(), error);
    EXPECT_NE(error, cudaErrorMemoryAllocation);
  }
  return true;
}

/// Each turn has a new context and a new pool, so that the calls that set them up fail too.
void fail_each_call(const scenario& work, bool reports_all = true,
                    const std::vector<cudaError_t>& errors = {cudaErrorUnknown, cudaErrorMemoryAllocation}) {
  for (const cudaError_t error : errors) {
    for (std::size_t index = 0;; ++index) {
      check(cudaDeviceReset());
      const support::stream stream;
      const auto before = simulator::resources();
      std::unique_ptr<pprim::pool> memory;
      const auto run = [&] {
        if (!memory) memory = std::make_unique<pprim::pool>(0);
        work(*memory, stream.get());
      };
      simulator::fail_call(index, error);
      const bool threw = throws_for(error, run);
      const std::string failed = simulator::stop_failing();
      if (failed.empty()) {
        EXPECT_FALSE(threw);
        EXPECT_GT(index, 20U);
        break;
      }
      SCOPED_TRACE("call " + std::to_string(index) + ", " + failed + ", fails with " +
                   cudaGetErrorName(error));
      EXPECT_TRUE(threw || !reports_all || may_pass_unreported(failed, error));
      EXPECT_EQ(cudaGetLastError(), cudaSuccess);

      run();
      EXPECT_EQ(memory->stats().in_use, 0U);
      memory.reset();
      EXPECT_EQ(simulator::resources().queued_operations, 0U);
      if (failed != "cudaEventDestroy" && failed != "cudaStreamDestroy") {
        EXPECT_TRUE(nothing_leaked_since(before));
      }
      cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;  // restoring it may be what failed
      check(cudaThreadExchangeStreamCaptureMode(&mode));
    }
  }
}

TEST_F(failures, in_calls_that_wait) {
  fail_each_call([](pprim::pool& memory, cudaStream_t stream) {
    probe(pprim::par(memory).on(stream), small_need);
    probe(pprim::par(memory).on(stream), many_words_need);
  });
}

TEST_F(failures, in_calls_that_do_not_wait) {
  fail_each_call([](pprim::pool& memory, cudaStream_t stream) {
    probe(pprim::par_nosync(memory).on(stream), common_need);
  });
}

TEST_F(failures, in_the_functions_of_the_pool) {
  fail_each_call([](pprim::pool& memory, cudaStream_t stream) {
    memory.reserve(1000);
    probe(pprim::par(memory).on(stream), small_need);
    memory.set_limit(0);
    probe(pprim::par(memory).on(stream), block_need);
    memory.trim();
  });
}

TEST_F(failures, around_a_temporary) {
  const auto work = [](pprim::pool& memory, cudaStream_t stream) {
    const auto policy = pprim::par(memory).on(stream);
    const auto buffer = thrust::get_temporary_buffer<int>(policy, 1000);
    thrust::return_temporary_buffer(policy, buffer.first, buffer.second);
  };
  fail_each_call(work, false);  // returning one cannot throw
}

TEST_F(failures, around_arrays) {
  const auto work = [](pprim::pool& memory, cudaStream_t stream) {
    for (int round = 0; round < 2; ++round) const pprim::buffer<int> items(1000, stream, memory);
    pprim::detail::pool_state& state = pprim::detail::pool_access::state(memory);
    void* const data =
        pprim::detail::with_thrust_errors([&] { return pprim::detail::take_array(state, 9000); });
    pprim::detail::give_back_array(state, data, 9000);
  };
  fail_each_call(work, false);  // giving one back cannot throw
}

TEST_F(failures, in_a_sort_and_a_scan) {
  // Simulated kernels can use host memory, which spares the test runtime calls of its own. The sorted keys
  // are the same from any order, so it does not matter how far a failed turn got with them.
  simulator::use_card(simulator::sm_75);  // where small inputs span several blocks
  constexpr int size = 9000;
  std::vector<int> keys(size);
  std::vector<int> expected(size);
  std::iota(keys.rbegin(), keys.rend(), 0);
  std::partial_sum(keys.rbegin(), keys.rend(), expected.begin());
  std::vector<int> sums(size);
  const auto work = [&](pprim::pool& memory, cudaStream_t stream) {
    const auto policy = pprim::par(memory).on(stream);
    thrust::sort(policy, keys.data(), keys.data() + size);
    std::fill(sums.begin(), sums.end(), 0);
    thrust::inclusive_scan(policy, keys.data(), keys.data() + size, sums.data());
    EXPECT_EQ(sums, expected);
    std::reverse(keys.begin(), keys.end());
    EXPECT_GT(memory.stats().peak, 0U);
  };
  fail_each_call(work, true, {cudaErrorUnknown});
}

TEST_F(failures, a_scan_or_sort_that_gets_no_memory_changes_no_data) {
  std::vector<int> items(100'000);
  std::iota(items.rbegin(), items.rend(), 0);
  const support::device_array<int> data(items);
  pprim::pool memory(0);
  simulator::limit_memory(0);
  EXPECT_THROW(thrust::inclusive_scan(pprim::par(memory), data.begin(), data.end(), data.begin()),
               std::bad_alloc);
  EXPECT_THROW(thrust::sort(pprim::par(memory), data.begin(), data.end()), std::bad_alloc);
  EXPECT_TRUE(holds(data, items));
}

TEST_F(failures, the_destructor_of_a_pool_survives_a_runtime_that_has_shut_down) {
  std::optional<pprim::pool> memory(std::in_place, 0);
  probe(pprim::par(*memory), small_need);
  simulator::fail_calls_to("cudaGetDevice", cudaErrorCudartUnloading);
  memory.reset();
  EXPECT_EQ(simulator::stop_failing(), "cudaGetDevice");
}

TEST_F(failures, an_older_error_is_neither_reported_nor_cleared) {
  const support::stream stream;
  const support::stream blocked;
  ASSERT_EQ(cudaSetDevice(-1), cudaErrorInvalidDevice);
  {
    pprim::pool memory(0);
    memory.reserve(mebibyte);
    const simulator::stream_gate gate(blocked.get());
    for (const scratch_need& need : all_needs) {
      probe(pprim::par(memory).on(stream.get()), need);
      probe(pprim::par_nosync(memory).on(blocked.get()), need);
    }
    memory.trim();
  }
  EXPECT_EQ(finished_probes(), 8);
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidDevice);
}

}  // namespace
}  // namespace runtime
