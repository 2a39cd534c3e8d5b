// The namespace of Thrust's `less`, `plus` and the like, which are the defaults of its calls.
//
// Before version 3 they are Thrust's own templates, which a program may specialize. From then on they are
// aliases of libcu++'s, and later deprecated.
#pragma once

#include <thrustx/detail/namespace.cuh>

#include <thrust/functional.h>
#include <cuda/std/functional>

PPRIM_BEGIN_DETAIL

#if THRUST_VERSION < 300000
namespace functors = THRUST_NS_QUALIFIER;
#else
namespace functors = ::cuda::std;
#endif

PPRIM_END_DETAIL
