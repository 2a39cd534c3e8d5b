// A table_job in Thrust's interface, under any policy.
#pragma once

#include "fields/job.hpp"

#include <thrustx/order.cuh>

#include <thrust/iterator/zip_iterator.h>
#include <thrust/sort.h>

#include <utility>

namespace bench {

template <int Words>
struct record {
  u32 words[Words];
};

struct voxel_of {
  __host__ __device__ thrust::tuple<int, int, int> operator()(const float4& point) const {
    const auto cell = [](float coordinate) { return static_cast<int>(floorf(coordinate * 4)); };
    return {cell(point.x), cell(point.y), cell(point.z)};
  }
};

struct fields_of_row {
  __host__ __device__ auto operator()(u32 row) const {
    return thrust::make_tuple(first[row], pprim::descending(second[row]));
  }

  const int* first;
  const int* second;
};

struct less_when_halved {
  __device__ bool operator()(u32 a, u32 b) const { return a / 2 < b / 2; }
};

struct less_by_words {
  template <int Words>
  __device__ bool operator()(const record<Words>& a, const record<Words>& b) const {
    for (int i = 0; i + 1 < Words; ++i) {
      if (a.words[i] != b.words[i]) return a.words[i] < b.words[i];
    }
    return a.words[Words - 1] < b.words[Words - 1];
  }
};

struct less_by_columns {
  __device__ bool operator()(u32 a, u32 b) const {
    return first[a] != first[b] ? first[a] < first[b] : second[a] < second[b];
  }

  const int* first;
  const int* second;
};

template <int Words, class Policy>
void sort_compared(const table_job& job, const Policy& policy) {
  auto* const keys = static_cast<record<Words>*>(job.columns[0]);
  thrust::stable_sort_by_key(policy, keys, keys + job.n, static_cast<u32*>(job.columns[1]), less_by_words{});
}

template <class... Fields, class Policy, std::size_t... Columns>
void sort_zipped(const table_job& job, const Policy& policy, std::index_sequence<Columns...> /*all*/) {
  const auto keys = thrust::make_zip_iterator(static_cast<Fields*>(job.columns[Columns])...);
  thrust::stable_sort_by_key(policy, keys, keys + job.n, static_cast<u32*>(job.columns[sizeof...(Fields)]));
}

template <class Key, int Words, class Policy>
void sort_wide_values(const table_job& job, const Policy& policy) {
  auto* const keys = static_cast<Key*>(job.columns[0]);
  thrust::stable_sort_by_key(policy, keys, keys + job.n, static_cast<record<Words>*>(job.columns[1]));
}

/// `sort_segments()` is for the kind that the libraries sort in different ways.
template <class Policy, class SortSegments>
void run_sort(const table_job& job, const Policy& policy, SortSegments sort_segments) {
  constexpr std::make_index_sequence<2> two;
  constexpr std::make_index_sequence<3> three;
  auto* const points = static_cast<float4*>(job.columns[0]);
  auto* const numbers = static_cast<record<1>*>(job.columns[0]);
  auto* const rows = static_cast<u32*>(job.columns[2]);
  const fields_of_row fields{static_cast<int*>(job.columns[0]), static_cast<int*>(job.columns[1])};
  switch (job.kind) {
    case table_kind::two_ints:
      return sort_zipped<int, int>(job, policy, two);
    case table_kind::three_ints:
      return sort_zipped<int, int, int>(job, policy, three);
    case table_kind::id_and_time:
      return sort_zipped<u32, std::int64_t>(job, policy, two);
    case table_kind::three_floats:
      return sort_zipped<float, float, float>(job, policy, three);
    case table_kind::three_doubles:
      return sort_zipped<double, double, double>(job, policy, three);
    case table_kind::points:
      return thrust::stable_sort(policy, points, points + job.n, pprim::by(voxel_of{}));
    case table_kind::row_numbers:
      return thrust::stable_sort(policy, rows, rows + job.n, pprim::by(fields));
    case table_kind::u16_with_16:
      return sort_wide_values<u16, 4>(job, policy);
    case table_kind::u32_with_12:
      return sort_wide_values<u32, 3>(job, policy);
    case table_kind::u64_with_16:
      return sort_wide_values<u64, 4>(job, policy);
    case table_kind::u32_with_32:
      return sort_wide_values<u32, 8>(job, policy);
    case table_kind::compared_4:
      return sort_compared<1>(job, policy);
    case table_kind::compared_4_alone:
      return thrust::stable_sort(policy, numbers, numbers + job.n, less_by_words{});
    case table_kind::compared_12:
      return sort_compared<3>(job, policy);
    case table_kind::compared_48:
      return sort_compared<12>(job, policy);
    case table_kind::compared_rows:
      return thrust::stable_sort(policy, rows, rows + job.n, less_by_columns{fields.first, fields.second});
    case table_kind::segments:
      return sort_segments();
  }
}

}  // namespace bench
