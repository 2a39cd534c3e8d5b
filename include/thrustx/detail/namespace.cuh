// The inline namespace of everything that leads to a kernel.
//
// Two shared libraries that hold the same kernel symbol break each other's launches, so the name holds all
// that makes their code differ: our version, Thrust's, and the list of architectures.
#pragma once

#include <thrustx/detail/config.hpp>

#include <thrust/detail/config.h>
#include <thrust/version.h>

#define PPRIM_BUILD_NAMESPACE \
  PPRIM_JOIN(PPRIM_VERSION_NAMESPACE, _thrust, THRUST_VERSION, _sm, __CUDA_ARCH_LIST__)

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
