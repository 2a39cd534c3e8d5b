// The C functions: each checks its handle and its arguments, and turns exceptions into results.
#include <cudpp.h>

#include "algorithms.hpp"
#include "failure.hpp"
#include "handles.hpp"

#include <new>
#include <stdexcept>

namespace {

namespace cudpp = pprim::cudpp;
namespace handles = cudpp::handles;
using cudpp::plan;
using cudpp::require;

template <class Work>
CUDPPResult result_of(Work work) noexcept {
  try {
    work();
    return CUDPP_SUCCESS;
  } catch (const cudpp::failure& failed) {
    return failed.result;
  } catch (const std::bad_alloc&) {
    return CUDPP_ERROR_INSUFFICIENT_RESOURCES;
  } catch (...) {
    return CUDPP_ERROR_UNKNOWN;
  }
}

template <class Make>
CUDPPResult make_handle(CUDPPHandle* handle, Make make) {
  return result_of([&] {
    require(handle != nullptr);
    *handle = CUDPP_INVALID_HANDLE;
    try {
      *handle = make();
    } catch (const std::invalid_argument&) {
      throw std::bad_alloc();  // the size of the scratch overflows
    }
  });
}

template <class Work>
CUDPPResult with_any_plan(CUDPPHandle handle, Work work) {
  return result_of([&] {
    const std::shared_ptr<plan> found = handles::find_plan(handle);
    const std::lock_guard<std::mutex> lock(found->calling);
    const cudpp::home_scope scope(found->memory.home());
    work(*found);
  });
}

/// For a call on `n` items.
template <class Work>
CUDPPResult with_plan(CUDPPHandle handle, CUDPPAlgorithm algorithm, size_t n, Work work) {
  return with_any_plan(handle, [&](plan& on) {
    require(on.algorithm == algorithm, CUDPP_ERROR_INVALID_PLAN);
    require(n <= on.most.items);
    work(on);
  });
}

// A kernel that met a misaligned address would end the whole context.
void require_array(const void* array, size_t n, size_t item_bytes) {
  require(n == 0 || (array != nullptr && reinterpret_cast<std::uintptr_t>(array) % item_bytes == 0));
}

/// Checks the arrays of a sort, and returns the values that move.
unsigned* checked_values(const plan& on, const void* keys, void* values, size_t n) {
  require_array(keys, n, on.item.bytes);
  if (on.algorithm == CUDPP_SORT_MERGE ? values == nullptr : on.keys_only) return nullptr;
  require_array(values, n, sizeof(unsigned));
  return static_cast<unsigned*>(values);
}

}  // namespace

CUDPPResult cudppCreate(CUDPPHandle* library) { return make_handle(library, handles::add_library); }

CUDPPResult cudppDestroy(CUDPPHandle library) {
  return result_of([&] { handles::remove(library); });
}

CUDPPResult cudppPlan(CUDPPHandle library, CUDPPHandle* plan, CUDPPConfiguration config, size_t n,
                      size_t rows, size_t pitch) {
  return make_handle(plan, [&] {
    handles::require_library(library);
    return handles::add_plan(cudpp::make_plan(cudpp::settings_of(config), {n, rows, pitch}));
  });
}

CUDPPResult cudppDestroyPlan(CUDPPHandle plan) {
  return result_of([&] {
    handles::find_plan(plan);
    handles::remove(plan);
  });
}

CUDPPResult cudppSetStream(CUDPPHandle handle, cudaStream_t stream) {
  return with_any_plan(handle, [&](plan& on) { on.memory.move_to(stream); });
}

CUDPPResult cudppScan(CUDPPHandle plan, void* out, const void* in, size_t n) {
  return cudppMultiScan(plan, out, in, n, 1);
}

CUDPPResult cudppMultiScan(CUDPPHandle handle, void* out, const void* in, size_t n, size_t rows) {
  return with_plan(handle, CUDPP_SCAN, n, [&](plan& on) {
    require(rows <= on.most.rows && (rows <= 1 || n <= on.most.pitch));
    require_array(out, n * rows, on.item.bytes);
    require_array(in, n * rows, on.item.bytes);
    if (n * rows > 0) cudpp::scan(on, out, in, n, rows);
  });
}

CUDPPResult cudppSegmentedScan(CUDPPHandle handle, void* out, const void* in, const unsigned* flags,
                               size_t n) {
  return with_plan(handle, CUDPP_SEGMENTED_SCAN, n, [&](plan& on) {
    require_array(out, n, on.item.bytes);
    require_array(in, n, on.item.bytes);
    require_array(flags, n, sizeof(*flags));
    cudpp::segmented_scan(on, out, in, flags, n);
  });
}

CUDPPResult cudppCompact(CUDPPHandle handle, void* out, size_t* count, const void* in, const unsigned* flags,
                         size_t n) {
  return with_plan(handle, CUDPP_COMPACT, n, [&](plan& on) {
    require_array(out, n, on.item.bytes);
    require_array(count, 1, sizeof(*count));
    require_array(in, n, on.item.bytes);
    require_array(flags, n, sizeof(*flags));
    cudpp::compact(on, out, count, in, flags, n);
  });
}

CUDPPResult cudppReduce(CUDPPHandle handle, void* out, const void* in, size_t n) {
  return with_plan(handle, CUDPP_REDUCE, n, [&](plan& on) {
    if (n == 0 && out == nullptr) return;
    require_array(out, 1, on.item.bytes);
    require_array(in, n, on.item.bytes);
    cudpp::reduce(on, out, in, n);
  });
}

CUDPPResult cudppRadixSort(CUDPPHandle handle, void* keys, void* values, size_t n) {
  return with_plan(handle, CUDPP_SORT_RADIX, n,
                   [&](plan& on) { cudpp::sort(on, keys, checked_values(on, keys, values, n), n); });
}

CUDPPResult cudppSort(CUDPPHandle plan, void* keys, void* values, size_t n) {
  return cudppRadixSort(plan, keys, values, n);
}

CUDPPResult cudppSortByLowBits(CUDPPHandle handle, void* keys, void* values, int key_bits, size_t n) {
  return with_plan(handle, CUDPP_SORT_RADIX, n, [&](plan& on) {
    require(key_bits >= 0);
    cudpp::sort_by_low_bits(on, keys, checked_values(on, keys, values, n), key_bits, n);
  });
}

CUDPPResult cudppMergeSort(CUDPPHandle handle, void* keys, void* values, size_t n) {
  return with_plan(handle, CUDPP_SORT_MERGE, n,
                   [&](plan& on) { cudpp::sort(on, keys, checked_values(on, keys, values, n), n); });
}

CUDPPResult cudppSparseMatrix(CUDPPHandle library, CUDPPHandle* matrix, CUDPPConfiguration config,
                              size_t nonzeros, size_t rows, const void* values, const unsigned* row_starts,
                              const unsigned* columns) {
  return make_handle(matrix, [&] {
    handles::require_library(library);
    return handles::add_plan(
        cudpp::make_matrix(cudpp::settings_of(config), nonzeros, rows, values, row_starts, columns));
  });
}

CUDPPResult cudppDestroySparseMatrix(CUDPPHandle matrix) {
  return result_of([&] {
    require(handles::find_plan(matrix)->algorithm == CUDPP_SPMVMULT, CUDPP_ERROR_INVALID_PLAN);
    handles::remove(matrix);
  });
}

CUDPPResult cudppSparseMatrixVectorMultiply(CUDPPHandle matrix, void* y, const void* x) {
  return with_plan(matrix, CUDPP_SPMVMULT, 0, [&](plan& on) {
    require_array(y, on.most.rows, on.item.bytes);
    require_array(x, 1, on.item.bytes);
    cudpp::add_product(on, y, x);
    on.memory.record_use();
  });
}

CUDPPResult cudppRand(CUDPPHandle handle, void* out, size_t n) {
  return with_plan(handle, CUDPP_RAND_MD5, n, [&](plan& on) {
    require_array(out, n, sizeof(unsigned));
    cudpp::fill_random(on, static_cast<unsigned*>(out), n);
  });
}

CUDPPResult cudppRandSeed(CUDPPHandle handle, unsigned seed) {
  return with_plan(handle, CUDPP_RAND_MD5, 0, [&](plan& on) { on.seed = seed; });
}
