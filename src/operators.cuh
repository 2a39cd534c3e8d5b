// The four operators on the ten datatypes, as 18 types instead of 40.
//
// Sums and products of signed integers have the bits of unsigned ones. `MIN` and `MAX` are one operator, to
// which the sign and the direction are run-time values.
#pragma once

#include "settings.hpp"

#include <cuda_runtime_api.h>

#include <cmath>
#include <limits>
#include <type_traits>

namespace pprim::cudpp {

template <class T>
struct add {
  __host__ __device__ T operator()(T left, T right) const { return static_cast<T>(left + right); }
};

template <class T>
struct multiply {
  // Narrow words would be promoted to `int`, whose overflow is undefined.
  __host__ __device__ T operator()(T left, T right) const {
    return static_cast<T>(static_cast<std::common_type_t<T, unsigned>>(left) * right);
  }
};

/// The word that is lower once the bits of `flip` are inverted in both.
template <class Word>
struct extreme_integer {
  Word flip;

  __host__ __device__ Word operator()(Word left, Word right) const {
    return (right ^ flip) < (left ^ flip) ? right : left;
  }
};

/// A NaN loses against any number, which keeps the operator associative.
template <class Float>
struct extreme_float {
  bool is_max;

  __host__ __device__ Float operator()(Float left, Float right) const {
    return is_max ? std::fmax(left, right) : std::fmin(left, right);
  }
};

/// Calls `use(identity, op)`. The identity has the type in which the kernels see the items.
template <class Use>
void with_operator(const settings& chosen, Use use) {
  with_number(chosen.item, [&](auto zero) {
    using number = decltype(zero);
    using limits = std::numeric_limits<number>;
    const bool is_max = chosen.op == CUDPP_MAX;
    if (chosen.op == CUDPP_ADD) {
      use(zero, add<number>{});
    } else if (chosen.op == CUDPP_MULTIPLY) {
      use(number{1}, multiply<number>{});
    } else if constexpr (std::is_floating_point_v<number>) {
      use(is_max ? limits::lowest() : limits::max(), extreme_float<number>{is_max});
    } else {
      const number sign = chosen.item.is_signed ? limits::max() / 2 + 1 : 0;
      const auto flip = static_cast<number>(is_max ? ~sign : sign);
      use(static_cast<number>(~flip), extreme_integer<number>{flip});
    }
  });
}

}  // namespace pprim::cudpp
