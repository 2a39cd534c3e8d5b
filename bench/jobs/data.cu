// The jobs' inputs, and the hash by which their results are compared.
#include "harness/kernels.cuh"
#include "harness/random.hpp"
#include "jobs/job.hpp"

namespace bench {
namespace {

__device__ u32 below(u64 bound, u64 index, u64 draw) {
  return static_cast<u32>(random_bits(index, draw) % bound);
}

/// A multiple of 1/64, less than `size` from 0 in either direction.
__device__ float coordinate(float size, u64 index, u64 draw) {
  return static_cast<float>(below(static_cast<u64>(128 * size), index, draw)) / 64 - size;
}

/// The columns lie within a band, as from a mesh, so that about one entry in five meets another.
__device__ void make_entry(u32* input, std::size_t n, std::size_t i) {
  const std::size_t rows = n / entries_per_row;
  input[i] = below(rows, i, 0);
  input[n + i] = static_cast<u32>((input[i] + below(2 * entries_per_row, i, 1)) % rows);
  input[2 * n + i] = __float_as_uint(coordinate(4, i, 2));
}

__device__ void make_point(u32* input, std::size_t i) {
  constexpr float size = world_size / 2;
  reinterpret_cast<float4*>(input)[i] = {coordinate(size, i, 0), coordinate(size, i, 1),
                                         coordinate(size, i, 2), 1};
}

/// The ids follow Zipf's law, the times lie within a year, and three amounts in four are above 0.
__device__ void make_payment(u32* input, std::size_t n, std::size_t i) {
  constexpr u32 start = 1'700'000'000;
  constexpr u32 year = 365 * 24 * 3600;
  input[i] = static_cast<u32>(pow(static_cast<double>(n) / 4, random_fraction(i)));
  input[n + i] = start + below(year, i, 1);
  input[2 * n + i] = below(200, i, 2) - 49;
}

/// Degrees are from 1 to 15, and edges lead anywhere.
__device__ void make_edge(u32* input, std::size_t n, std::size_t i) {
  const std::size_t vertices = n / edges_per_vertex;
  input[i] = below(vertices, i, 0);
  if (i <= vertices)
    input[n + i] = static_cast<u32>(i * edges_per_vertex - (i == 0 ? 0 : below(edges_per_vertex, i, 1)));
}

__device__ void make_box(u32* input, std::size_t i) {
  for (u64 axis = 0; axis < 3; ++axis) {
    const float low = coordinate(world_size / 2, i, axis);
    input[6 * i + axis] = __float_as_uint(low);
    input[6 * i + 3 + axis] = __float_as_uint(low + 1 + coordinate(1, i, 3 + axis));
  }
}

}  // namespace

void make_input(job_kind kind, int items, u32* input) {
  const auto n = static_cast<std::size_t>(items);
  for_each_index(n, [=] __device__(std::size_t i) {
    if (kind == job_kind::sparse_matrix) make_entry(input, n, i);
    if (kind == job_kind::point_cloud) make_point(input, i);
    if (kind == job_kind::table) make_payment(input, n, i);
    if (kind == job_kind::graph) make_edge(input, n, i);
    if (kind == job_kind::leaves) make_box(input, i);
  });
}

u64 hash_of_output(const whole_job& job) {
  const u32* const output = job.output;
  return sum_over(job.items * job_output_words,
                  [=] __device__(std::size_t i) { return scramble(u64{i} << 32U | output[i]); });
}

}  // namespace bench
