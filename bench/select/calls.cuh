// Turns a select_job into a call of Thrust's interface, so that every policy gets the same arguments.
#pragma once

#include "select/job.hpp"

#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/extrema.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/partition.h>
#include <thrust/reduce.h>
#include <thrust/remove.h>
#include <thrust/transform_reduce.h>
#include <thrust/unique.h>

namespace bench {

/// Looks at an item's first word.
struct is_below {
  u32 threshold;

  __host__ __device__ bool operator()(u64 item) const { return static_cast<u32>(item) < threshold; }
};

struct is_not_below {
  u32 threshold;

  __host__ __device__ bool operator()(u32 item) const { return item >= threshold; }
};

struct first_is_below {
  u32 threshold;

  __host__ __device__ bool operator()(const thrust::tuple<u32, u32>& item) const {
    return thrust::get<0>(item) < threshold;
  }
};

struct point {
  u32 x, y, z, weight;

  __host__ __device__ point operator+(const point& other) const {
    return {x + other.x, y + other.y, z + other.z, weight + other.weight};
  }
};

struct box {
  u32 low[3];
  u32 high[3];
};

struct box_around {
  __host__ __device__ box operator()(const point& at) const {
    return {{at.x, at.y, at.z}, {at.x, at.y, at.z}};
  }
  __host__ __device__ box operator()(box both, const box& other) const {
    for (int axis = 0; axis < 3; ++axis) {
      both.low[axis] = min(both.low[axis], other.low[axis]);
      both.high[axis] = max(both.high[axis], other.high[axis]);
    }
    return both;
  }
};

template <class Policy>
u64 run_select(const select_job& job, const Policy& policy) {
  u32* const in = job.in;
  u32* const end = in + job.n;
  auto* const wide = reinterpret_cast<u64*>(in);
  const auto* const points =
      reinterpret_cast<const point*>(job.kind == select_kind::bounding_box ? in : job.second);
  const is_below keeps{job.threshold};
  switch (job.kind) {
    case select_kind::reduce:
      return thrust::reduce(policy, in, end);
    case select_kind::count_if:
      return thrust::count_if(policy, in, end, keeps);
    case select_kind::inner_product:
      return thrust::inner_product(policy, in, end, job.second, u32{0});
    case select_kind::min_element:
      return thrust::min_element(policy, in, end) - in;
    case select_kind::minmax_element: {
      const auto found = thrust::minmax_element(policy, in, end);
      return static_cast<u64>(found.first - in) << 32U | static_cast<u64>(found.second - in);
    }
    case select_kind::copy_if:
      return thrust::copy_if(policy, in, end, job.out, keeps) - job.out;
    case select_kind::copy_if_stencil:
    case select_kind::compact:
      return thrust::copy_if(policy, in, end, job.second, job.out, is_not_below{1}) - job.out;
    case select_kind::remove_if:
      return thrust::remove_if(policy, in, end, is_not_below{job.threshold}) - in;
    case select_kind::partition_copy:
      return thrust::partition_copy(policy, in, end, job.out, job.second_out, keeps).first - job.out;
    case select_kind::stable_partition:
      return thrust::stable_partition(policy, in, end, keeps) - in;
    case select_kind::unique:
      return thrust::unique(policy, in, end) - in;
    case select_kind::unique_copy:
      return thrust::unique_copy(policy, in, end, job.out) - job.out;
    case select_kind::unique_by_key_copy:
      return thrust::unique_by_key_copy(policy, in, end, job.second, job.out, job.second_out).first - job.out;
    case select_kind::reduce_by_key:
      return thrust::reduce_by_key(policy, in, end, job.second, job.out, job.second_out).first - job.out;
    case select_kind::lower_bound:
      thrust::lower_bound(policy, in, end, job.second, job.second + job.others, job.out);
      return 0;
    case select_kind::reduce_u64:
      return thrust::reduce(policy, wide, wide + job.n);
    case select_kind::bounding_box: {
      const box around = thrust::transform_reduce(policy, points, points + job.n, box_around{},
                                                  box{{~0U, ~0U, ~0U}, {}}, box_around{});
      u64 folded = 0;
      for (int axis = 0; axis < 3; ++axis) folded = (folded * 31 + around.low[axis]) * 31 + around.high[axis];
      return folded;
    }
    case select_kind::copy_if_u64: {
      auto* const out = reinterpret_cast<u64*>(job.out);
      return thrust::copy_if(policy, wide, wide + job.n, out, keeps) - out;
    }
    case select_kind::copy_if_zip: {
      const auto pairs = thrust::make_zip_iterator(in, job.second);
      const auto out = thrust::make_zip_iterator(job.out, job.second_out);
      return thrust::copy_if(policy, pairs, pairs + job.n, out, first_is_below{job.threshold}) - out;
    }
    case select_kind::reduce_points_by_key:
      return thrust::reduce_by_key(policy, in, end, points, job.out, reinterpret_cast<point*>(job.second_out))
                 .first -
             job.out;
    default:
      return 0;
  }
}

}  // namespace bench
