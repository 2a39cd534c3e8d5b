#include "plan.hpp"

#include "algorithms.hpp"
#include "failure.hpp"

#include <algorithm>
#include <vector>

namespace pprim::cudpp {
namespace {

std::size_t scratch_bytes(const settings& chosen, const capacity& most) {
  if (chosen.algorithm == CUDPP_RAND_MD5) return 0;
  const std::size_t row_length = std::max(most.items, most.pitch);
  // No device holds an array whose size overflows.
  aligned_bytes(most.rows, std::max<std::size_t>(aligned_bytes(row_length, chosen.item.bytes), 1));
  if (chosen.algorithm == CUDPP_SORT_RADIX || chosen.algorithm == CUDPP_SORT_MERGE) {
    return sort_scratch_bytes(chosen, most.items);
  }
  return scan_scratch_bytes(chosen.item, most.rows * row_length, most.rows);
}

/// Copies on a stream of its own, which neither waits for the caller's work nor breaks a capture.
void upload(void* to, const void* from, std::size_t bytes) {
  const detail::relaxed_capture relaxed;
  cudaStream_t stream = nullptr;
  detail::check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "pprim: creating a stream");
  cudaError_t status = cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, stream);
  if (status == cudaSuccess) status = cudaStreamSynchronize(stream);
  detail::succeeded(cudaStreamDestroy(stream));
  detail::check(status, "pprim: copying a matrix");
}

}  // namespace

std::shared_ptr<plan> make_plan(const settings& chosen, capacity most) {
  require(chosen.algorithm != CUDPP_SPMVMULT);
  require(chosen.algorithm != CUDPP_COMPACT || most.rows <= 1);
  if (chosen.algorithm != CUDPP_SCAN || most.rows <= 1) most = {most.items};
  return std::make_shared<plan>(chosen, most, scratch_bytes(chosen, most), 0);
}

std::shared_ptr<plan> make_matrix(const settings& chosen, std::size_t nonzeros, std::size_t rows,
                                  const void* values, const unsigned* row_starts, const unsigned* columns) {
  require(chosen.algorithm == CUDPP_SPMVMULT && nonzeros > 0 && rows > 0);
  require(values != nullptr && row_starts != nullptr && columns != nullptr);
  const std::size_t columns_at = aligned_bytes(nonzeros, chosen.item.bytes);
  const std::size_t offsets_at = columns_at + aligned_bytes(nonzeros, sizeof(unsigned));
  const std::size_t bytes = offsets_at + aligned_bytes(rows, sizeof(std::size_t)) + sizeof(std::size_t);

  std::vector<std::size_t> offsets(rows + 1, nonzeros);
  std::copy_n(row_starts, rows, offsets.begin());
  require(std::is_sorted(offsets.begin(), offsets.end()));

  auto made = std::make_shared<plan>(chosen, capacity{nonzeros, rows},
                                     scan_scratch_bytes(chosen.item, nonzeros, rows), bytes);
  char* const constants = made->memory.constants();
  upload(constants, values, nonzeros * chosen.item.bytes);
  upload(constants + columns_at, columns, nonzeros * sizeof(unsigned));
  upload(constants + offsets_at, offsets.data(), offsets.size() * sizeof(std::size_t));
  made->matrix = {constants, reinterpret_cast<const std::size_t*>(constants + offsets_at),
                  reinterpret_cast<const unsigned*>(constants + columns_at)};
  return made;
}

}  // namespace pprim::cudpp
