// What the jobs share. Each file that runs them has its own copy, since one has another Thrust than the rest.
#pragma once

#include "jobs/job.hpp"

#include <thrust/copy.h>
#include <thrust/device_ptr.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/zip_iterator.h>

namespace bench::jobs {
namespace {

namespace th = THRUST_NS_QUALIFIER;  // one file wraps Thrust in a namespace

template <class Array>
auto* first(Array& array) {
  return th::raw_pointer_cast(array.data());
}

template <class... Columns>
auto zip(Columns... columns) {
  return th::make_zip_iterator(columns...);
}

/// Column `index` of a table whose columns have a word for each of the job's items.
template <class T, class Word>
T* column(Word* table, const whole_job& job, int index) {
  return reinterpret_cast<T*>(table + static_cast<std::size_t>(job.items) * index);
}

struct box {
  float3 low;
  float3 high;
};

/// The `init` of a reduction by `enclose`.
inline constexpr box no_box{{world_size, world_size, world_size}, {-world_size, -world_size, -world_size}};

struct enclose {
  __host__ __device__ box operator()(const box& a, const box& b) const {
    return {{fminf(a.low.x, b.low.x), fminf(a.low.y, b.low.y), fminf(a.low.z, b.low.z)},
            {fmaxf(a.high.x, b.high.x), fmaxf(a.high.y, b.high.y), fmaxf(a.high.z, b.high.z)}};
  }
};

}  // namespace
}  // namespace bench::jobs
