// The rows fallback/<algorithm>/<items>: what pprim's policy costs where Thrust's own kernels run.
//
// Both sides are in this file, because they share every kernel.
#include "harness/contenders.hpp"
#include "harness/kernels.cuh"
#include "harness/row.hpp"
#include "sort/data.hpp"

#include <thrustx/pprim.cuh>

#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/sort.h>
#include <thrust/unique.h>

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

// Both selections keep one item of every three, which leaves 0, 3, 6 and so on.
void fill(u32* items, std::size_t n, u32 run_length) {
  for_each_index(n, [=] __device__(std::size_t i) { items[i] = static_cast<u32>(i - i % run_length); });
}

bool holds_multiples_of_three(const u32* first, const u32* last, std::size_t input_items) {
  const std::size_t n = (input_items + 2) / 3;
  return last == first + n &&
         sum_over(n, [=] __device__(std::size_t i) { return first[i] == 3 * i ? 0 : 1; }) == 0;
}

struct is_multiple_of_three {
  __host__ __device__ bool operator()(u32 item) const { return item % 3 == 0; }
};

// The order of `less`, in a type that pprim cannot see through.
struct users_order {
  __host__ __device__ bool operator()(u32 a, u32 b) const { return a < b; }
};

speed_result measure_unique(std::size_t n) {
  const buffer memory(n * sizeof(u32));
  auto* const items = memory.data<u32>();
  u32* end = nullptr;
  return against_arena({[&] { fill(items, n, 3); }, [&] { return holds_multiples_of_three(items, end, n); }},
                       [&](auto policy) { end = thrust::unique(policy, items, items + n); });
}

speed_result measure_copy_if(std::size_t n) {
  const buffer memory(2 * n * sizeof(u32));
  auto* const in = memory.data<u32>();
  auto* const out = in + n;
  u32* end = nullptr;
  return against_arena(
      {[&] { fill(in, 2 * n, 1); }, [&] { return holds_multiples_of_three(out, end, n); }},
      [&](auto policy) { end = thrust::copy_if(policy, in, in + n, out, is_multiple_of_three{}); });
}

speed_result measure_comparator_sort(std::size_t n) {
  const sort_data data(sort_kind::keys_u32, key_shape::uniform, n);
  auto* const keys = static_cast<u32*>(data.job().keys);
  return against_arena(data.work(),
                       [&](auto policy) { thrust::sort(policy, keys, keys + n, users_order{}); });
}

void add_rows(row_list& rows, bool full) {
  const auto add = [&](const std::string& name, speed_result (*measure)(std::size_t)) {
    for (const std::size_t n : sizes({3000, 60'000, 1'500'000}, full, 1000, 20'000'000)) {
      rows.push_back({"fallback/" + name + "/" + std::to_string(n), [measure, n] { return measure(n); }});
    }
  };
  add("unique", measure_unique);
  add("copy_if", measure_copy_if);
  add("comparator_sort", measure_comparator_sort);
}

const row_group group(add_rows);

}  // namespace
}  // namespace bench
