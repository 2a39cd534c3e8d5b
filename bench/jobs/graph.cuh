// Three steps of a breadth-first search, which gives each vertex that it reaches its depth. An item is an
// edge.
#pragma once

#include "jobs/common.cuh"

#include <thrust/binary_search.h>
#include <thrust/fill.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/reduce.h>
#include <thrust/remove.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/transform.h>
#include <thrust/unique.h>

#include <utility>

namespace bench::jobs {
namespace {

struct degree_of {
  const int* offsets;
  __host__ __device__ int operator()(int vertex) const { return offsets[vertex + 1] - offsets[vertex]; }
};

/// From the number of an edge among those of the frontier, and the place in the frontier of the vertex it
/// leaves.
struct target_of {
  const int* offsets;
  const int* targets;
  const int* frontier;
  const int* ends;

  __host__ __device__ int operator()(int edge, int place) const {
    return targets[offsets[frontier[place] + 1] - (ends[place] - edge)];
  }
};

struct is_reached {
  const int* depths;
  __host__ __device__ bool operator()(int vertex) const { return depths[vertex] != 0; }
};

template <class Way>
int search_graph(Way& way, const whole_job& job) {
  constexpr int vertices_per_source = 16;  // the three steps then follow most of the edges
  const auto* const targets = column<const int>(job.input, job, 0);
  const auto* const offsets = column<const int>(job.input, job, 1);
  auto* const depths = column<int>(job.output, job, 0);

  int size = job.items / edges_per_vertex / vertices_per_source;
  auto frontier = way.template array<int>(size);
  th::sequence(way.policy(), first(frontier), first(frontier) + size, 0, vertices_per_source);
  th::fill_n(way.policy(), th::make_permutation_iterator(depths, first(frontier)), size, 1);

  for (int depth = 2; depth <= 4; ++depth) {
    const auto degrees = th::make_transform_iterator(first(frontier), degree_of{offsets});
    const int edges = th::reduce(way.policy(), degrees, degrees + size);
    auto ends = way.template array<int>(size);
    th::inclusive_scan(way.policy(), degrees, degrees + size, first(ends));

    auto next = way.template array<int>(edges);
    const th::counting_iterator<int> edge(0);
    th::upper_bound(way.policy(), first(ends), first(ends) + size, edge, edge + edges, first(next));
    th::transform(way.policy(), edge, edge + edges, first(next), first(next),
                  target_of{offsets, targets, first(frontier), first(ends)});

    int* const end = th::remove_if(way.policy(), first(next), first(next) + edges, is_reached{depths});
    th::sort(way.policy(), first(next), end);
    size = static_cast<int>(th::unique(way.policy(), first(next), end) - first(next));
    th::fill_n(way.policy(), th::make_permutation_iterator(depths, first(next)), size, depth);
    frontier = std::move(next);
  }
  return size;
}

}  // namespace
}  // namespace bench::jobs
