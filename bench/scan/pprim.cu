#include "harness/pprim_policy.cuh"
#include "scan/calls.cuh"

#include <thrust/device_vector.h>

namespace bench {

void pprim_scan(const scan_job& job, const policy_choice& choice) {
  const auto vector_iterator = [](void* items) {
    return thrust::device_vector<u32>::iterator(thrust::device_pointer_cast(static_cast<u32*>(items)));
  };
  with_pprim_policy(choice, [&](auto policy) {
    const policy_scans scans{policy, job.n};
    if (job.kind == scan_kind::vector_iterators) {
      scans.exclusive(vector_iterator(job.in), vector_iterator(job.out), u32{});
    } else {
      run_scan(job, scans);
    }
  });
}

}  // namespace bench
