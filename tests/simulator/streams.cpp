// Streams and events.

#include "fault.hpp"
#include "runtime.hpp"

namespace simulator {
namespace {

constexpr int any_device = -1;

stream_state& built_in_stream(int device, bool legacy) {
  const stream_key key{legacy ? cudaStreamLegacy : cudaStreamPerThread, device, legacy ? 0 : this_thread.id};
  const auto [place, is_new] = the_runtime().streams.try_emplace(key);
  stream_state& stream = place->second;
  if (is_new) {
    stream.id = new_id();
    stream.device = device;
    stream.legacy = legacy;
  }
  return stream;
}

event_state& find_event(cudaEvent_t handle) {
  const auto found = the_runtime().events.find(handle);
  if (found == the_runtime().events.end()) fault("an event was used after its destruction or a device reset");
  return found->second;
}

/// The capture that the legacy stream would wait for, if any.
capture* capture_blocking(const stream_state& stream) {
  if (!stream.legacy) return nullptr;
  for (const auto& [key, other] : the_runtime().streams) {
    if (other.capturing && other.blocking && other.device == stream.device) return other.capturing.get();
  }
  return nullptr;
}

/// What must end before the stream is idle.
std::vector<operation_ptr> outstanding(const stream_state& stream) {
  std::vector<operation_ptr> found;
  if (stream.last && !stream.last->done) found.push_back(stream.last);
  if (!stream.legacy) return found;
  for (const operation_ptr& each : the_runtime().queue.pending()) {
    if (each->blocks_legacy_stream && each->device == stream.device) found.push_back(each);
  }
  return found;
}

cudaError_t check_can_ask(stream_state& stream) {
  if (stream.capturing) return ruin(*stream.capturing);
  if (capture* blocking = capture_blocking(stream)) return ruin(*blocking, cudaErrorStreamCaptureImplicit);
  return check_capture_modes();
}

cudaError_t check_can_ask(const event_state& event) {
  if (event.capturing) return ruin(*event.capturing, cudaErrorCapturedEvent);
  return check_capture_modes();
}

cudaError_t ask_capture_status(const stream_state& stream, cudaStreamCaptureStatus* status) {
  if (capture_blocking(stream) != nullptr) return cudaErrorStreamCaptureImplicit;
  *status = cudaStreamCaptureStatusNone;
  if (stream.capturing) {
    *status =
        stream.capturing->invalidated ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
  }
  return cudaSuccess;
}

cudaError_t create_stream(const char* name, cudaStream_t* handle, unsigned flags) {
  return runtime_call(name, [&](runtime& state) {
    // The lowest free handle, so that a new stream takes that of a destroyed one.
    std::uint64_t number = 0;
    while (state.streams.count({make_handle<cudaStream_t>(number), any_device, 0}) != 0) ++number;
    *handle = make_handle<cudaStream_t>(number);
    stream_state& stream = state.streams[{*handle, any_device, 0}];
    stream.id = new_id();
    stream.device = this_thread.device;
    stream.blocking = (flags & cudaStreamNonBlocking) == 0;
    return cudaSuccess;
  });
}

cudaError_t create_event(const char* name, cudaEvent_t* handle) {
  return runtime_call(name, [&](runtime& state) {
    *handle = make_handle<cudaEvent_t>(new_id());
    state.events[*handle].device = this_thread.device;
    return cudaSuccess;
  });
}

}  // namespace

stream_state& find_stream(cudaStream_t handle) {
  if (handle == nullptr || handle == cudaStreamLegacy) return built_in_stream(this_thread.device, true);
  if (handle == cudaStreamPerThread) return built_in_stream(this_thread.device, false);
  const auto found = the_runtime().streams.find({handle, any_device, 0});
  if (found == the_runtime().streams.end())
    fault("a stream was used after its destruction or a device reset");
  return found->second;
}

cudaError_t check_takes_work(stream_state& stream) {
  if (capture* blocking = capture_blocking(stream)) return ruin(*blocking, cudaErrorStreamCaptureImplicit);
  return stream.capturing && stream.capturing->invalidated ? cudaErrorStreamCaptureInvalidated : cudaSuccess;
}

operation_ptr enqueue(stream_state& stream, work what, const operation_ptr& also_after) {
  auto next = std::make_shared<operation>();
  next->what = std::move(what);
  next->device = stream.device;
  next->blocks_legacy_stream = stream.blocking && !stream.legacy;
  next->after = outstanding(stream);
  if (also_after) next->after.push_back(also_after);
  if (next->blocks_legacy_stream) {
    if (const operation_ptr& legacy = built_in_stream(stream.device, true).last)
      next->after.push_back(legacy);
  }
  the_runtime().queue.push(next);
  return stream.last = next;
}

cudaError_t submit(stream_state& stream, work what) {
  if (const cudaError_t error = check_takes_work(stream)) return error;
  if (stream.capturing) {
    CUgraph_st& graph = stream.capturing->graph;
    stream.captured_nodes.insert(graph.nodes.size());
    graph.nodes.push_back(std::move(what));
  } else {
    enqueue(stream, std::move(what));
  }
  return cudaSuccess;
}

void wait_for(const std::vector<operation_ptr>& targets) {
  runtime& state = the_runtime();
  ++state.seen.counts.host_waits;
  state.queue.finish(targets, state.speed != pace::late);
  trim_pools_to_thresholds();
}

void wait_for_device(int device) {
  std::vector<operation_ptr> targets;
  for (const operation_ptr& each : the_runtime().queue.pending()) {
    if (each->device == device) targets.push_back(each);
  }
  wait_for(targets);
}

extern "C" {

cudaError_t cudaStreamCreate(cudaStream_t* handle) {
  return create_stream(__func__, handle, cudaStreamDefault);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* handle, unsigned flags) {
  return create_stream(__func__, handle, flags);
}

cudaError_t cudaStreamDestroy(cudaStream_t handle) {
  return runtime_call(__func__, [&](runtime& state) {
    const stream_state& stream = find_stream(handle);
    if (stream.capturing) ruin(*stream.capturing);
    return state.streams.erase({handle, any_device, 0}) == 1 ? cudaSuccess : cudaErrorInvalidResourceHandle;
  });
}

cudaError_t cudaStreamGetId(cudaStream_t handle, unsigned long long* id) {
  return runtime_call(__func__, [&](runtime& /*state*/) {
    const stream_state& stream = find_stream(handle);
    if (stream.capturing) return ruin(*stream.capturing);
    *id = stream.id;
    return cudaSuccess;
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t handle, cudaStreamCaptureStatus* status) {
  return runtime_call(__func__,
                      [&](runtime& /*state*/) { return ask_capture_status(find_stream(handle), status); });
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t handle, cudaStreamCaptureStatus* status,
                                     unsigned long long* id, cudaGraph_t* /*graph*/,
                                     const cudaGraphNode_t** /*dependencies*/,
#if CUDART_VERSION >= 13000
                                     const cudaGraphEdgeData** /*edges*/,
#endif
                                     std::size_t* /*dependency_count*/) {
  return runtime_call(__func__, [&](runtime& /*state*/) {
    const stream_state& stream = find_stream(handle);
    if (stream.capturing && id != nullptr) *id = stream.capturing->id;
    return ask_capture_status(stream, status);
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle) {
  return runtime_call(__func__, [&](runtime& /*state*/) {
    stream_state& stream = find_stream(handle);
    if (const cudaError_t error = check_can_ask(stream)) return error;
    wait_for(outstanding(stream));
    return cudaSuccess;
  });
}

cudaError_t cudaStreamQuery(cudaStream_t handle) {
  return runtime_call(__func__, [&](runtime& /*state*/) {
    stream_state& stream = find_stream(handle);
    if (const cudaError_t error = check_can_ask(stream)) return error;
    return outstanding(stream).empty() ? cudaSuccess : cudaErrorNotReady;
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t awaited, unsigned /*flags*/) {
  return runtime_call(__func__, [&](runtime& /*state*/) {
    stream_state& stream = find_stream(handle);
    const event_state& event = find_event(awaited);
    if (const cudaError_t error = check_takes_work(stream)) return error;
    if (!event.capturing) {
      if (stream.capturing)
        return event.last ? ruin(*stream.capturing, cudaErrorStreamCaptureIsolation) : cudaSuccess;
      enqueue(stream, {}, event.last);
      return cudaSuccess;
    }
    if (event.capturing->ended) return cudaErrorInvalidValue;
    if (stream.legacy) return ruin(*event.capturing, cudaErrorStreamCaptureImplicit);
    if (stream.capturing && stream.capturing != event.capturing) {
      return ruin(*stream.capturing, cudaErrorStreamCaptureMerge);
    }
    stream.capturing = event.capturing;
    stream.captured_nodes.insert(event.captured_nodes.begin(), event.captured_nodes.end());
    return cudaSuccess;
  });
}

cudaError_t cudaEventCreate(cudaEvent_t* handle) { return create_event(__func__, handle); }

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* handle, unsigned /*flags*/) {
  return create_event(__func__, handle);
}

cudaError_t cudaEventDestroy(cudaEvent_t handle) {
  return runtime_call(__func__, [&](runtime& state) {
    find_event(handle);
    state.events.erase(handle);
    return cudaSuccess;
  });
}

cudaError_t cudaEventRecord(cudaEvent_t handle, cudaStream_t recorded) {
  return runtime_call(__func__, [&](runtime& /*state*/) {
    event_state& event = find_event(handle);
    stream_state& stream = find_stream(recorded);
    if (event.device != stream.device) return cudaErrorInvalidResourceHandle;
    if (const cudaError_t error = check_takes_work(stream)) return error;
    event.last = stream.capturing ? nullptr : enqueue(stream, {});
    event.capturing = stream.capturing;
    event.captured_nodes = stream.captured_nodes;
    return cudaSuccess;
  });
}

cudaError_t cudaEventQuery(cudaEvent_t handle) {
  return runtime_call(__func__, [&](runtime& /*state*/) {
    const event_state& event = find_event(handle);
    if (const cudaError_t error = check_can_ask(event)) return error;
    return !event.last || event.last->done ? cudaSuccess : cudaErrorNotReady;
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t handle) {
  return runtime_call(__func__, [&](runtime& /*state*/) {
    const event_state& event = find_event(handle);
    if (const cudaError_t error = check_can_ask(event)) return error;
    if (event.last) wait_for({event.last});
    return cudaSuccess;
  });
}

}  // extern "C"
}  // namespace simulator
