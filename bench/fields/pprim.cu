#include "fields/calls.cuh"
#include "harness/pprim_policy.cuh"

namespace bench {

void pprim_sort(const table_job& job, const policy_choice& choice) {
  with_pprim_policy(choice, [&](auto policy) {
    run_sort(job, policy, [&] {
      const auto layout = pprim::rows(job.n / job.segment_length, job.segment_length, job.segment_length);
      pprim::segmented_sort_by_key(policy, layout, static_cast<u32*>(job.columns[1]),
                                   static_cast<u32*>(job.columns[2]), less_when_halved{});
    });
  });
}

}  // namespace bench
