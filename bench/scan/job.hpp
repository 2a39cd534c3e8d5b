// A scan, described without templates, and the three libraries that can run it.
#pragma once

#include "harness/policy_choice.hpp"

namespace bench {

enum class scan_kind {
  // Exclusive sums.
  sum_u8,
  sum_u16,
  sum_u32,
  sum_u64,
  sum_f32,
  sum_f64,
  vector_iterators,  // of u32, through the iterators of a device_vector
  // Inclusive scans.
  by_key,       // of u32, with u32 keys
  transformed,  // of the squares of u32, through a transform iterator
  zipped,       // of two arrays of u32, through zip iterators
  affine_maps,  // of a struct of 16 bytes, with an operator that does not commute
  words_16,     // of structs of so many u32, word by word
  words_32,
  words_64,
};

__host__ __device__ constexpr bool is_exclusive(scan_kind kind) { return kind < scan_kind::by_key; }

/// Whether it has fancy iterators or items of a class type.
constexpr bool is_fancy(scan_kind kind) { return kind > scan_kind::by_key; }

struct scan_job {
  scan_kind kind = scan_kind::sum_u32;
  std::size_t n = 0;
  void* in = nullptr;
  void* out = nullptr;
  u32* second_in = nullptr;   // the keys, or the second array of a zip
  u32* second_out = nullptr;  // of a zip
};

void pprim_scan(const scan_job& job, const policy_choice& choice);
void thrust_scan(const scan_job& job, const policy_choice& choice);
void cub_scan(const scan_job& job, void* storage, std::size_t& bytes, cudaStream_t stream);

struct square {
  __host__ __device__ u32 operator()(u32 item) const { return item * item; }
};

/// x -> scale * x + shift
struct affine_map {
  u64 scale;
  u64 shift;

  __host__ __device__ bool operator==(const affine_map& other) const {
    return scale == other.scale && shift == other.shift;
  }
};

template <int Words>
struct wide_sum {
  u32 word[Words];

  __host__ __device__ wide_sum operator+(wide_sum other) const {
    for (int i = 0; i < Words; ++i) other.word[i] += word[i];
    return other;
  }
};

struct compose {
  __host__ __device__ affine_map operator()(const affine_map& first, const affine_map& then) const {
    return {then.scale * first.scale, then.scale * first.shift + then.shift};
  }
};

}  // namespace bench
