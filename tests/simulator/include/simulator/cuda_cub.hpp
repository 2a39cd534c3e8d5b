// Stand-ins for the algorithms of Thrust's CUDA system that the library falls back on or that tests call.
//
// Each runs Thrust's sequential algorithm, but treats the policy as the original does: it takes a temporary
// buffer through it, works in the order of its stream, and waits only if it says so or a result is due.
#pragma once

#include <thrust/adjacent_difference.h>
#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/inner_product.h>
#include <thrust/memory.h>
#include <thrust/partition.h>
#include <thrust/reduce.h>
#include <thrust/remove.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/system/cuda/detail/malloc_and_free.h>
#include <thrust/system/cuda/detail/util.h>
#include <thrust/system/detail/bad_alloc.h>
#include <thrust/transform_reduce.h>
#include <thrust/transform_scan.h>
#include <thrust/unique.h>

#include <simulator/device.hpp>

#include <cstring>

THRUST_NAMESPACE_BEGIN
namespace cuda_cub {
namespace simulated {

template <class Derived, class Work>
void run(execution_policy<Derived>& policy, const char* name, std::ptrdiff_t items, bool result_is_due,
         Work work) {
  const auto buffer = THRUST_NS_QUALIFIER::get_temporary_buffer<unsigned char>(policy, 256 + items);
  if (buffer.second == 0) throw system::detail::bad_alloc("get_temporary_buffer failed");
  cudaError_t status = ::simulator::device::launch_on_host(name, cuda_cub::stream(policy), [=]() mutable {
    std::memset(raw_pointer_cast(buffer.first), 0xA5, static_cast<std::size_t>(buffer.second));
    work();
  });
  if (status == cudaSuccess) {
    status = result_is_due ? cuda_cub::synchronize(policy) : cuda_cub::synchronize_optional(policy);
  }
  THRUST_NS_QUALIFIER::return_temporary_buffer(policy, buffer.first, buffer.second);
  cuda_cub::throw_on_error(status, name);
}

}  // namespace simulated

/// Like the original, it takes no temporary buffer.
template <class Derived, class In, class Size, class Visit>
In for_each_n(execution_policy<Derived>& policy, In first, Size count, Visit visit) {
  cudaError_t status =
      ::simulator::device::launch_on_host("cuda_cub::for_each_n", cuda_cub::stream(policy), [=]() mutable {
        for (Size i = 0; i < count; ++i) visit(first[i]);
      });
  if (status == cudaSuccess) status = cuda_cub::synchronize_optional(policy);
  cuda_cub::throw_on_error(status, "cuda_cub::for_each_n");
  return first + count;
}

template <class Derived, class In, class Visit>
In for_each(execution_policy<Derived>& policy, In first, In last, Visit visit) {
  return cuda_cub::for_each_n(policy, first, last - first, visit);
}

#define SIMULATOR_SORT(name)                                                                            \
  template <class Derived, class Keys, class... Rest>                                                   \
  void name(execution_policy<Derived>& policy, Keys first, Keys last, Rest... rest) {                   \
    simulated::run(policy, "cuda_cub::" #name, last - first, false,                                     \
                   [=] { THRUST_NS_QUALIFIER::name(THRUST_NS_QUALIFIER::seq, first, last, rest...); }); \
  }

#define SIMULATOR_SCAN(name)                                                                                 \
  template <class Derived, class In, class Out, class... Rest>                                               \
  Out name(execution_policy<Derived>& policy, In first, In last, Out out, Rest... rest) {                    \
    simulated::run(policy, "cuda_cub::" #name, last - first, false,                                          \
                   [=] { THRUST_NS_QUALIFIER::name(THRUST_NS_QUALIFIER::seq, first, last, out, rest...); }); \
    return out + (last - first);                                                                             \
  }

#define SIMULATOR_SCAN_BY_KEY(name)                                                                  \
  template <class Derived, class Keys, class In, class Out, class... Rest>                           \
  Out name(execution_policy<Derived>& policy, Keys first, Keys last, In in, Out out, Rest... rest) { \
    simulated::run(policy, "cuda_cub::" #name, last - first, false, [=] {                            \
      THRUST_NS_QUALIFIER::name(THRUST_NS_QUALIFIER::seq, first, last, in, out, rest...);            \
    });                                                                                              \
    return out + (last - first);                                                                     \
  }

#define SIMULATOR_WITH_RESULT(name)                                                               \
  template <class Derived, class In, class... Rest>                                               \
  auto name(execution_policy<Derived>& policy, In first, In last, Rest... rest) {                 \
    decltype(THRUST_NS_QUALIFIER::name(THRUST_NS_QUALIFIER::seq, first, last, rest...)) result{}; \
    simulated::run(policy, "cuda_cub::" #name, last - first, true, [&] {                          \
      result = THRUST_NS_QUALIFIER::name(THRUST_NS_QUALIFIER::seq, first, last, rest...);         \
    });                                                                                           \
    return result;                                                                                \
  }

SIMULATOR_SORT(sort)
SIMULATOR_SORT(stable_sort)
SIMULATOR_SORT(sort_by_key)
SIMULATOR_SORT(stable_sort_by_key)
SIMULATOR_SCAN(inclusive_scan)
SIMULATOR_SCAN(exclusive_scan)
SIMULATOR_SCAN(transform_inclusive_scan)
SIMULATOR_SCAN(transform_exclusive_scan)
SIMULATOR_SCAN(adjacent_difference)
SIMULATOR_SCAN_BY_KEY(inclusive_scan_by_key)
SIMULATOR_SCAN_BY_KEY(exclusive_scan_by_key)
SIMULATOR_WITH_RESULT(reduce)
SIMULATOR_WITH_RESULT(transform_reduce)
SIMULATOR_WITH_RESULT(inner_product)
SIMULATOR_WITH_RESULT(min_element)
SIMULATOR_WITH_RESULT(max_element)
SIMULATOR_WITH_RESULT(minmax_element)
SIMULATOR_WITH_RESULT(copy_if)
SIMULATOR_WITH_RESULT(remove_if)
SIMULATOR_WITH_RESULT(remove_copy_if)
SIMULATOR_WITH_RESULT(stable_partition)
SIMULATOR_WITH_RESULT(stable_partition_copy)
SIMULATOR_WITH_RESULT(unique)
SIMULATOR_WITH_RESULT(unique_copy)
SIMULATOR_WITH_RESULT(unique_by_key_copy)
SIMULATOR_WITH_RESULT(reduce_by_key)

#undef SIMULATOR_SORT
#undef SIMULATOR_SCAN
#undef SIMULATOR_SCAN_BY_KEY
#undef SIMULATOR_WITH_RESULT

}  // namespace cuda_cub
THRUST_NAMESPACE_END
