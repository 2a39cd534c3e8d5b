// What the stand-in headers call. Tests use simulator.hpp instead.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <typeinfo>

namespace simulator::device {

/// The simulated runtime knows a kernel by the address of one of these.
struct kernel_info {
  const std::type_info* type;
  int threads;
  std::size_t argument_bytes;
  void (*run_thread)(const void* argument);
};

/// Queues host code in stream order. It counts as a runtime call, and is recorded as a launch of `name`.
cudaError_t launch_on_host(const char* name, cudaStream_t stream, std::function<void()> work);

/// What `hw::largest_narrow_count()` returns. A test may lower it while no work is queued.
inline std::size_t largest_narrow_count = UINT32_MAX;

// The rest is for the threads of a running kernel.

struct position {
  int thread_index;
  int block_index;
  int grid_blocks;
  int ptx_version;
  std::byte* shared_memory;
};
const position& here();

/// Another string for each enumerator, which spells it out.
template <auto Branch>
const char* name_of() {
  return __PRETTY_FUNCTION__;
}
void mark(const char* branch);

[[noreturn]] void fail_assertion(const char* condition, const char* file, int line);

enum class collective { sync_warp, shuffle, shuffle_up, ballot, match, add, bit_or, min };

/// Waits for all 32 lanes. Only the shuffles have a `lanes` operand.
std::uint32_t join_warp(collective kind, std::uint32_t word = 0, int lanes = 0);

enum class barrier { plain, any };
bool join_block(barrier kind, bool mine = false);

/// Comes before a peek, a post or an atomic: other threads may run here.
void before_access(const void* word, std::size_t bytes, bool writes);
void after_access();
/// Comes after that for a post or an atomic that changed the word: threads that spin look again.
void after_change(const void* word);
void spin();

void async_load(void* to, const void* from, std::size_t bytes);
void wait_for_async_loads();

void init_copy_barrier(void* copy_barrier);
void destroy_copy_barrier(void* copy_barrier);
void bulk_load(void* to, const void* from, std::size_t bytes, void* copy_barrier);
void wait_for_bulk_load(void* copy_barrier, std::uint32_t phase);
void bulk_prefetch(const void* from, std::size_t bytes);

}  // namespace simulator::device
