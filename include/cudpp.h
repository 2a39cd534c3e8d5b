/* CUDPP's plan interface on pprim's kernels, for C and C++. Link libcudpp; nvcc is not needed.
 *
 * - Data pointers point to device memory, unless a comment says otherwise. With n = 0, arrays may be null.
 * - A plan takes all its memory when it is made, on the current device. Its calls allocate nothing, return
 *   once their work is queued, and can be captured in a graph.
 * - Any thread may use any handle. Plans on different streams run at the same time.
 * - A call that is refused changes nothing. */
#ifndef PPRIM_CUDPP_H
#define PPRIM_CUDPP_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this is C, with CUDPP's names */
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum CUDPPResult {
  CUDPP_SUCCESS,
  CUDPP_ERROR_INVALID_HANDLE,         /* destroyed, made up, or from before a cudaDeviceReset */
  CUDPP_ERROR_ILLEGAL_CONFIGURATION,  /* also more than the plan holds, or a null or misaligned pointer */
  CUDPP_ERROR_INVALID_PLAN,           /* a plan for another algorithm */
  CUDPP_ERROR_INSUFFICIENT_RESOURCES, /* no memory */
  CUDPP_ERROR_UNKNOWN = 9999          /* any other failure of CUDA */
} CUDPPResult;

/* Without options, a plan goes forward, scans inclusively, and sorts pairs. */
typedef enum CUDPPOption {
  CUDPP_OPTION_FORWARD = 0x1,
  CUDPP_OPTION_BACKWARD = 0x2,
  CUDPP_OPTION_EXCLUSIVE = 0x4, /* from 0, 1, or the largest (MIN) or lowest (MAX) finite value */
  CUDPP_OPTION_INCLUSIVE = 0x8,
  CUDPP_OPTION_CTA_LOCAL = 0x10, /* ignored */
  CUDPP_OPTION_KEYS_ONLY = 0x20, /* wins over KEY_VALUE_PAIRS */
  CUDPP_OPTION_KEY_VALUE_PAIRS = 0x40
} CUDPPOption;

typedef enum CUDPPDatatype {
  CUDPP_CHAR,
  CUDPP_UCHAR,
  CUDPP_SHORT,
  CUDPP_USHORT,
  CUDPP_INT,
  CUDPP_UINT,
  CUDPP_FLOAT,
  CUDPP_DOUBLE,
  CUDPP_LONGLONG,
  CUDPP_ULONGLONG,
  CUDPP_DATATYPE_INVALID
} CUDPPDatatype;

typedef enum CUDPPOperator {
  CUDPP_ADD,
  CUDPP_MULTIPLY,
  CUDPP_MIN,
  CUDPP_MAX,
  CUDPP_OPERATOR_INVALID
} CUDPPOperator;

/* Only the algorithms that have a function below are offered. */
typedef enum CUDPPAlgorithm {
  CUDPP_SCAN,
  CUDPP_SEGMENTED_SCAN,
  CUDPP_COMPACT,
  CUDPP_REDUCE,
  CUDPP_SORT_RADIX,
  CUDPP_SORT_MERGE,
  CUDPP_SORT_STRING,
  CUDPP_SPMVMULT,
  CUDPP_RAND_MD5,
  CUDPP_TRIDIAGONAL,
  CUDPP_COMPRESS,
  CUDPP_LISTRANK,
  CUDPP_BWT,
  CUDPP_MTF,
  CUDPP_SA,
  CUDPP_MULTISPLIT,
  CUDPP_ALGORITHM_INVALID
} CUDPPAlgorithm;

typedef enum CUDPPBucketMapper {
  CUDPP_LSB_BUCKET_MAPPER,
  CUDPP_MSB_BUCKET_MAPPER,
  CUDPP_DEFAULT_BUCKET_MAPPER,
  CUDPP_CUSTOM_BUCKET_MAPPER
} CUDPPBucketMapper;

/* Fields and option bits that the algorithm has no use for may hold anything. */
typedef struct CUDPPConfiguration {
  CUDPPAlgorithm algorithm;
  CUDPPOperator op; /* for scans and reductions; a reduction takes one out of range for ADD */
  CUDPPDatatype datatype;
  unsigned int options;
  CUDPPBucketMapper bucket_mapper; /* never read */
} CUDPPConfiguration;

typedef size_t CUDPPHandle;

/* What a function that makes a handle stores when it fails. */
#define CUDPP_INVALID_HANDLE 0xC0DABAD1

/* A library instance holds nothing, and its plans outlive it. cudppDestroy takes a plan too. */
CUDPPResult cudppCreate(CUDPPHandle* library);
CUDPPResult cudppDestroy(CUDPPHandle library);

/* A plan for up to n items. Only CUDPP_SCAN uses rows (0 means 1) and pitch, which counts items. */
CUDPPResult cudppPlan(CUDPPHandle library, CUDPPHandle* plan, CUDPPConfiguration config, size_t n,
                      size_t rows, size_t pitch);

/* The plan's work in flight is not harmed. It succeeds during process exit too. */
CUDPPResult cudppDestroyPlan(CUDPPHandle plan);

/* Later calls on this plan or matrix go to `stream`, a cudaStream_t; before it, to the legacy default stream.
 * The plan's earlier work may still be in flight, and its earlier stream may have been destroyed. */
struct CUstream_st;
CUDPPResult cudppSetStream(CUDPPHandle plan, struct CUstream_st* stream);

/* In all three scans, out may be in. A nonzero flag marks a segment's leftmost item, in either direction. */
CUDPPResult cudppScan(CUDPPHandle plan, void* out, const void* in, size_t n);
CUDPPResult cudppMultiScan(CUDPPHandle plan, void* out, const void* in, size_t n, size_t rows);
CUDPPResult cudppSegmentedScan(CUDPPHandle plan, void* out, const void* in, const unsigned int* flags,
                               size_t n);

/* Keeps the items with a nonzero flag; backward, in reverse order. Always writes count, on the device. */
CUDPPResult cudppCompact(CUDPPHandle plan, void* out, size_t* count, const void* in,
                         const unsigned int* flags, size_t n);

/* Writes one result, on the device. Like an exclusive scan, it starts from the operator's identity. */
CUDPPResult cudppReduce(CUDPPHandle plan, void* out, const void* in, size_t n);

/* In place and stable, with values of 32 bits. Backward is the forward result reversed, ties too. */
CUDPPResult cudppRadixSort(CUDPPHandle plan, void* keys, void* values, size_t n);

/* The name of cudppRadixSort in CUDPP 2.0. */
CUDPPResult cudppSort(CUDPPHandle plan, void* keys, void* values, size_t n);

/* The sort of CUDPP 1.1, on a radix plan. It always ascends, by the low keyBits bits rounded up to a multiple
 * of 4, and keeps the higher ones. Floating-point keys, and up to 1,024 items, go by the whole key. */
CUDPPResult cudppSortByLowBits(CUDPPHandle plan, void* keys, void* values, int keyBits, size_t n);

/* In place, stable and ascending, whatever the options. Values have 32 bits, and move unless null. */
CUDPPResult cudppMergeSort(CUDPPHandle plan, void* keys, void* values, size_t n);

/* Copies a matrix in CSR form from three HOST arrays. rowStarts has only `rows` entries. */
CUDPPResult cudppSparseMatrix(CUDPPHandle library, CUDPPHandle* matrix, CUDPPConfiguration config,
                              size_t nonzeros, size_t rows, const void* values, const unsigned int* rowStarts,
                              const unsigned int* columns);
CUDPPResult cudppDestroySparseMatrix(CUDPPHandle matrix);

/* Adds the product of the matrix and x to y. The two vectors must not overlap. */
CUDPPResult cudppSparseMatrixVectorMultiply(CUDPPHandle matrix, void* y, const void* x);

/* Writes n unsigned numbers, each a function of the seed and its index. The seed starts at 0, and calls do
 * not advance it. */
CUDPPResult cudppRand(CUDPPHandle plan, void* out, size_t n);
CUDPPResult cudppRandSeed(CUDPPHandle plan, unsigned int seed);

#ifdef __cplusplus
}

/* The calls of CUDPP 1.1, which has no library instance. Callers may include this file inside extern "C". */
extern "C++" {

inline CUDPPResult cudppPlan(CUDPPHandle* plan, CUDPPConfiguration config, size_t n, size_t rows,
                             size_t pitch) {
  CUDPPHandle library;
  const CUDPPResult created = cudppCreate(&library);
  const CUDPPResult planned = cudppPlan(library, plan, config, n, rows, pitch);
  cudppDestroy(library);
  return created == CUDPP_SUCCESS ? planned : created;
}

inline CUDPPResult cudppSparseMatrix(CUDPPHandle* matrix, CUDPPConfiguration config, size_t nonzeros,
                                     size_t rows, const void* values, const unsigned int* rowStarts,
                                     const unsigned int* columns) {
  CUDPPHandle library;
  const CUDPPResult created = cudppCreate(&library);
  const CUDPPResult planned =
      cudppSparseMatrix(library, matrix, config, nonzeros, rows, values, rowStarts, columns);
  cudppDestroy(library);
  return created == CUDPP_SUCCESS ? planned : created;
}

inline CUDPPResult cudppSort(CUDPPHandle plan, void* keys, void* values, int keyBits, size_t n) {
  return cudppSortByLowBits(plan, keys, values, keyBits, n);
}
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming) */

#endif
