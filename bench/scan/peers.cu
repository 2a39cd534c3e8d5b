// The scans of stock Thrust and CUB. No header of pprim is included here.
#include "harness/thrust_policy.cuh"
#include "scan/calls.cuh"

#include <cub/device/device_scan.cuh>

namespace bench {
namespace {

struct cub_scans {
  void* storage;
  std::size_t& bytes;
  u32 n;
  cudaStream_t stream;

  template <class T>
  void exclusive(T* in, T* out, T init) const {
    check(cub::DeviceScan::ExclusiveScan(storage, bytes, in, out, thrust::plus<>{}, init, n, stream));
  }
  template <class In, class Out, class Op>
  void inclusive(In in, Out out, Op op) const {
    check(cub::DeviceScan::InclusiveScan(storage, bytes, in, out, op, n, stream));
  }
  void by_key(u32* keys, u32* in, u32* out) const {
    check(cub::DeviceScan::InclusiveScanByKey(storage, bytes, keys, in, out, thrust::plus<>{}, n,
                                              thrust::equal_to<>{}, stream));
  }
};

}  // namespace

void thrust_scan(const scan_job& job, const policy_choice& choice) {
  with_thrust_policy(choice, [&](auto policy) { run_scan(job, policy_scans{policy, job.n}); });
}

void cub_scan(const scan_job& job, void* storage, std::size_t& bytes, cudaStream_t stream) {
  run_scan(job, cub_scans{storage, bytes, static_cast<u32>(job.n), stream});
}

}  // namespace bench
