// How a test steers and observes the simulator. Everything else goes through the CUDA runtime's own calls.
//
// What a real card would punish with a hang or with undefined behaviour is a fault: the simulator prints it
// with the seed, and aborts. All functions here may be called from any host thread.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace simulator {

struct card {
  const char* name;
  int ptx_version;
  int multiprocessors;
  int threads_per_multiprocessor;
  std::size_t shared_per_block;  // after opting in; 48 KiB before
  std::size_t shared_per_multiprocessor;
  std::size_t memory_bytes = std::size_t{4} << 30;
  bool has_memory_pools = true;
  std::size_t pool_granule = std::size_t{2} << 20;  // a memory pool grows and shrinks in steps of this
  bool pool_joins_queued = true;  // to idle memory, what a stream has yet to release; driver 580 does not
  bool free_waits = true;         // cudaFree does in practice, but need not
};

inline constexpr card sm_90{"sm_90", 90, 3, 2048, std::size_t{227} << 10, std::size_t{228} << 10};
inline constexpr card sm_75{"sm_75", 75, 2, 1024, std::size_t{64} << 10, std::size_t{64} << 10};

inline constexpr int device_count = 2;

/// Finishes all work, resets a device as cudaDeviceReset does, and makes it this card. At first both devices
/// are the card that the environment variable PPRIM_CARD names, or sm_90.
void use_card(const card& model, int device);
void use_card(const card& model);  ///< for both devices
card current_card();

/// The environment variable PPRIM_SEED, or 1.
std::uint64_t seed();

/// Finishes all work, and derives all later choices from seed() and `name`, so that a test meets the same
/// schedule alone as in a suite. Also resets the pace, the memory limit, the failures and the records.
void begin_test(std::string_view name);

/// Until the next test, a data race in shared memory is no fault. It is for input whose results are
/// unspecified.
void tolerate_races();

/// When queued work runs, apart from when the host waits for it.
enum class pace {
  seeded,  ///< now and then, during any runtime call
  late,    ///< never: only what a wait needs runs
  prompt,  ///< before the call that queued it returns
};
void set_pace(pace when);

/// Holds back what is queued on a stream after it, like a kernel that runs until the gate is opened or
/// destroyed. A wait for work behind a closed gate is a fault.
class stream_gate {
 public:
  explicit stream_gate(cudaStream_t stream);
  stream_gate(const stream_gate&) = delete;
  stream_gate& operator=(const stream_gate&) = delete;
  ~stream_gate() { open(); }
  void open();

 private:
  std::shared_ptr<bool> closed_;
};

// Records, since begin_test() or clear_records().

struct launch_record {
  std::string kernel;  // the name of its type
  int blocks;
  int threads;
  std::size_t shared_bytes;
  bool early;
};

struct call_counts {
  std::size_t driver_allocations;  // new device memory: cudaMalloc, or a memory pool that grew
  std::size_t pool_allocations;    // from a memory pool, whether or not it grew
  std::size_t graph_allocations;   // captured
  std::size_t memsets;
  std::size_t host_waits;  // calls that may block the host, cudaFree among them
};

void clear_records();
std::vector<launch_record> launches();  ///< as queued or captured; a graph's replay adds none
bool launched(std::string_view part_of_name);
bool marked(std::string_view name);  ///< whether a kernel ran `hw::mark<Branch>()`, given `name_of<Branch>()`
std::vector<std::string> calls();    ///< the names of the runtime calls that can fail, in order
call_counts counts();

/// What exists now, on both devices together. Equal values before and after show that nothing leaked.
struct resource_counts {
  std::size_t allocations;  // not yet passed to a call that frees them
  std::size_t allocated_bytes;
  std::size_t driver_bytes;  // device memory from cudaMalloc, and all that the memory pools hold
  std::size_t memory_pools;
  std::size_t streams;
  std::size_t events;
  std::size_t queued_operations;
  std::size_t pool_capacity;  // of all memory pools, for twice which the driver reserves addresses
};
resource_counts resources();

// Failures. A call that fails on request has no effect but to set the thread's last error.

/// Of the calls that calls() would list from now on, the one at `index` fails.
void fail_call(std::size_t index, cudaError_t error);
/// The next `times` calls of the function with this name fail.
void fail_calls_to(std::string_view name, cudaError_t error, std::size_t times = 1);
/// Withdraws the request. Returns the name of the last call that it made fail, or "" if there was none.
std::string stop_failing();
/// Device memory runs out when the current device's share of driver_bytes would pass this.
void limit_memory(std::size_t bytes);
/// As after a crashed kernel: calls on the current device return `error` until cudaDeviceReset.
void break_context(cudaError_t error);

}  // namespace simulator
