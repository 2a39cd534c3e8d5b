// One step of a particle simulation's cell list, under Thrust's policy and under pprim's.
#include "example_support.hpp"

#include <thrustx/pprim.cuh>

#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <random>
#include <vector>

namespace {

struct cell_list {
  thrust::device_vector<unsigned> cells;      // the cell of each entry
  thrust::device_vector<unsigned> particles;  // the particle of each entry
  thrust::device_vector<unsigned> slots;      // the place of each entry within its cell
};

// The step is the same for both policies: sort the particles by cell, then number them within each cell.
template <class Policy>
void build(const Policy& policy, cell_list& list) {
  thrust::stable_sort_by_key(policy, list.cells.begin(), list.cells.end(), list.particles.begin());
  thrust::exclusive_scan_by_key(policy, list.cells.begin(), list.cells.end(),
                                thrust::make_constant_iterator(1U), list.slots.begin());
}

// A cloud of particles that is densest in the middle of a cubic grid.
cell_list scatter_particles(std::size_t count) {
  constexpr unsigned side = 32;
  std::mt19937 random(1);
  std::normal_distribution<float> position(side / 2.0F, side / 5.0F);
  const auto coordinate = [&] {
    return static_cast<unsigned>(std::clamp(position(random), 0.0F, side - 1.0F));
  };

  std::vector<unsigned> cells(count);
  for (unsigned& cell : cells) {
    for (int axis = 0; axis < 3; ++axis) cell = cell * side + coordinate();
  }
  std::vector<unsigned> particles(count);
  std::iota(particles.begin(), particles.end(), 0U);
  return {cells, particles, std::vector<unsigned>(count)};
}

// Builds `list` from `input` several times, and returns the median time in microseconds.
template <class Policy>
double time_build(const Policy& policy, const cell_list& input, cell_list& list) {
  return example::median_microseconds([&] { build(policy, list); }, [&] { list = input; });
}

void compare_policies(cudaStream_t stream) {
  const std::size_t count = example::is_simulated ? 20'000 : 100'000;
  const cell_list input = scatter_particles(count);
  cell_list by_thrust;
  cell_list by_pprim;
  const double thrust_time = time_build(thrust::cuda::par.on(stream), input, by_thrust);
  const double pprim_time = time_build(pprim::par.on(stream), input, by_pprim);

  for (const auto array : {&cell_list::cells, &cell_list::particles, &cell_list::slots}) {
    example::require(example::to_host(by_thrust.*array) == example::to_host(by_pprim.*array),
                     "the two policies disagree");
  }
  std::printf("Both policies built the same cell list of %zu particles.\n", count);
  if (example::is_simulated) {
    std::printf("This ran on the CPU, in pprim's simulator of a GPU, so there are no times to show.\n");
  } else {
    std::printf("  thrust::cuda::par %8.1f us\n", thrust_time);
    std::printf("  pprim::par        %8.1f us, %.1f times as fast\n", pprim_time, thrust_time / pprim_time);
  }
}

}  // namespace

int main() { return example::run(compare_policies); }
