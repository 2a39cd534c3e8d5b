// A sort_job in Thrust's interface, under any policy.
#pragma once

#include "sort/job.hpp"

#include <thrust/functional.h>
#include <thrust/sort.h>

#include <type_traits>

namespace bench {

template <class Policy>
void run_sort(const sort_job& job, const Policy& policy) {
  with_sort_types(job.kind, [&](auto types) {
    using key = typename decltype(types)::key;
    using value = typename decltype(types)::value;
    using order = std::conditional_t<decltype(types)::descending, thrust::greater<key>, thrust::less<key>>;
    auto* const keys = static_cast<key*>(job.keys);
    if constexpr (std::is_void_v<value>) {
      thrust::stable_sort(policy, keys, keys + job.n, order{});
    } else {
      thrust::stable_sort_by_key(policy, keys, keys + job.n, static_cast<value*>(job.values), order{});
    }
  });
}

}  // namespace bench
