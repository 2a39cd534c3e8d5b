// Orders that pprim's radix sort can see through.
//
//     // By score, highest first, and then by id.
//     thrust::sort(pprim::par, first, last, pprim::by([] __host__ __device__(const hit& h) {
//       return thrust::make_tuple(pprim::descending(h.score), h.id);
//     }));
//
// Each field orders as it does alone: the two zeros of a float tie, and NaNs go to the ends by their sign.
#pragma once

#ifndef PPRIM_NO_SYSTEM_HEADER
#pragma GCC system_header
#endif
#include <thrustx/detail/prologue.hpp>

#include <thrustx/detail/sort/keys/orders.cuh>

#include <thrust/tuple.h>

PPRIM_BEGIN_PUBLIC

/// The comparator `projection(a) < projection(b)`, for any algorithm, `std::sort` included.
///
/// If the projection returns a number, or a tuple or pair of numbers, pprim's sorts are radix sorts. It may
/// read other arrays, which the sort must not write. It gets a copy of an item, may be called several times
/// for it, and must then return the same.
PPRIM_CALLS_HOST_CODE
template <class Projection>
PPRIM_HOST_DEVICE detail::sort::by_projection<Projection> by(Projection projection) {
#if defined(__CUDACC_EXTENDED_LAMBDA__) && !defined(__CUDA_ARCH__)
  static_assert(
      !__nv_is_extended_device_lambda_closure_type(Projection) ||
          __nv_is_extended_device_lambda_with_preserved_return_type(Projection),
      "pprim::by cannot see what a `__device__` lambda returns: write `-> Result` after its parameters, "
      "or make it `__host__ __device__`");
#endif
  return {projection};
}

/// As a projection's result, or as a field of it: reverses the order of `number`.
template <class Number>
PPRIM_HOST_DEVICE constexpr detail::sort::reversed<Number> descending(Number number) {
  return {number};
}

PPRIM_END_PUBLIC

#include <thrustx/detail/epilogue.hpp>
