// A whole job: several calls, and the arrays between them. Each is written once, over a `Way` that gives it a
// policy and makes its arrays.
#pragma once

#include "harness/device.hpp"

namespace bench {

enum class job_kind { sparse_matrix, point_cloud, table, graph, leaves };

/// The most 32-bit words that any job reads and writes for each item.
inline constexpr std::size_t job_input_words = 6;
inline constexpr std::size_t job_output_words = 8;

inline constexpr int entries_per_row = 16;
inline constexpr int edges_per_vertex = 8;

/// The jobs' floats are multiples of 1/64, and smaller than this, so that their sums are exact in any order.
inline constexpr float world_size = 1024;

struct whole_job {
  job_kind kind;
  int items;
  const u32* input;
  u32* output;  // zero before the job
};

void make_input(job_kind kind, int items, u32* input);

/// Of the output, and of where each word lies in it.
u64 hash_of_output(const whole_job& job);

// The ways. Each returns the number of results, once they are ready.

/// `thrust::cuda::par` and `device_vector`, as users write it.
int plain_job(const whole_job& job);
/// The same source, under <thrustx/everywhere.cuh>.
int everywhere_job(const whole_job& job);
/// `pprim::par` and `pprim::vector`.
int vector_job(const whole_job& job);
/// Thrust at its best: `par_nosync`, with all arrays and temporaries from an arena.
int arena_job(const whole_job& job, arena& memory);
/// `pprim::par_nosync` and `pprim::buffer`.
int buffer_job(const whole_job& job);

}  // namespace bench
