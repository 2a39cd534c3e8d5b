// RMM's policies under <thrustx/everywhere.cuh>, and RMM's containers on a pool of pprim's.
#include "../everywhere/checks.hpp"

// Only this folder's script has RMM. The linter goes without.
#if __has_include(<rmm/exec_policy.hpp>)

#include <thrustx/pool.hpp>

#include <rmm/cuda_stream.hpp>
#include <rmm/device_uvector.hpp>
#include <rmm/exec_policy.hpp>

#include <thrust/reduce.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>

namespace {

void check_calls() {
  constexpr int size = 300'000;
  const rmm::cuda_stream stream;
  pprim::pool memory(0);
  rmm::device_uvector<int> items(size, stream, memory);
  const std::size_t array_bytes = memory.stats().in_use;
  require(array_bytes >= size * sizeof(int), "RMM's container does not use the pool");

  thrust::sequence(rmm::exec_policy(stream), items.begin(), items.end(), size - 1, -1);
  thrust::sort(rmm::exec_policy(stream), items.begin(), items.end());
  require(items.element(7, stream) == 7, "sort is wrong");
  require(thrust::reduce(rmm::exec_policy_nosync(stream, memory), items.begin(), items.begin() + 100) == 4950,
          "reduce is wrong");

  const auto sort = [&] {
    thrust::sort(rmm::exec_policy_nosync(stream, memory), items.begin(), items.end());
  };
  sort();
  require(memory.stats().peak > 2 * array_bytes, "the sort does not use the policy's resource");
  require(pprim::default_pool().stats().peak == 0, "a call with RMM's policy uses the default pool");
  require(queues_our_kernels(stream.value(), sort), "the sort does not run our kernels");
}

}  // namespace

int main() { return run(check_calls); }

#endif
