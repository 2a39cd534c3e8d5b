// The state of the simulated CUDA runtime, and what its calls share. One lock guards all of it. No thread of
// a kernel outlives a runtime call, so any host thread can run any queued work.
#pragma once

#include <simulator/simulator.hpp>

#include <array>
#include <limits>
#include <map>
#include <tuple>
#include <unordered_set>

#include "buffer.hpp"
#include "fair_lock.hpp"
#include "work_queue.hpp"

struct CUgraph_st {
  std::vector<simulator::work> nodes;  // in the order of capture, which is one that the dependencies allow
  int allocations = 0;
  int releases = 0;
  std::weak_ptr<void> instance;
};

namespace simulator {

inline constexpr std::size_t shared_without_opt_in = std::size_t{48} << 10;

struct capture {
  CUgraph_st graph;
  std::uint64_t id = 0;
  std::uint64_t origin_stream = 0;
  std::uint64_t thread = 0;
  cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
  bool invalidated = false;
  bool ended = false;
};

/// How far a stream or an event has come: in queued work, or in a capture.
struct progress {
  operation_ptr last;
  std::shared_ptr<capture> capturing;
  std::set<std::size_t> captured_nodes;
};

struct stream_state : progress {
  std::uint64_t id = 0;
  int device = 0;
  bool blocking = true;
  bool legacy = false;
};

struct event_state : progress {
  int device = 0;
};

struct pool_state {
  int device = 0;
  bool is_default = false;
  std::uint64_t release_threshold = 0;
  std::size_t capacity = 0;
  std::size_t reserved = 0;
  std::size_t used = 0;
  /// Released by the host, but not yet in stream order: only that stream can have these bytes again.
  struct release {
    std::uint64_t stream;
    std::size_t bytes;
  };
  std::vector<std::shared_ptr<release>> releases_queued;
};

struct allocation {
  enum class source { device, pool, graph, pinned };
  source from;
  int device;
  std::shared_ptr<buffer> memory;
  std::shared_ptr<pool_state> pool;
  std::uint64_t capture_id;
};

struct device_state {
  card model{};
  std::uint64_t context_id = 0;
  bool context_started = false;
  int context_references = 0;
  cudaError_t broken_by = cudaSuccess;
  std::size_t driver_bytes = 0;
  std::size_t memory_limit = std::numeric_limits<std::size_t>::max();
  cudaMemPool_t default_pool = nullptr;
  std::map<const void*, std::size_t> shared_opted_in;  // by kernel
};

struct thread_state {
  std::uint64_t id = 0;
  int device = 0;
  cudaError_t last_error = cudaSuccess;
  cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;
  bool has_context = false;
  bool in_call = false;
  std::array<std::pair<int, bool>, 4> below{};  // `device` and `has_context` under each pushed context
  std::size_t pushed = 0;
};
inline thread_local thread_state this_thread;

struct failure_request {
  std::string name;  // empty for any call
  std::size_t skip = 0;
  std::size_t times = 0;
  cudaError_t error = cudaSuccess;
  const char* last_failed = "";
};

struct records {
  std::vector<launch_record> launches;
  std::unordered_set<const char*> marks;
  std::vector<const char*> calls;
  call_counts counts{};
};

/// A created stream has a handle. The legacy and per-thread ones have a device, and the latter a thread.
struct stream_key {
  cudaStream_t handle;
  int device;
  std::uint64_t thread;
  bool operator<(const stream_key& other) const {
    return std::tie(handle, device, thread) < std::tie(other.handle, other.device, other.thread);
  }
};

struct runtime {
  fair_lock lock;
  std::uint64_t last_id = 0;
  std::array<device_state, device_count> devices;
  std::map<stream_key, stream_state> streams;
  std::map<cudaEvent_t, event_state> events;
  std::map<cudaMemPool_t, std::shared_ptr<pool_state>> pools;
  std::map<const void*, allocation> allocations;
  std::vector<std::byte> last_released;  // the start of it, which may turn up in a later allocation
  work_queue queue;
  pace speed = pace::seeded;
  failure_request failure;
  records seen;
};

/// Never destroyed, since exit handlers make calls.
runtime& the_runtime();

inline device_state& current_device() { return the_runtime().devices[this_thread.device]; }
inline bool is_device(int ordinal) { return ordinal >= 0 && ordinal < device_count; }
inline std::uint64_t new_id() { return ++the_runtime().last_id; }

inline void start_context() { this_thread.has_context = current_device().context_started = true; }

/// Handles are numbers, so that a stale one is recognized. The lowest are the runtime's own.
template <class Handle>
Handle make_handle(std::uint64_t number) {
  return reinterpret_cast<Handle>((number + 1) * 16);
}

template <class Map, class Predicate>
void erase_where(Map& map, Predicate doomed) {
  for (auto each = map.begin(); each != map.end();)
    each = doomed(each->second) ? map.erase(each) : std::next(each);
}

/// Holds the runtime's lock. A kernel that calls the runtime is a fault.
class runtime_lock {
 public:
  runtime_lock();
  runtime_lock(const runtime_lock&) = delete;
  runtime_lock& operator=(const runtime_lock&) = delete;
  ~runtime_lock();
};

cudaError_t begin_call(const char* name);
cudaError_t end_call(cudaError_t status);

/// The frame of every runtime call: the lock, the record, failure on request, the last error, and some work.
template <class Body>
cudaError_t runtime_call(const char* name, Body body) {
  const runtime_lock locked;
  const cudaError_t status = begin_call(name);
  return end_call(status == cudaSuccess ? body(the_runtime()) : status);
}

// streams.cpp

stream_state& find_stream(cudaStream_t handle);
/// The error, if a capture keeps the stream from taking work.
cudaError_t check_takes_work(stream_state& stream);
/// Queues work, or captures it.
cudaError_t submit(stream_state& stream, work what);
operation_ptr enqueue(stream_state& stream, work what, const operation_ptr& also_after = nullptr);
void wait_for(const std::vector<operation_ptr>& targets);
void wait_for_device(int device);

// graphs.cpp

/// For a call that is unsafe during a capture: the error, if the capture modes forbid it. That ruins them.
cudaError_t check_capture_modes();
cudaError_t ruin(capture& ruined, cudaError_t error = cudaErrorStreamCaptureUnsupported);

// devices.cpp

void reset_device(int device);

// memory.cpp

bool take_from_driver(int device, std::size_t bytes);
/// Fills new memory with noise or, as a real allocator may, with what was last released.
void hand_out(const buffer& memory);
void take_back(const buffer& memory);

// memory_pools.cpp

void release_to_pool_now(const allocation& released);
/// What a synchronization does to the pools.
void trim_pools_to_thresholds();

}  // namespace simulator
