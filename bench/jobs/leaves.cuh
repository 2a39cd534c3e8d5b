// Orders boxes along a Morton curve, as the leaves of a bounding hierarchy, and lists the cells that they lie
// in.
#pragma once

#include "jobs/common.cuh"

#include <thrust/reduce.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/transform.h>
#include <thrust/unique.h>

namespace bench::jobs {
namespace {

struct morton_code {
  box scene;

  /// The cell of 1,024 that the middle of an interval lies in, with two zeros after each bit.
  __host__ __device__ static u32 spread(float low, float high, float scene_low, float scene_high) {
    const auto cell = static_cast<u32>(((low + high) / 2 - scene_low) / (scene_high - scene_low) * 1023);
    u32 bits = 0;
    for (u32 bit = 0; bit < 10; ++bit) bits |= (cell & 1U << bit) << 2 * bit;
    return bits;
  }

  __host__ __device__ u32 operator()(const box& leaf) const {
    return spread(leaf.low.x, leaf.high.x, scene.low.x, scene.high.x) << 2U |
           spread(leaf.low.y, leaf.high.y, scene.low.y, scene.high.y) << 1U |
           spread(leaf.low.z, leaf.high.z, scene.low.z, scene.high.z);
  }
};

template <class Way>
int order_leaves(Way& way, const whole_job& job) {
  const int n = job.items;
  const auto* const given = column<const box>(job.input, job, 0);
  const box scene = th::reduce(way.policy(), given, given + n, no_box, enclose{});

  auto codes = way.template array<u32>(n);
  auto* const boxes = column<box>(job.output, job, 0);
  auto* const indices = column<int>(job.output, job, 6);
  th::transform(way.policy(), given, given + n, first(codes), morton_code{scene});
  th::copy(way.policy(), given, given + n, boxes);
  th::sequence(way.policy(), indices, indices + n);
  th::stable_sort_by_key(way.policy(), first(codes), first(codes) + n, zip(boxes, indices));

  auto* const cells = column<u32>(job.output, job, 7);
  return static_cast<int>(th::unique_copy(way.policy(), first(codes), first(codes) + n, cells) - cells);
}

}  // namespace
}  // namespace bench::jobs
