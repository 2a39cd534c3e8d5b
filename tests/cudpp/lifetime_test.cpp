// What a plan outlasts: a change of device, a failure of CUDA, a reset, and the end of the process.
#include "scan_job.hpp"

#ifdef PPRIM_SIMULATOR
#include <thrustx/detail/memory/thread_end.hpp>

#include <simulator/simulator.hpp>
#endif

#include <cstdio>
#include <cstdlib>

namespace cudpp_tests {
namespace {

PPRIM_CARD_SUITE(cudpp_lifetime);

TEST_P(cudpp_lifetime, a_plan_is_destroyed_while_its_work_is_in_flight) {
  const scan_job job(1);
  {
    const handle plan = scan_plan();
    must(cudppSetStream(plan, test_stream().get()));
    job.run(plan);
  }
  test_stream().wait();
  EXPECT_TRUE(job.is_done());
}

// The handler is registered before CUDA starts, so it runs after CUDA has unloaded.
CUDPPHandle plan_until_exit = CUDPP_INVALID_HANDLE;
[[maybe_unused]] const int exit_handler = std::atexit([] {
  if (plan_until_exit != CUDPP_INVALID_HANDLE && cudppDestroyPlan(plan_until_exit) != CUDPP_SUCCESS) {
    std::fputs("cudppDestroyPlan failed during exit\n", stderr);
    std::_Exit(EXIT_FAILURE);
  }
});

TEST_P(cudpp_lifetime, a_plan_is_destroyed_during_exit) {
  if (plan_until_exit != CUDPP_INVALID_HANDLE) must(cudppDestroyPlan(plan_until_exit));
  must(cudppPlan(handle(), &plan_until_exit, config_of(CUDPP_SCAN), job_items, 1, 0));
  const scan_job job(1);
  job.run(plan_until_exit);
  EXPECT_TRUE(job.is_done());
}

#ifdef PPRIM_SIMULATOR

TEST_P(cudpp_lifetime, a_plan_stays_on_its_device) {
  const scan_job job(1);
  const handle plan = scan_plan();
  support::check(cudaSetDevice(1));
  job.run(plan);
  int device = 0;
  support::check(cudaGetDevice(&device));
  EXPECT_EQ(device, 1);
  support::check(cudaSetDevice(0));
  EXPECT_TRUE(job.is_done());  // waits for this device only
}

TEST_P(cudpp_lifetime, a_call_starts_no_context_on_the_current_device) {
  const scan_job job(1);
  const handle plan = scan_plan();
  support::check(cudaSetDevice(1));
  support::check(cudaDeviceReset());
  job.run(plan);
  EXPECT_FALSE(pprim::detail::has_primary_context(1));
  support::check(cudaSetDevice(0));
  EXPECT_TRUE(job.is_done());
}

TEST_P(cudpp_lifetime, destroying_waits_for_the_work_even_if_cuda_free_does_not) {
  simulator::card card = simulator::current_card();
  card.free_waits = false;
  simulator::use_card(card, 1);
  support::check(cudaSetDevice(1));
  simulator::set_pace(simulator::pace::late);
  const scan_job job(1);
  const device_array<unsigned> x(std::vector<unsigned>{5});
  const device_array<unsigned> y(std::vector<unsigned>{1});
  job.run(scan_plan());
  EXPECT_EQ(simulator::resources().queued_operations, 0U);

  const unsigned value = 3;
  const unsigned first = 0;
  CUDPPHandle matrix = 0;
  must(cudppSparseMatrix(&matrix, config_of(CUDPP_SPMVMULT), 1, 1, &value, &first, &first));
  must(cudppSparseMatrixVectorMultiply(matrix, y.begin(), x.begin()));
  must(cudppDestroySparseMatrix(matrix));
  EXPECT_EQ(simulator::resources().queued_operations, 0U);
  EXPECT_EQ(y.read(), std::vector<unsigned>{16});
  support::check(cudaSetDevice(0));
}

TEST_P(cudpp_lifetime, a_reset_leaves_a_plan_that_can_only_be_destroyed) {
  support::check(cudaSetDevice(1));
  {
    const handle plan = scan_plan();
    support::check(cudaDeviceReset());
    EXPECT_EQ(cudppScan(plan, nullptr, nullptr, 0), CUDPP_ERROR_INVALID_HANDLE);
  }
  support::check(cudaSetDevice(0));
}

TEST_P(cudpp_lifetime, destroying_succeeds_once_cuda_has_unloaded) {
  support::check(cudaSetDevice(1));
  {
    const handle plan = scan_plan();
    simulator::break_context(cudaErrorCudartUnloading);
    EXPECT_EQ(cudppSetStream(plan, nullptr), CUDPP_ERROR_UNKNOWN);
  }
  support::check(cudaDeviceReset());
  support::check(cudaSetDevice(0));
}

TEST_P(cudpp_lifetime, a_matrix_that_cannot_be_made_leaks_nothing) {
  const std::vector<unsigned> numbers = support::positions<unsigned>(job_items);
  const auto make = [&](CUDPPHandle* matrix) {
    return cudppSparseMatrix(matrix, config_of(CUDPP_SPMVMULT), job_items, 2, numbers.data(), numbers.data(),
                             numbers.data());
  };
  const simulator::resource_counts before = simulator::resources();
  CUDPPHandle matrix = 0;
  for (const char* name :
       {"cudaMalloc", "cudaEventCreateWithFlags", "cudaStreamCreateWithFlags", "cudaMemcpyAsync"}) {
    simulator::fail_calls_to(name, cudaErrorMemoryAllocation);
    EXPECT_EQ(make(&matrix), CUDPP_ERROR_INSUFFICIENT_RESOURCES) << name;
    EXPECT_EQ(matrix, CUDPP_INVALID_HANDLE);
  }
  must(make(&matrix));
  must(cudppDestroySparseMatrix(matrix));
  const simulator::resource_counts after = simulator::resources();
  EXPECT_EQ(after.allocations, before.allocations);
  EXPECT_EQ(after.events, before.events);
  EXPECT_EQ(after.streams, before.streams);
}

TEST_P(cudpp_lifetime, a_plan_outlives_a_failed_launch) {
  const scan_job job(1);
  const handle plan = scan_plan();
  const device_array<unsigned> array(job_items);
  simulator::fail_calls_to("cudaLaunchKernelExC", cudaErrorLaunchOutOfResources);
  EXPECT_EQ(cudppScan(plan, array.begin(), array.begin(), job_items), CUDPP_ERROR_UNKNOWN);
  job.run(plan);
  EXPECT_TRUE(job.is_done());
}

#endif

}  // namespace
}  // namespace cudpp_tests
