// The null stream means what the caller's compiler flags say, and shared code does not know them.
#pragma once

#include <thrustx/detail/gpu/qualifiers.hpp>
#include <thrustx/detail/namespace.cuh>

#include <cuda_runtime_api.h>

PPRIM_BEGIN_DETAIL

PPRIM_HOST_DEVICE cudaStream_t explicit_stream(cudaStream_t stream) {
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  return stream != nullptr ? stream : cudaStreamPerThread;
#else
  return stream != nullptr ? stream : cudaStreamLegacy;
#endif
}

PPRIM_END_DETAIL
