// Turns a scan_job into typed iterators, so that every library gets the same arguments.
#pragma once

#include "scan/job.hpp"

#include <thrust/functional.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/scan.h>
#include <thrust/tuple.h>

namespace bench {

struct add_pairs {
  using pair = thrust::tuple<u32, u32>;

  __host__ __device__ pair operator()(const pair& a, const pair& b) const {
    return {thrust::get<0>(a) + thrust::get<0>(b), thrust::get<1>(a) + thrust::get<1>(b)};
  }
};

/// The scans of Thrust's interface, under any policy.
template <class Policy>
struct policy_scans {
  Policy policy;
  std::size_t n;

  template <class In, class Out, class T>
  void exclusive(In in, Out out, T init) const {
    thrust::exclusive_scan(policy, in, in + n, out, init);
  }
  template <class In, class Out, class Op>
  void inclusive(In in, Out out, Op op) const {
    thrust::inclusive_scan(policy, in, in + n, out, op);
  }
  void by_key(u32* keys, u32* in, u32* out) const {
    thrust::inclusive_scan_by_key(policy, keys, keys + n, in, out);
  }
};

template <class Policy>
policy_scans(Policy, std::size_t) -> policy_scans<Policy>;

/// Runs the job on one of `scans`. It takes `vector_iterators` as pointers, which is a peer's best case.
template <class Scans>
void run_scan(const scan_job& job, const Scans& scans) {
  const auto sum = [&](auto zero) {
    using item = decltype(zero);
    scans.exclusive(static_cast<item*>(job.in), static_cast<item*>(job.out), zero);
  };
  const auto add_up = [&](auto wide) {
    using item = decltype(wide);
    scans.inclusive(static_cast<item*>(job.in), static_cast<item*>(job.out), thrust::plus<>{});
  };
  auto* const in = static_cast<u32*>(job.in);
  auto* const out = static_cast<u32*>(job.out);
  switch (job.kind) {
    case scan_kind::sum_u8:
      return sum(u8{});
    case scan_kind::sum_u16:
      return sum(u16{});
    case scan_kind::sum_u32:
    case scan_kind::vector_iterators:
      return sum(u32{});
    case scan_kind::sum_u64:
      return sum(u64{});
    case scan_kind::sum_f32:
      return sum(float{});
    case scan_kind::sum_f64:
      return sum(double{});
    case scan_kind::by_key:
      return scans.by_key(job.second_in, in, out);
    case scan_kind::transformed:
      return scans.inclusive(thrust::make_transform_iterator(in, square{}), out, thrust::plus<>{});
    case scan_kind::zipped:
      return scans.inclusive(thrust::make_zip_iterator(in, job.second_in),
                             thrust::make_zip_iterator(out, job.second_out), add_pairs{});
    case scan_kind::affine_maps:
      return scans.inclusive(static_cast<affine_map*>(job.in), static_cast<affine_map*>(job.out), compose{});
    case scan_kind::words_16:
      return add_up(wide_sum<16>{});
    case scan_kind::words_32:
      return add_up(wide_sum<32>{});
    case scan_kind::words_64:
      return add_up(wide_sum<64>{});
  }
}

}  // namespace bench
