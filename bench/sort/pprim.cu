#include "harness/pprim_policy.cuh"
#include "sort/calls.cuh"

namespace bench {

void pprim_sort(const sort_job& job, const policy_choice& choice) {
  with_pprim_policy(choice, [&](auto policy) { run_sort(job, policy); });
}

}  // namespace bench
