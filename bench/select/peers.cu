#include "select/calls.cuh"

#include <thrust/execution_policy.h>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_select.cuh>

namespace bench {
namespace {

// Where CUB leaves a result, and where the host reads it.
struct result_words {
  buffer on_device{2 * sizeof(u64)};
  u64* on_host = nullptr;

  result_words() { check(cudaMallocHost(&on_host, sizeof(u64))); }
};

const result_words& result() {
  static const auto* const words = new result_words;  // outlives the runtime
  return *words;
}

bool has_result(select_kind kind) { return kind < select_kind::sum_offsets; }

cudaError_t enqueue(const select_job& job, void* storage, std::size_t& bytes) {
  const auto n = static_cast<int>(job.n);
  auto* const word = result().on_device.data<u32>();
  cudaStream_t stream = main_stream();
  switch (job.kind) {
    case select_kind::reduce:
      return cub::DeviceReduce::Sum(storage, bytes, job.in, word, n, stream);
    case select_kind::copy_if:
      return cub::DeviceSelect::If(storage, bytes, job.in, job.out, word, n, is_below{job.threshold}, stream);
    case select_kind::copy_if_stencil:
      return cub::DeviceSelect::Flagged(storage, bytes, job.in, job.second, job.out, word, n, stream);
    case select_kind::unique_copy:
      return cub::DeviceSelect::Unique(storage, bytes, job.in, job.out, word, n, stream);
    case select_kind::unique_by_key_copy:
      return cub::DeviceSelect::UniqueByKey(storage, bytes, job.in, job.second, job.out, job.second_out, word,
                                            n, stream);
    case select_kind::reduce_by_key:
      return cub::DeviceReduce::ReduceByKey(storage, bytes, job.in, job.out, job.second, job.second_out, word,
                                            cuda::std::plus<>{}, n, stream);
    default:
      return cub::DeviceSegmentedReduce::Sum(storage, bytes, job.in, job.out, static_cast<int>(job.others),
                                             job.begins, job.ends, stream);
  }
}

}  // namespace

u64 thrust_select(const select_job& job, const policy_choice& choice) {
  return run_select(job, thrust::cuda::par_nosync(*choice.memory).on(choice.stream));
}

bool cub_has(select_kind kind) {
  return kind == select_kind::reduce || kind == select_kind::copy_if ||
         kind == select_kind::copy_if_stencil || kind == select_kind::unique_copy ||
         kind == select_kind::unique_by_key_copy || kind == select_kind::reduce_by_key || !has_result(kind);
}

void cub_select(const select_job& job, void* storage, std::size_t& bytes) {
  check(enqueue(job, storage, bytes));
  if (storage != nullptr && has_result(job.kind))
    copy_bytes(result().on_host, result().on_device.data(), sizeof(u32));
}

u64 cub_result(select_kind kind) { return has_result(kind) ? static_cast<u32>(*result().on_host) : 0; }

}  // namespace bench
