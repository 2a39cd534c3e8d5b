// Which calls <thrustx/everywhere.cuh> takes over, and what they keep. Calls without a policy need nvcc, and
// are in tests/everywhere/.
#include <thrustx/everywhere.cuh>

#include "fixture.hpp"

#include <support/device_array.hpp>

#include <thrust/host_vector.h>

#include <vector>

namespace {

int own_calls = 0;

// Policies of other libraries. Each overloads the inclusive scan, and leaves the exclusive one to Thrust.

struct exact : thrust::cuda::execution_policy<exact> {};
template <class In, class Out>
Out inclusive_scan(exact& /*policy*/, In /*first*/, In /*last*/, Out out) {
  ++own_calls;
  return out;
}

struct constant : thrust::cuda::execution_policy<constant> {};
template <class In, class Out>
Out inclusive_scan(const constant& /*policy*/, In /*first*/, In /*last*/, Out out) {
  ++own_calls;
  return out;
}

template <class Derived>
struct family : thrust::cuda::execution_policy<Derived> {};
struct member : family<member> {};
template <class Derived, class In, class Out>
Out inclusive_scan(family<Derived>& /*policy*/, In /*first*/, In /*last*/, Out out) {
  ++own_calls;
  return out;
}

struct by_thrusts_base : thrust::cuda::execution_policy<by_thrusts_base> {};
template <class In, class Out>
Out inclusive_scan(thrust::cuda::execution_policy<by_thrusts_base>& /*policy*/, In /*first*/, In /*last*/,
                   Out out) {
  ++own_calls;
  return out;
}

struct sealed final : thrust::cuda::execution_policy<sealed> {};

}  // namespace

namespace runtime {
namespace {

class everywhere : public runtime_test {};

constexpr int items = 100'000;

/// Whether pprim's kernels did it. It must be right either way.
template <class Policy>
bool scans_with_our_kernels(const Policy& policy) {
  const support::device_array<int> data(std::vector<int>(items, 1));
  simulator::clear_records();
  EXPECT_EQ(thrust::exclusive_scan(policy, data.begin(), data.end(), data.begin()), data.end());
  check(cudaDeviceSynchronize());
  EXPECT_EQ(data.read().back(), items - 1);
  return simulator::launched("pprim");
}

struct counting_allocator {
  using value_type = char;
  std::ptrdiff_t taken = 0;
  std::ptrdiff_t live = 0;

  char* allocate(std::size_t bytes) {
    ++taken;
    live += static_cast<std::ptrdiff_t>(bytes);
    void* data = nullptr;
    check(cudaMalloc(&data, bytes));
    return static_cast<char*>(data);
  }
  void deallocate(char* data, std::size_t bytes) {
    live -= static_cast<std::ptrdiff_t>(bytes);
    check(cudaFree(data));
  }
};

TEST_F(everywhere, thrusts_policies_get_our_kernels_and_the_default_pool) {
  EXPECT_TRUE(scans_with_our_kernels(thrust::cuda::par));
  EXPECT_TRUE(scans_with_our_kernels(thrust::cuda::tag{}));
  EXPECT_EQ(simulator::counts().driver_allocations, 0U);
  EXPECT_TRUE(scans_with_our_kernels(pprim::par));
}

TEST_F(everywhere, a_call_keeps_its_stream_and_its_choice_to_wait) {
  const support::stream stream;
  const support::device_array<unsigned> data(std::vector<unsigned>(items, 1));
  thrust::exclusive_scan(thrust::cuda::par.on(stream.get()), data.begin(), data.end(), data.begin());
  EXPECT_EQ(data.read()[3], 3U);
  simulator::stream_gate gate(stream.get());
  thrust::exclusive_scan(thrust::cuda::par_nosync.on(stream.get()), data.begin(), data.end(), data.begin());
  EXPECT_EQ(data.read()[4], 4U);
  gate.open();
  stream.wait();
  EXPECT_EQ(data.read()[4], 6U);
}

TEST_F(everywhere, a_call_keeps_its_allocator) {
  counting_allocator allocator;
  struct as_in_rmm : decltype(thrust::cuda::par(allocator)) {
    explicit as_in_rmm(counting_allocator& source) : execute_with_allocator(source) {}
  };
  pprim::default_pool().trim();
  EXPECT_TRUE(scans_with_our_kernels(as_in_rmm(allocator)));
  EXPECT_EQ(allocator.taken, 1);
  EXPECT_EQ(allocator.live, 0);
  EXPECT_EQ(pprim::default_pool().stats().held, 0U);
}

TEST_F(everywhere, a_librarys_own_overloads_win_and_its_other_calls_pass) {
  const auto expect_both = [](const auto& policy) {
    int* const none = nullptr;
    const int before = own_calls;
    thrust::inclusive_scan(policy, none, none, none);
    EXPECT_EQ(own_calls, before + 1);
    EXPECT_TRUE(scans_with_our_kernels(policy));
  };
  expect_both(exact{});
  expect_both(constant{});
  expect_both(member{});
  expect_both(by_thrusts_base{});
}

TEST_F(everywhere, the_host_and_final_policies_stay_with_thrust) {
  EXPECT_FALSE(scans_with_our_kernels(sealed{}));
  simulator::clear_records();
  thrust::host_vector<int> data(10, 1);
  thrust::exclusive_scan(data.begin(), data.end(), data.begin());
  thrust::exclusive_scan(thrust::host, data.begin(), data.end(), data.begin());
  EXPECT_EQ(data.back(), 36);
  EXPECT_TRUE(simulator::calls().empty());
}

}  // namespace
}  // namespace runtime
