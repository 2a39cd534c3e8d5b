// What the overloads of selections and partitions have in common.
#pragma once

#include <thrustx/detail/dispatch/host_results.cuh>
#include <thrustx/detail/select/select.cuh>

#include <thrust/execution_policy.h>

PPRIM_BEGIN_DETAIL
namespace dispatch {

template <class Predicate>
select::item_test<Predicate> test_of(Predicate predicate) {
  return {predicate};
}

template <class Stencil, class Predicate>
auto test_of(Stencil stencil, Predicate predicate) {
  return select::stencil_test<decltype(detail::unwrap_input(stencil)), Predicate>{
      detail::unwrap_input(stencil), predicate};
}

/// Returns how many items it has kept. `test` is a predicate, or a stencil and a predicate.
template <class Derived, class In, class Kept, class Rejected, class... Test>
std::size_t select_on_host([[maybe_unused]] const char* name, policy_base<Derived>& policy, In first, In last,
                           select::keeping keeps, Kept kept, Rejected rejected, Test... test) {
  const nvtx_range range(name);
  const layout::whole all{dispatch::length(first, last)};
  const auto items_test = dispatch::test_of(test...);
  return dispatch::outputs_on_host(policy, all.length, [&](const device_info& device, u64* count) {
    return select::of_items(device, all, detail::unwrap_input(first), items_test, keeps, detail::unwrap(kept),
                            rejected, count);
  });
}

}  // namespace dispatch
PPRIM_END_DETAIL
