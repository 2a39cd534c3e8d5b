// The CUDA context in which a plan was made, and guards for the calling thread's CUDA state.
#pragma once

#include <cuda_runtime_api.h>

#include <optional>

namespace pprim::cudpp {

struct context {
  int device;
  unsigned long long id;  // `cudaDeviceReset` ends a context, and the next one has another

  static context current();
};

/// Makes a context current while it lives. Throws if the context has ended, or CUDA has unloaded.
class context_scope {
 public:
  explicit context_scope(const context& wanted);
  ~context_scope() { restore(); }
  context_scope(const context_scope&) = delete;
  context_scope& operator=(const context_scope&) = delete;

 private:
  void restore() noexcept;

  std::optional<int> device_before_;
};

/// While it lives, this thread may allocate and wait without breaking a graph capture.
class relaxed_capture {
 public:
  relaxed_capture();
  ~relaxed_capture();
  relaxed_capture(const relaxed_capture&) = delete;
  relaxed_capture& operator=(const relaxed_capture&) = delete;

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

}  // namespace pprim::cudpp
