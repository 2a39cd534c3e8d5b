// One GPU's part of the benchmark's array: how it is made, timed and checked.
#pragma once

#include <thrustx/distributed.cuh>

#include <thrust/device_vector.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <stdexcept>

namespace bench {

using key = std::uint32_t;
using value = std::uint32_t;

inline void require(bool holds, const char* otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

inline void wait() { require(cudaStreamSynchronize(nullptr) == cudaSuccess, "the GPU failed"); }

/// The median of several warm runs, in microseconds.
template <class Prepare, class Work>
double time_of(Prepare prepare, Work work) {
  std::array<double, 9> times{};
  for (double& time : times) {
    prepare();
    wait();
    const auto start = std::chrono::steady_clock::now();
    work();
    wait();
    time = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

/// Uniform keys, each a hash of its value, which is its first position in the whole array.
struct pairs {
  key* keys;
  value* values;
  std::size_t size;

  __device__ static key key_of(value position) {
    std::uint64_t word = position * 0x9E3779B97F4A7C15;
    word = (word ^ (word >> 30U)) * 0xBF58476D1CE4E5B9;
    return static_cast<key>(word ^ (word >> 31U));
  }
};

template <class Visit>
__global__ void for_each_position(std::size_t size, Visit visit) {
  const std::size_t position = (std::size_t{blockIdx.x} * blockDim.x) + threadIdx.x;
  if (position < size) visit(position);
}

class part {
 public:
  part(std::size_t size, int rank)
      : keys_(size),
        values_(size),
        all_{keys_.data().get(), values_.data().get(), size},
        first_(size * rank) {}

  [[nodiscard]] const pairs& all() const { return all_; }

  void fill() const {
    for_each([all = all_, first = first_] __device__(std::size_t i) {
      all.values[i] = static_cast<value>(first + i);
      all.keys[i] = pairs::key_of(all.values[i]);
    });
  }

  /// Strictly ascending pairs show that none was doubled, and that the sort was stable.
  void check_sorted() const {
    check_each("a sort is wrong", [all = all_] __device__(std::size_t i) {
      const bool follows = i == 0 || all.keys[i - 1] < all.keys[i] ||
                           (all.keys[i - 1] == all.keys[i] && all.values[i - 1] < all.values[i]);
      return follows && all.keys[i] == pairs::key_of(all.values[i]);
    });
  }

  /// The keys hold the inclusive scan of fresh values, which count up from `start`.
  void check_scanned(std::size_t start) const {
    check_each("a scan is wrong", [all = all_, first = first_, start] __device__(std::size_t i) {
      return static_cast<value>(all.keys[i]) ==
             static_cast<value>(sum_below(first + i + 1) - sum_below(start));
    });
  }

  __host__ __device__ static std::size_t sum_below(std::size_t end) { return end * (end - 1) / 2; }

  template <class Visit>
  void for_each(Visit visit) const {
    for_each_position<<<(all_.size + 255) / 256, 256>>>(all_.size, visit);
  }

  template <class IsRight>
  void check_each(const char* otherwise, IsRight is_right) const {
    thrust::device_vector<int> wrong(1);
    for_each([is_right, flag = wrong.data().get()] __device__(std::size_t i) {
      if (!is_right(i)) *flag = 1;
    });
    require(wrong[0] == 0, otherwise);
  }

 private:
  thrust::device_vector<key> keys_;
  thrust::device_vector<value> values_;
  pairs all_;
  std::size_t first_;
};

}  // namespace bench
