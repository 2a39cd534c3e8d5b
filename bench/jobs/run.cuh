// Runs any of the jobs in a given way.
#pragma once

#include "jobs/graph.cuh"
#include "jobs/leaves.cuh"
#include "jobs/point_cloud.cuh"
#include "jobs/sparse_matrix.cuh"
#include "jobs/table.cuh"

#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>

#include <stdexcept>
#include <type_traits>

namespace bench::jobs {
namespace {

/// The way that users write: a policy that waits, on the default stream, and vectors.
template <class Policy, template <class> class Allocator>
struct with_vectors {
  Policy policy() const { return {}; }

  template <class T>
  auto array(int size) const {
    return th::device_vector<T, Allocator<T>>(size);
  }
};

using plain_way = with_vectors<std::decay_t<decltype(th::cuda::par)>, th::device_allocator>;

template <class Way>
int run(Way way, const whole_job& job) {
  switch (job.kind) {
    case job_kind::sparse_matrix:
      return assemble_matrix(way, job);
    case job_kind::point_cloud:
      return thin_cloud(way, job);
    case job_kind::table:
      return group_table(way, job);
    case job_kind::graph:
      return search_graph(way, job);
    case job_kind::leaves:
      return order_leaves(way, job);
  }
  throw std::logic_error("no such job");
}

}  // namespace
}  // namespace bench::jobs
