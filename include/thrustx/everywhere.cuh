// Sends all of a program's Thrust calls to pprim, with no change to its source:
//
//     nvcc -I<pprim>/include -include thrustx/everywhere.cuh ...
//     target_link_libraries(app PRIVATE pprim::everywhere)
//
// A call with no policy on device iterators, or with any policy that derives from Thrust's CUDA policy, then
// runs as under `pprim::par`. It keeps its stream, its choice to wait and its allocator. Without an allocator
// it takes the default pool, which the environment variable `PPRIM_POOL_LIMIT` bounds.
//
// - Overloads that a library wrote for its own policy still win. A `final` policy stays with Thrust.
// - Calls on the host, and the memory of `thrust::device_vector`, do not change.
// - The program loses the hidden wait for the device in the `cudaFree` of Thrust's temporaries.
// - Files built with and without this header link, and give right results. But the order of linking then
//   decides whose kernels run, so build the whole program with it.
#pragma once

// nvcc forces it into C and C++ files too, in which there is nothing to do.
#if defined(__CUDACC__) || defined(PPRIM_SIMULATOR)

#ifndef PPRIM_NO_SYSTEM_HEADER
#pragma GCC system_header
#endif
#include <thrustx/detail/prologue.hpp>

#include <thrust/version.h>

// It relies on how Thrust dispatches, which is no stable interface.
#if THRUST_VERSION >= 300700 && !defined(PPRIM_ALLOW_NEWER_THRUST)
#error \
    "<thrustx/everywhere.cuh> knows CCCL up to 3.6: use pprim::par, or define PPRIM_ALLOW_NEWER_THRUST to try it"
#endif

#include <thrustx/detail/dispatch/everywhere.cuh>
#include <thrustx/policy.cuh>

#include <thrustx/detail/epilogue.hpp>

#endif
