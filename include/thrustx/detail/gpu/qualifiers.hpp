// Where a function can run. A host compiler sees plain inline functions.
#pragma once

#ifdef __CUDACC__
#define PPRIM_DEVICE __device__ __forceinline__
#define PPRIM_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define PPRIM_DEVICE inline
#define PPRIM_HOST_DEVICE inline
#endif

// Stands before a host and device template that calls host functions in its host branch.
#ifdef __NVCC__
#define PPRIM_CALLS_HOST_CODE _Pragma("nv_exec_check_disable")
#else
#define PPRIM_CALLS_HOST_CODE
#endif
