#include "cuda_handles.hpp"

#include <stdexcept>
#include <string>

namespace support {

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(std::string("a CUDA call of the test failed: ") + cudaGetErrorString(status));
  }
}

stream::stream() { check(cudaStreamCreateWithFlags(&handle_, cudaStreamNonBlocking)); }

stream::~stream() { cudaStreamDestroy(handle_); }

void stream::wait() const { check(cudaStreamSynchronize(handle_)); }

graph::graph(const stream& captured, const std::function<void()>& enqueue) {
  check(cudaStreamBeginCapture(captured.get(), cudaStreamCaptureModeGlobal));
  try {
    enqueue();
  } catch (...) {
    // A capture left open would fail every later test.
    if (cudaStreamEndCapture(captured.get(), &nodes_) == cudaSuccess) cudaGraphDestroy(nodes_);
    throw;
  }
  check(cudaStreamEndCapture(captured.get(), &nodes_));
  check(cudaGraphInstantiate(&executable_, nodes_, 0));
}

graph::~graph() {
  cudaGraphExecDestroy(executable_);
  cudaGraphDestroy(nodes_);
}

void graph::replay(const stream& on) const { check(cudaGraphLaunch(executable_, on.get())); }

}  // namespace support
