// Stream capture, and the graphs that it makes.

#include "runtime.hpp"

struct CUgraphExec_st {
  CUgraph_st graph;
  std::shared_ptr<void> alive;
  simulator::operation_ptr last_launch;
};

namespace simulator {
namespace {

bool forbids_unsafe_calls(const capture& active) {
  if (this_thread.capture_mode == cudaStreamCaptureModeRelaxed) return false;
  if (active.thread == this_thread.id) return active.mode != cudaStreamCaptureModeRelaxed;
  return active.mode == cudaStreamCaptureModeGlobal &&
         this_thread.capture_mode == cudaStreamCaptureModeGlobal;
}

void end_capture(capture& finished) {
  finished.ended = true;
  for (auto& [key, stream] : the_runtime().streams) {
    if (stream.capturing.get() != &finished) continue;
    stream.capturing.reset();
    stream.captured_nodes.clear();
  }
}

cudaError_t instantiate(const char* name, cudaGraphExec_t* instance, cudaGraph_t graph) {
  return runtime_call(name, [&](runtime& /*state*/) {
    if (graph == nullptr) return cudaErrorInvalidValue;
    // A graph's memory has fixed addresses, so two instances would share it.
    if (graph->allocations > 0 && !graph->instance.expired()) return cudaErrorNotSupported;
    *instance = new CUgraphExec_st{*graph, std::make_shared<bool>(), nullptr};
    graph->instance = (*instance)->alive;
    return cudaSuccess;
  });
}

}  // namespace

cudaError_t ruin(capture& ruined, cudaError_t error) {
  ruined.invalidated = true;
  return error;
}

cudaError_t check_capture_modes() {
  cudaError_t status = cudaSuccess;
  for (const auto& [key, stream] : the_runtime().streams) {
    if (stream.capturing && forbids_unsafe_calls(*stream.capturing)) status = ruin(*stream.capturing);
  }
  return status;
}

extern "C" {

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return runtime_call(__func__, [&](runtime& /*state*/) {
    std::swap(*mode, this_thread.capture_mode);
    return cudaSuccess;
  });
}

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, cudaStreamCaptureMode mode) {
  return runtime_call(__func__, [&](runtime& /*state*/) {
    stream_state& stream = find_stream(handle);
    if (stream.legacy) return cudaErrorStreamCaptureUnsupported;
    if (stream.capturing) return cudaErrorIllegalState;
    stream.capturing = std::make_shared<capture>(capture{{}, new_id(), stream.id, this_thread.id, mode});
    return cudaSuccess;
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t* graph) {
  return runtime_call(__func__, [&](runtime& state) {
    *graph = nullptr;
    const stream_state& stream = find_stream(handle);
    const std::shared_ptr<capture> active = stream.capturing;
    if (!active) return cudaErrorIllegalState;
    if (active->origin_stream != stream.id) return ruin(*active, cudaErrorStreamCaptureUnmatched);
    if (active->mode != cudaStreamCaptureModeRelaxed && active->thread != this_thread.id) {
      return ruin(*active, cudaErrorStreamCaptureWrongThread);
    }
    const bool joined = stream.captured_nodes.size() == active->graph.nodes.size();
    end_capture(*active);
    if (active->invalidated || !joined) {
      erase_where(state.allocations, [&](const allocation& each) { return each.capture_id == active->id; });
      return active->invalidated ? cudaErrorStreamCaptureInvalidated : cudaErrorStreamCaptureUnjoined;
    }
    *graph = new CUgraph_st(std::move(active->graph));
    return cudaSuccess;
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* instance, cudaGraph_t graph, unsigned long long /*flags*/) {
  return instantiate(__func__, instance, graph);
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* instance, cudaGraph_t graph,
                                          unsigned long long /*flags*/) {
  return instantiate(__func__, instance, graph);
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t instance, cudaStream_t handle) {
  return runtime_call(__func__, [&](runtime& /*state*/) {
    stream_state& stream = find_stream(handle);
    if (instance == nullptr) return cudaErrorInvalidValue;
    if (stream.capturing) return ruin(*stream.capturing);
    if (const cudaError_t error = check_takes_work(stream)) return error;
    const CUgraph_st& graph = instance->graph;
    if (instance->last_launch && graph.allocations > graph.releases) return cudaErrorInvalidValue;
    enqueue(stream, {}, instance->last_launch);  // the launches of one instance never overlap
    for (const work& node : graph.nodes) enqueue(stream, node);
    instance->last_launch = stream.last;
    return cudaSuccess;
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return runtime_call(__func__, [&](runtime& /*state*/) {
    if (graph == nullptr) return cudaErrorInvalidValue;
    delete graph;
    return cudaSuccess;
  });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t instance) {
  return runtime_call(__func__, [&](runtime& /*state*/) {
    if (instance == nullptr) return cudaErrorInvalidValue;
    delete instance;
    return cudaSuccess;
  });
}

}  // extern "C"
}  // namespace simulator
