// The sorts of stock Thrust. To them, `pprim::by` is a comparator like any other.
#include "fields/calls.cuh"
#include "harness/thrust_policy.cuh"

namespace bench {

struct by_segment_and_key {
  __device__ bool operator()(thrust::tuple<u32, u32> a, thrust::tuple<u32, u32> b) const {
    using thrust::get;
    return get<0>(a) != get<0>(b) ? get<0>(a) < get<0>(b) : less_when_halved{}(get<1>(a), get<1>(b));
  }
};

void thrust_sort(const table_job& job, const policy_choice& choice) {
  with_thrust_policy(choice, [&](auto policy) {
    run_sort(job, policy, [&] {
      const auto keys =
          thrust::make_zip_iterator(static_cast<u32*>(job.columns[0]), static_cast<u32*>(job.columns[1]));
      thrust::stable_sort_by_key(policy, keys, keys + job.n, static_cast<u32*>(job.columns[2]),
                                 by_segment_and_key{});
    });
  });
}

}  // namespace bench
