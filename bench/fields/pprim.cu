#include "fields/calls.cuh"
#include "harness/pprim_policy.cuh"

namespace bench {

void pprim_sort(const table_job& job, const policy_choice& choice) {
  with_pprim_policy(choice, [&](auto policy) { run_sort(job, policy); });
}

}  // namespace bench
