// A scan, a sort, a segmented call and one of Thrust's own algorithms, at a size for each method.
#include "calls.hpp"

#include <thrustx/pprim.cuh>

#include <thrust/reduce.h>

#if THRUST_VERSION >= 300200
#include <cuda/buffer>
#endif

#include <algorithm>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

#ifndef CALLS
#define CALLS first_calls
#endif

#if THRUST_VERSION < 300000
// Thrust's functors are then its own templates, and a call's default must find a program's specialization.
struct without_operators {
  int number;
};

THRUST_NAMESPACE_BEGIN
template <>
struct less<without_operators> {
  __host__ __device__ bool operator()(without_operators a, without_operators b) const {
    return a.number < b.number;
  }
};
THRUST_NAMESPACE_END

inline without_operators* least_of_two(without_operators* items) {
  return THRUST_NS_QUALIFIER::min_element(pprim::par, items, items + 2);
}
#endif

namespace {

namespace maybe_wrapped = THRUST_NS_QUALIFIER;
using items = std::vector<unsigned>;

void require(bool holds, const std::string& what) {
  if (!holds) throw std::runtime_error(what);
}

void check(cudaError_t status) { require(status == cudaSuccess, cudaGetErrorString(status)); }

std::shared_ptr<unsigned> to_device(const items& from) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, from.size() * sizeof(unsigned)));
  std::shared_ptr<unsigned> copy(static_cast<unsigned*>(memory), cudaFree);
  check(cudaMemcpy(memory, from.data(), from.size() * sizeof(unsigned), cudaMemcpyHostToDevice));
  return copy;
}

void require_items(const unsigned* on_device, const items& expected, const std::string& call) {
  items actual(expected.size());
  check(cudaMemcpy(actual.data(), on_device, actual.size() * sizeof(unsigned), cudaMemcpyDeviceToHost));
  require(actual == expected, call + " is wrong, with " + std::to_string(expected.size()) + " results");
}

/// `n` is even.
void check_calls(unsigned n) {
  items keys(n);
  items order(n);
  std::iota(order.begin(), order.end(), 0U);
  std::transform(order.begin(), order.end(), keys.begin(), [](unsigned i) { return i / 2 * 0x9E3779B9U; });
  const auto key_memory = to_device(keys);
  const auto value_memory = to_device(order);
  const auto result_memory = to_device(items(n));
  unsigned* d_keys = key_memory.get();
  unsigned* d_results = result_memory.get();

  items sums(n);
  std::partial_sum(keys.begin(), keys.end(), sums.begin());
  maybe_wrapped::inclusive_scan(pprim::par_nosync, d_keys, d_keys + n, d_results);
  require_items(d_results, sums, "inclusive_scan");

  pprim::segmented_reduce(pprim::par, pprim::rows(2, n / 2, n / 2), d_keys, d_results);
  require_items(d_results, {sums[(n / 2) - 1], sums.back() - sums[(n / 2) - 1]}, "segmented_reduce");

  require(maybe_wrapped::reduce(pprim::par, d_keys, d_keys + n) == sums.back(), "reduce is wrong");

  std::sort(order.begin(), order.end(),
            [&](unsigned a, unsigned b) { return keys[a] != keys[b] ? keys[a] < keys[b] : a < b; });
  maybe_wrapped::sort_by_key(pprim::par, d_keys, d_keys + n, value_memory.get());
  require_items(value_memory.get(), order, "sort_by_key");
}

void check_arrays() {
  const pprim::vector<unsigned> ones(1000, 1);
  pprim::buffer<unsigned> sums(ones.size(), nullptr);
  maybe_wrapped::inclusive_scan(pprim::par, ones.begin(), ones.end(), sums.begin());
  require_items(sums.data() + 999, {1000}, "a scan of arrays");
#if THRUST_VERSION >= 300200
  const std::size_t before = pprim::default_pool().stats().in_use;
  const cuda::device_buffer<char> other(cuda::stream_ref(cudaStreamLegacy), pprim::default_pool(), 512,
                                        cuda::no_init);
  require(pprim::default_pool().stats().in_use == before + 512, "cuda::buffer does not use the pool");
#elif defined(LIBCUDACXX_ENABLE_EXPERIMENTAL_MEMORY_RESOURCE)
  static_assert(cuda::mr::async_resource_with<pprim::pool, cuda::mr::device_accessible>);
#endif
}

/// A wrapped Thrust has a `system_error` of its own. A wait on a stream that is captured is an error.
void check_error_type() {
  const auto data = to_device(items(100));
  bool is_caught = false;
  check(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeRelaxed));
  try {
    maybe_wrapped::inclusive_scan(pprim::par.on(cudaStreamPerThread), data.get(), data.get() + 100,
                                  data.get());
  } catch (const maybe_wrapped::system_error&) {
    is_caught = true;
  }
  cudaGraph_t graph = nullptr;
  require(cudaStreamEndCapture(cudaStreamPerThread, &graph) != cudaSuccess && is_caught,
          "no error was thrown");
  static_cast<void>(cudaGetLastError());
}

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
void check_default_stream() {
  const auto data = to_device(items(100));
  cudaGraph_t graph = nullptr;
  std::size_t nodes = 0;
  check(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  maybe_wrapped::inclusive_scan(pprim::par_nosync, data.get(), data.get() + 100, data.get());
  check(cudaStreamEndCapture(cudaStreamPerThread, &graph));
  check(cudaGraphGetNodes(graph, nullptr, &nodes));
  check(cudaGraphDestroy(graph));
  require(nodes > 0, "the default stream is not the thread's own");
}
#endif

}  // namespace

const void* CALLS() {
  for (const unsigned n : {1000U, 5000U, 100'000U, 3'000'000U}) check_calls(n);
  check_arrays();
  check_error_type();
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  check_default_stream();
#endif
  return &pprim::default_pool();
}
