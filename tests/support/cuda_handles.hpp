// Owners of the CUDA objects that tests need.
#pragma once

#include <cuda_runtime.h>

#include <functional>

namespace support {

/// Throws `std::runtime_error`, which fails the test, unless a CUDA call of the test's own succeeded.
void check(cudaError_t status);

/// A non-blocking stream. Since the copies of a `device_array` do not wait for it, a call that should have
/// waited and did not leaves a wrong result.
class stream {
 public:
  stream();
  ~stream();
  stream(const stream&) = delete;
  stream& operator=(const stream&) = delete;

  [[nodiscard]] cudaStream_t get() const { return handle_; }
  void wait() const;

 private:
  cudaStream_t handle_ = nullptr;
};

/// What `enqueue` puts on a stream, captured in the strictest mode and ready to replay.
class graph {
 public:
  graph(const stream& captured, const std::function<void()>& enqueue);
  ~graph();
  graph(const graph&) = delete;
  graph& operator=(const graph&) = delete;

  [[nodiscard]] cudaGraph_t nodes() const { return nodes_; }
  /// Does not wait.
  void replay(const stream& on) const;

 private:
  cudaGraph_t nodes_ = nullptr;
  cudaGraphExec_t executable_ = nullptr;
};

}  // namespace support
