// Filters a table of payments, orders it by customer and time, and ranks the customers by their totals.
#pragma once

#include "jobs/common.cuh"

#include <thrust/reduce.h>
#include <thrust/sort.h>

namespace bench::jobs {
namespace {

struct is_charge {
  __host__ __device__ bool operator()(int amount) const { return amount > 0; }
};

template <class Way>
int group_table(Way& way, const whole_job& job) {
  const int n = job.items;
  auto ids = way.template array<u32>(n);
  auto times = way.template array<u32>(n);
  auto amounts = way.template array<int>(n);
  const auto* const given_amounts = column<const int>(job.input, job, 2);
  const auto given =
      zip(column<const u32>(job.input, job, 0), column<const u32>(job.input, job, 1), given_amounts);
  const auto rows = zip(first(ids), first(times), first(amounts));
  const auto kept = th::copy_if(way.policy(), given, given + n, given_amounts, rows, is_charge{}) - rows;

  const auto keys = zip(first(ids), first(times));
  th::sort_by_key(way.policy(), keys, keys + kept, first(amounts));

  auto* const customers = column<u32>(job.output, job, 0);
  auto* const totals = column<int>(job.output, job, 1);
  int* const end =
      th::reduce_by_key(way.policy(), first(ids), first(ids) + kept, first(amounts), customers, totals)
          .second;
  th::stable_sort_by_key(way.policy(), totals, end, customers, ::cuda::std::greater<int>{});
  return static_cast<int>(end - totals);
}

}  // namespace
}  // namespace bench::jobs
