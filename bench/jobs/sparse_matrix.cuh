// Assembles a sparse matrix in CSR form from entries in no order, and adds up those in the same place.
#pragma once

#include "jobs/common.cuh"

#include <thrust/binary_search.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

namespace bench::jobs {
namespace {

template <class Way>
int assemble_matrix(Way& way, const whole_job& job) {
  const int n = job.items;
  auto rows = way.template array<int>(n);
  auto columns = way.template array<int>(n);
  auto values = way.template array<float>(n);
  const auto given = zip(column<const int>(job.input, job, 0), column<const int>(job.input, job, 1),
                         column<const float>(job.input, job, 2));
  th::copy(way.policy(), given, given + n, zip(first(rows), first(columns), first(values)));

  const auto places = zip(first(rows), first(columns));
  th::sort_by_key(way.policy(), places, places + n, first(values));

  auto rows_of_sums = way.template array<int>(n);
  auto* const sums = column<float>(job.output, job, 0);
  const auto ends = th::reduce_by_key(way.policy(), places, places + n, first(values),
                                      zip(first(rows_of_sums), column<int>(job.output, job, 1)), sums);
  const auto nonzeros = static_cast<int>(ends.second - sums);

  const th::counting_iterator<int> row(0);
  th::lower_bound(way.policy(), first(rows_of_sums), first(rows_of_sums) + nonzeros, row,
                  row + (n / entries_per_row + 1), column<int>(job.output, job, 2));
  return nonzeros;
}

}  // namespace
}  // namespace bench::jobs
