// Reductions: of one array, and of the products in each row of a sparse matrix.
#include "operators.cuh"
#include "policy.cuh"

#include <thrust/iterator/tabulate_output_iterator.h>
#include <thrust/iterator/transform_iterator.h>

namespace pprim::cudpp {

template <class T>
struct product_of_nonzero {
  const T* values;
  const unsigned* columns;
  const T* x;

  __host__ __device__ T operator()(std::ptrdiff_t nonzero) const {
    return multiply<T>{}(values[nonzero], x[columns[nonzero]]);
  }
};

template <class T>
struct add_to_row {
  T* y;

  __host__ __device__ void operator()(std::ptrdiff_t row, T sum) const { y[row] = add<T>{}(y[row], sum); }
};

void reduce(plan& on, void* out, const void* in, std::size_t n) {
  with_operator(on, [&](auto identity, auto op) {
    using number = decltype(identity);
    // Before CCCL 3.1 Thrust has no `reduce_into`, so this finds pprim's as Thrust would, by the policy's
    // type.
    auto policy = policy_of(on);
    const auto* const items = static_cast<const number*>(in);
    reduce_into(policy, items, items + n, static_cast<number*>(out), identity, op);
  });
}

void add_product(plan& on, void* y, const void* x) {
  with_number(on.item, [&](auto zero) {
    using number = decltype(zero);
    const product_of_nonzero<number> product{static_cast<const number*>(on.matrix.values), on.matrix.columns,
                                             static_cast<const number*>(x)};
    segmented_reduce(policy_of(on), offsets(on.matrix.row_offsets, on.most.rows, on.most.items),
                     thrust::make_transform_iterator(thrust::counting_iterator<std::ptrdiff_t>(0), product),
                     thrust::make_tabulate_output_iterator(add_to_row<number>{static_cast<number*>(y)}), zero,
                     add<number>{});
  });
}

}  // namespace pprim::cudpp
