// Calls that hand the host a result, and algorithms that join in one call.

#include "fixture.hpp"

#include <support/device_array.hpp>
#include <support/random.hpp>

#include <algorithm>
#include <memory>
#include <set>
#include <thread>
#include <vector>

namespace runtime {
namespace {

class results : public runtime_test {
 protected:
  static constexpr unsigned size = 30'000;  // several blocks
  static constexpr unsigned total = size / 2 * (size - 1);

  static unsigned sum_under(pprim::nosync_policy policy, const support::device_array<unsigned>& items) {
    return thrust::reduce(policy, items.begin(), items.end());
  }
};

std::size_t calls_to(const std::string& name) {
  const std::vector<std::string> calls = simulator::calls();
  return static_cast<std::size_t>(std::count(calls.begin(), calls.end(), name));
}

struct is_even {
  bool operator()(unsigned item) const { return item % 2 == 0; }
};

TEST_F(results, take_one_launch_and_one_wait_when_warm) {
  const support::stream stream;
  const auto policy = pprim::par_nosync.on(stream.get());
  const support::device_array<unsigned> items(support::positions<unsigned>(size));
  const auto expect_lean = [](auto call) {
    call();
    simulator::clear_records();
    call();
    EXPECT_EQ(simulator::launches().size(), 1U);
    EXPECT_EQ(simulator::counts().host_waits, 1U);
    EXPECT_EQ(simulator::counts().memsets + simulator::counts().driver_allocations, 0U);
    EXPECT_EQ(calls_to("cudaMemcpyAsync") + calls_to("cudaHostAlloc"), 0U);
  };
  expect_lean([&] { EXPECT_EQ(sum_under(policy, items), total); });
  expect_lean([&] {
    EXPECT_EQ(thrust::partition(policy, items.begin(), items.end(), is_even{}), items.begin() + (size / 2));
  });
}

TEST_F(results, reach_more_threads_at_once_than_a_page_has_slots) {
  constexpr unsigned threads = 70;
  const support::device_array<unsigned> items(support::positions<unsigned>(threads));
  const pprim::detail::call_context call = pprim::detail::context_of(pprim::par);
  {
    std::vector<std::unique_ptr<pprim::detail::result_slot>> held;
    std::set<const int*> addresses;
    for (unsigned i = 0; i < threads; ++i) {
      held.push_back(std::make_unique<pprim::detail::result_slot>(call));
      addresses.insert(held.back()->as<int>());
    }
    EXPECT_EQ(addresses.size(), threads);
  }
  simulator::clear_records();
  std::vector<std::thread> callers;
  for (unsigned n = 1; n <= threads; n += 9) {
    callers.emplace_back([&items, n] {
      for (int turn = 0; turn < 5; ++turn) {
        EXPECT_EQ(thrust::reduce(pprim::par.on(cudaStreamPerThread), items.begin(), items.begin() + n),
                  n * (n - 1) / 2);
      }
    });
  }
  for (std::thread& caller : callers) caller.join();
  EXPECT_EQ(calls_to("cudaHostAlloc"), 0U);
}

TEST_F(results, have_new_slots_after_a_reset) {
  for (int turn = 0; turn < 2; ++turn) {
    check(cudaDeviceReset());
    simulator::clear_records();
    const support::device_array<unsigned> items(support::positions<unsigned>(size));
    EXPECT_EQ(sum_under(pprim::par_nosync, items), total);
    EXPECT_EQ(calls_to("cudaHostAlloc"), 1U);
  }
}

TEST_F(results, cannot_be_captured_and_leave_the_capture_unharmed) {
  const support::stream stream;
  const support::device_array<unsigned> items(support::positions<unsigned>(size));
  const support::graph empty(stream, [&] {
    const auto call = [&] { sum_under(pprim::par_nosync.on(stream.get()), items); };
    EXPECT_TRUE(contains(message_of<thrust::system_error>(call), "cannot be captured"));
  });
  EXPECT_EQ(simulator::launches().size(), 0U);
}

TEST_F(results, throw_for_each_call_that_fails_and_then_recover) {
  for (const char* name : {"cudaHostAlloc", "cudaLaunchKernelExC", "cudaStreamSynchronize"}) {
    check(cudaDeviceReset());
    const support::device_array<unsigned> items(support::positions<unsigned>(size));
    simulator::fail_calls_to(name, cudaErrorUnknown);
    EXPECT_THROW(sum_under(pprim::par_nosync, items), thrust::system_error) << name;
    EXPECT_EQ(simulator::stop_failing(), name);
    EXPECT_EQ(sum_under(pprim::par_nosync, items), total) << name;
  }
}

/// Passes each step on to its parts.
template <class First, class Second>
struct both {
  First first;
  Second second;

  void load(const pprim::detail::device_info& device) {
    first.load(device);
    second.load(device);
  }
  void lay_out(pprim::detail::scratch_plan& scratch) {
    first.lay_out(scratch);
    second.lay_out(scratch);
  }
  void enqueue(const pprim::detail::call_context& call) {
    first.enqueue(call);
    second.enqueue(call);
  }
};

struct counting_allocator {
  using value_type = char;

  char* allocate(std::size_t bytes) {
    ++allocations;
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes));
    return static_cast<char*>(memory);
  }
  void deallocate(char* memory, std::size_t /*bytes*/) { returned = memory; }

  int allocations = 0;
  char* returned = nullptr;
};

TEST_F(results, of_two_joined_algorithms_take_one_lease_and_one_wait) {
  namespace detail = pprim::detail;
  const support::device_array<unsigned> items(std::vector<unsigned>(size, 1));
  const unsigned* const in = items.begin();
  counting_allocator allocator;
  const auto policy = pprim::par_nosync(allocator);
  const detail::call_context call = detail::context_of(policy);
  const cuda::std::plus<> plus;
  simulator::clear_records();

  unsigned sum_of_sums = 0;
  detail::run_call_into(sum_of_sums, call, [&](unsigned* slot) {
    const detail::scan::one_segment<detail::layout::whole, false> all{{}, {size}, false};
    auto scan = detail::scan::of_segments(call.device, all, in, items.begin(), plus,
                                          detail::scan::exclusive_from(0U));
    auto sum = detail::reduce::totals(call.device, all.list,
                                      detail::reduce::sum_of<unsigned>(in, detail::reduce::unchanged(), plus),
                                      slot, detail::scan::inclusive_from<unsigned>(0U));
    return both<decltype(scan), decltype(sum)>{scan, sum};
  });
  EXPECT_EQ(sum_of_sums, total);
  EXPECT_EQ(simulator::launches().size(), 2U);
  EXPECT_EQ(allocator.allocations, 1);
  EXPECT_EQ(calls_to("cudaStreamSynchronize"), 1U);
  check(cudaFree(allocator.returned));
}

}  // namespace
}  // namespace runtime
