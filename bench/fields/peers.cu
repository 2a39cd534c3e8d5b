// The sorts of stock Thrust. To them, `pprim::by` is a comparator like any other.
#include "fields/calls.cuh"
#include "harness/thrust_policy.cuh"

namespace bench {

void thrust_sort(const table_job& job, const policy_choice& choice) {
  with_thrust_policy(choice, [&](auto policy) { run_sort(job, policy); });
}

}  // namespace bench
