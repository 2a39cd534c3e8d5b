#include "harness/pprim_policy.cuh"
#include "select/calls.cuh"

namespace bench {

u64 pprim_select(const select_job& job, const policy_choice& choice) {
  const auto policy = pprim::par.on(choice.stream);
  switch (job.kind) {
    case select_kind::compact:
      pprim::compact(policy, job.n, job.in, job.second, job.out, job.second_out);
      return 0;
    case select_kind::sum_offsets:
      pprim::segmented_reduce(policy, pprim::offsets(job.begins, job.others, job.n), job.in, job.out);
      return 0;
    case select_kind::sum_ranges:
      pprim::segmented_reduce(policy, pprim::ranges(job.begins, job.ends, job.others, job.n), job.in,
                              job.out);
      return 0;
    case select_kind::sum_head_flags:
      pprim::segmented_reduce(policy, pprim::head_flags(reinterpret_cast<const u8*>(job.second), job.n),
                              job.in, job.out);
      return 0;
    default:
      return run_select(job, policy);
  }
}

}  // namespace bench
