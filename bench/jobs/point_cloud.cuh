// Thins a cloud of points to one for each voxel: the sum of those in it, with their number as its weight.
#pragma once

#include "jobs/common.cuh"

#include <thrust/iterator/discard_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/transform.h>
#include <thrust/transform_reduce.h>

#include <cmath>

namespace bench::jobs {
namespace {

struct box_of_point {
  __host__ __device__ box operator()(float4 point) const {
    return {{point.x, point.y, point.z}, {point.x, point.y, point.z}};
  }
};

struct voxel_of_point {
  float3 origin;
  float voxels_per_unit;

  __host__ __device__ auto operator()(float4 point) const {
    return th::make_tuple(static_cast<int>((point.x - origin.x) * voxels_per_unit),
                          static_cast<int>((point.y - origin.y) * voxels_per_unit),
                          static_cast<int>((point.z - origin.z) * voxels_per_unit));
  }
};

struct add_points {
  __host__ __device__ float4 operator()(float4 a, float4 b) const {
    return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
  }
};

template <class Way>
int thin_cloud(Way& way, const whole_job& job) {
  constexpr float points_per_voxel = 4;
  const int n = job.items;
  const auto* const given = column<const float4>(job.input, job, 0);
  const box bounds = th::transform_reduce(way.policy(), given, given + n, box_of_point{}, no_box, enclose{});

  auto x = way.template array<int>(n);
  auto y = way.template array<int>(n);
  auto z = way.template array<int>(n);
  auto points = way.template array<float4>(n);
  const auto voxels = zip(first(x), first(y), first(z));
  const float voxels_per_side = std::cbrt(static_cast<float>(n) / points_per_voxel);
  th::transform(way.policy(), given, given + n, voxels,
                voxel_of_point{bounds.low, voxels_per_side / (bounds.high.x - bounds.low.x)});
  th::copy(way.policy(), given, given + n, first(points));
  th::sort_by_key(way.policy(), voxels, voxels + n, first(points));

  auto* const sums = column<float4>(job.output, job, 0);
  const auto ends =
      th::reduce_by_key(way.policy(), voxels, voxels + n, first(points), th::make_discard_iterator(), sums,
                        ::cuda::std::equal_to<>{}, add_points{});
  return static_cast<int>(ends.second - sums);
}

}  // namespace
}  // namespace bench::jobs
