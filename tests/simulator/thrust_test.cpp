// The stand-ins for Thrust's CUDA algorithms honour the policy's stream, wait and memory.

#include <thrust/device_vector.h>
#include <thrust/system/cuda/execution_policy.h>

#include <vector>

#include "self_test.hpp"

namespace self_test {
namespace {

using simulated_thrust = fixture;

struct stream_allocator {
  using value_type = char;
  cudaStream_t stream;

  char* allocate(std::size_t bytes) const {
    char* memory = nullptr;
    EXPECT_OK(cudaMallocAsync(&memory, bytes, stream));
    return memory;
  }
  void deallocate(char* memory, std::size_t /*bytes*/) const { EXPECT_OK(cudaFreeAsync(memory, stream)); }
};

TEST_F(simulated_thrust, works_in_stream_order_and_waits_only_when_it_must) {
  simulator::set_pace(simulator::pace::late);
  cudaStream_t stream = new_stream();
  const std::vector<int> input{3, 1, 3, 2};
  thrust::device_vector<int> items(input.begin(), input.end());
  const auto read = [&] { return std::vector<int>(items.begin(), items.end()); };
  const auto nosync = thrust::cuda::par_nosync(stream_allocator{stream}).on(stream);

  thrust::sort(nosync, items.begin(), items.end());
  EXPECT_EQ(read(), input);
  items.erase(thrust::unique(nosync, items.begin(), items.end()), items.end());
  EXPECT_EQ(read(), (std::vector<int>{1, 2, 3}));
  EXPECT_EQ(simulator::counts().pool_allocations, 2U);

  thrust::inclusive_scan(thrust::cuda::par.on(stream), items.begin(), items.end(), items.begin());
  EXPECT_EQ(read(), (std::vector<int>{1, 3, 6}));
  EXPECT_TRUE(simulator::launched("cuda_cub::inclusive_scan"));
}

}  // namespace
}  // namespace self_test
