// The inline namespace of everything that leads to a kernel.
//
// Two shared libraries that hold the same kernel symbol break each other's launches, so the name holds all
// that makes their code differ: our version, Thrust's and its namespace, `-rdc`, and the list of
// architectures.
#pragma once

#include <thrustx/detail/config.hpp>

#include <thrust/detail/config.h>
#include <thrust/version.h>

#if THRUST_VERSION < 200700
#error "pprim needs CCCL 2.7 or later: use CUDA 12.8 or later, or put a newer CCCL on the include path"
#endif

#ifdef THRUST_WRAPPED_NAMESPACE
#define PPRIM_THRUST_NAME PPRIM_JOIN(_, THRUST_WRAPPED_NAMESPACE, _thrust)
#else
#define PPRIM_THRUST_NAME _thrust
#endif

#ifdef __CUDACC_RDC__
#define PPRIM_IS_RELOCATABLE true
#define PPRIM_CODE_NAME _rdc_sm
#else
#define PPRIM_IS_RELOCATABLE false
#define PPRIM_CODE_NAME _sm
#endif

// The types that users pass between files leave the kernels' options out, so that those files link even if
// one comes from a host compiler.
#define PPRIM_INTERFACE_NAMESPACE PPRIM_JOIN(PPRIM_VERSION_NAMESPACE, PPRIM_THRUST_NAME, THRUST_VERSION)

#define PPRIM_BUILD_NAMESPACE PPRIM_JOIN(PPRIM_INTERFACE_NAMESPACE, PPRIM_CODE_NAME, __CUDA_ARCH_LIST__)

#define PPRIM_BEGIN_PUBLIC \
  namespace pprim {        \
  inline namespace PPRIM_BUILD_NAMESPACE {
#define PPRIM_END_PUBLIC \
  }                      \
  }

#define PPRIM_BEGIN_DETAIL  \
  namespace pprim::detail { \
  inline namespace PPRIM_BUILD_NAMESPACE {
#define PPRIM_END_DETAIL \
  }                      \
  }
