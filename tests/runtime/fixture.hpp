// What the tests of the host side share: a fixture, and a stand-in for an algorithm that checks its lease.
#pragma once

#include <thrustx/detail/dispatch/context.cuh>
#include <thrustx/detail/memory/scratch_lease.hpp>
#include <thrustx/pprim.cuh>

#include <gtest/gtest.h>
#include <simulator/simulator.hpp>
#include <support/cuda_handles.hpp>

#include <cstddef>
#include <string>

namespace runtime {

using pprim::detail::scratch_need;
using support::check;

inline constexpr std::size_t mebibyte = std::size_t{1} << 20;

// One need for each way in which a pool serves it: from the stream's block alone, with the stream's own
// scratch, with the memory that all streams have in common, and with more tagged words than a block has.
inline constexpr scratch_need block_need{3, 100, 0};
inline constexpr scratch_need small_need{3, 0, 50'000};
inline constexpr scratch_need common_need{3, 100, 9 * mebibyte};
inline constexpr scratch_need many_words_need{3, pprim::detail::block_tagged_words + 1, 1000};
inline constexpr scratch_need all_needs[] = {block_need, small_need, common_need, many_words_need};

/// Two fresh devices, on which work runs only when something waits for it. The test fails if it leaves an
/// error pending, or if a probe found a lease that broke a promise.
class runtime_test : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;
};

/// What a probe was lent.
struct lent {
  const void* counters;
  const std::byte* bytes;
  unsigned epoch;
};

/// Takes a lease and launches two kernels. The first checks the lease's promises and dirties all its parts.
/// The second checks that nobody else wrote to them, and zeroes the counters.
lent probe(const pprim::detail::call_context& call, const scratch_need& need);

template <class Derived>
lent probe(const thrust::cuda_cub::execution_policy<Derived>& policy, const scratch_need& need) {
  return probe(pprim::detail::context_of(policy), need);
}

/// The probes whose second kernel has run in this test.
int finished_probes();

/// The `what()` of the `Exception` that `work` must throw.
template <class Exception, class Work>
std::string message_of(Work work) {
  try {
    work();
  } catch (const Exception& exception) {
    return exception.what();
  }
  ADD_FAILURE() << "nothing was thrown";
  return "";
}

/// Makes the device full but for so many bytes.
void leave_free(std::size_t bytes);

testing::AssertionResult contains(const std::string& text, const std::string& part);

/// Whether as much memory, and as many pools, streams and events, exist as `before`.
testing::AssertionResult nothing_leaked_since(const simulator::resource_counts& before);

}  // namespace runtime
