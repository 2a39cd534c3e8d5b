// The rows fallback/<algorithm>/<items>: what pprim's policy costs where Thrust's own kernels run.
//
// Both sides are in this file, because they share every kernel.
#include "harness/contenders.hpp"
#include "harness/kernels.cuh"
#include "harness/row.hpp"

#include <thrustx/pprim.cuh>

#include <thrust/execution_policy.h>
#include <thrust/find.h>
#include <thrust/set_operations.h>

#include <string>

namespace bench {
namespace {

template <class Call>
speed_result against_arena(const workload& work, Call call) {
  const auto by_thrust = [&](const policy_choice& choice) {
    call(thrust::cuda::par_nosync(*choice.memory).on(choice.stream));
  };
  return {compare(work, {"pprim", [&] { call(pprim::par.on(main_stream())); }},
                  {thrust_contender(by_thrust, policy_kind::with_arena)}),
          {1.0, 0, 3}};
}

void fill_with_multiples(u32* items, std::size_t n, u32 factor) {
  for_each_index(n, [=] __device__(std::size_t i) { items[i] = static_cast<u32>(i) * factor; });
}

bool holds_multiples(const u32* items, std::size_t n, u32 factor) {
  return sum_over(n, [=] __device__(std::size_t i) { return items[i] == i * factor ? 0 : 1; }) == 0;
}

// Of the multiples of two and those of three.
speed_result measure_set_intersection(std::size_t n) {
  const buffer memory(3 * n * sizeof(u32));
  auto* const twos = memory.data<u32>();
  auto* const threes = twos + n;
  auto* const out = threes + n;
  fill_with_multiples(twos, n, 2);
  fill_with_multiples(threes, n, 3);
  const std::size_t sixes = (n + 2) / 3;
  u32* end = nullptr;
  return against_arena(
      {[&] { fill_with_multiples(out, n, 1); },
       [&] { return end == out + sixes && holds_multiples(out, sixes, 6); }},
      [&](auto policy) { end = thrust::set_intersection(policy, twos, twos + n, threes, threes + n, out); });
}

speed_result measure_find(std::size_t n) {
  const buffer memory(n * sizeof(u32));
  auto* const items = memory.data<u32>();
  fill_with_multiples(items, n, 1);
  const auto wanted = static_cast<u32>(n / 2);
  u32* found = nullptr;
  return against_arena({[&] { found = nullptr; }, [&] { return found == items + wanted; }},
                       [&](auto policy) { found = thrust::find(policy, items, items + n, wanted); });
}

void add_rows(row_list& rows, bool full) {
  const auto add = [&](const std::string& name, speed_result (*measure)(std::size_t)) {
    for (const std::size_t n : sizes({3000, 60'000, 1'500'000}, full, 1000, 20'000'000)) {
      rows.push_back({"fallback/" + name + "/" + std::to_string(n), [measure, n] { return measure(n); }});
    }
  };
  add("set_intersection", measure_set_intersection);
  add("find", measure_find);
}

const row_group group(add_rows);

}  // namespace
}  // namespace bench
