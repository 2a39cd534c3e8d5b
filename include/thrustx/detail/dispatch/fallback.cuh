// The one way from an overload of ours to Thrust's kernels. Under `PPRIM_WARN_FALLBACK`, it warns and says
// why.
#pragma once

#include <thrustx/detail/namespace.cuh>

PPRIM_BEGIN_DETAIL
namespace dispatch {

// clang-format off
struct large_items {
  [[deprecated("pprim: Thrust's kernels run here, since the items or sums are too large for pprim's, which take "
               "896 bytes at most")]]
  static void warn() {}
};

struct uncopyable_needles {
  [[deprecated("pprim: Thrust's search runs here, since the needles cannot be copied")]]
  static void warn() {}
};
// clang-format on

#ifdef PPRIM_WARN_FALLBACK
// A compiler reports nothing from a system header. This line marker says that the rest of the file is none.
# 1 "thrustx/detail/dispatch/fallback.cuh"
#endif

/// Each `call` is a lambda, and so a type of its own, which gives each place and set of types one warning.
template <class Reason, class Call>
decltype(auto) fall_back(Call call) {
#ifdef PPRIM_WARN_FALLBACK
  Reason::warn();
#endif
  return call();
}

}  // namespace dispatch
PPRIM_END_DETAIL
