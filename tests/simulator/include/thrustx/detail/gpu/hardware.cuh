// Stands in for the library's hardware header, which documents each function.
//
// Memory is read and written here, not in the scheduler, so that the sanitizers check those accesses.
#pragma once

#include <thrustx/detail/gpu/qualifiers.hpp>
#include <thrustx/detail/namespace.cuh>

#include <cuda_runtime.h>
#include <simulator/device.hpp>

#include <cstring>
#include <new>
#include <type_traits>

#define PPRIM_UNROLL(...)
#define PPRIM_ARCH 0
#define PPRIM_ASSERT(...)               \
  ((__VA_ARGS__) ? static_cast<void>(0) \
                 : ::simulator::device::fail_assertion(#__VA_ARGS__, __FILE__, __LINE__))

PPRIM_BEGIN_DETAIL
namespace hw {

namespace simulated = ::simulator::device;

inline int thread_index() { return simulated::here().thread_index; }
inline int block_index() { return simulated::here().block_index; }
inline int grid_blocks() { return simulated::here().grid_blocks; }
inline std::byte* shared_memory() { return simulated::here().shared_memory; }
template <class T>
T& static_object() {
  static T object;
  return object;
}
template <class T>
T* as_global(T* pointer) {
  return pointer;
}
template <class T>
T* as_base(T* pointer) {
  return pointer;
}
template <auto Branch>
void mark() {
  simulated::mark(simulated::name_of<Branch>());
}

inline u32 multiply_high(u32 a, u32 b) { return static_cast<u32>(u64{a} * b >> 32); }
inline void count_if(bool counts, u32& count) { count += counts ? 1 : 0; }

template <int Words>
void count_if_greater(const u32 (&a)[Words], u32 a_low, const u32 (&b)[Words], u32 b_low, u32& count) {
  bool is_greater = a_low > b_low;
  for (int i = 0; i < Words; ++i) is_greater = a[i] == b[i] ? is_greater : a[i] > b[i];
  count_if(is_greater, count);
}
inline u64 multiply_high(u64 a, u64 b) { return static_cast<u64>(static_cast<__uint128_t>(a) * b >> 64); }

inline void sync_block() { simulated::join_block(simulated::barrier::plain); }
inline bool sync_block_any(bool mine) { return simulated::join_block(simulated::barrier::any, mine); }
inline void sync_warp() { simulated::join_warp(simulated::collective::sync_warp); }

inline constexpr u32 all_lanes = ~0U;

inline u32 shuffle(u32 word, int lane) {
  return simulated::join_warp(simulated::collective::shuffle, word, lane);
}
inline u32 shuffle_up(u32 word, int lanes) {
  return simulated::join_warp(simulated::collective::shuffle_up, word, lanes);
}
inline u32 ballot(bool mine) { return simulated::join_warp(simulated::collective::ballot, mine ? 1 : 0); }

template <int Bits>
u32 match_bits(u32 word) {
  return simulated::join_warp(simulated::collective::match, word & static_cast<u32>((u64{1} << Bits) - 1));
}

inline u32 warp_add(u32 word) { return simulated::join_warp(simulated::collective::add, word); }
inline u32 warp_or(u32 word) { return simulated::join_warp(simulated::collective::bit_or, word); }
inline u32 warp_min(u32 word) { return simulated::join_warp(simulated::collective::min, word); }

template <class Word, class Update>
Word simulated_update(Word* word, Update update) {
  static_assert(std::is_same_v<Word, u32> || std::is_same_v<Word, u64>, "atomics take a u32 or a u64");
  simulated::before_access(word, sizeof(Word), true);
  const Word old = *word;
  const Word updated = update(old);
  *word = updated;
  simulated::after_access();
  if (updated != old) simulated::after_change(word);
  return old;
}

template <class Word>
Word atomic_add(Word* word, Word operand) {
  return simulated_update(word, [operand](Word old) { return old + operand; });
}
inline u32 draw_ticket(u32* counter) { return atomic_add(counter, 1U); }
template <class Word>
Word atomic_or(Word* word, Word operand) {
  return simulated_update(word, [operand](Word old) { return old | operand; });
}
template <class Word>
Word atomic_exchange(Word* word, Word operand) {
  return simulated_update(word, [operand](Word /*old*/) { return operand; });
}

template <class Word>
Word simulated_read(const Word* word) {
  simulated::before_access(word, sizeof(Word), false);
  const Word seen = *word;
  simulated::after_access();
  return seen;
}

inline u32 peek(const u32* word) { return simulated_read(word); }
inline u64 peek(const u64* word) { return simulated_read(word); }
inline void post(u32* word, u32 value) {
  simulated_update(word, [value](u32 /*old*/) { return value; });
}
inline void post(u64* word, u64 value) {
  simulated_update(word, [value](u64 /*old*/) { return value; });
}

inline void fence() {}  // simulated memory is sequentially consistent
inline void acquire_fence() {}
inline void spin() { simulated::spin(); }

inline bool has_async_load() { return simulated::here().ptx_version >= 80; }
template <int Bytes>
void async_load(void* to, const void* from) {
  static_assert(Bytes == 4 || Bytes == 8 || Bytes == 16);
  simulated::async_load(to, from, Bytes);
}
inline void wait_for_async_loads() { simulated::wait_for_async_loads(); }

inline constexpr int first_ptx_with_bulk_copy = 90;
inline bool has_bulk_copy() { return simulated::here().ptx_version >= first_ptx_with_bulk_copy; }

struct copy_barrier {
  u64 state;
};

// As in code compiled for an older GPU, these do nothing there.

inline void init_copy_barrier(copy_barrier* barrier) {
  if (has_bulk_copy()) simulated::init_copy_barrier(barrier);
}
inline void bulk_load(void* to, const void* from, u32 bytes, copy_barrier* barrier) {
  if (has_bulk_copy()) simulated::bulk_load(to, from, bytes, barrier);
}
inline void wait_for_bulk_load(copy_barrier* barrier, u32 phase) {
  if (has_bulk_copy()) simulated::wait_for_bulk_load(barrier, phase);
}
inline void destroy_copy_barrier(copy_barrier* barrier) {
  if (has_bulk_copy()) simulated::destroy_copy_barrier(barrier);
}
inline void bulk_prefetch(const void* from, u32 bytes) {
  if (has_bulk_copy()) simulated::bulk_prefetch(from, bytes);
}

inline std::size_t largest_narrow_count() { return simulated::largest_narrow_count; }

/// Each thread works on its own copy of the kernel's bytes. As on a GPU, no constructor runs.
template <class Kernel>
void entry(const void* argument) {
  alignas(Kernel) std::byte copy[sizeof(Kernel)];
  std::memcpy(copy, argument, sizeof(Kernel));
  (*std::launder(reinterpret_cast<Kernel*>(copy)))();
}

template <class Kernel>
const void* kernel_address() {
  static_assert(Kernel::threads % 32 == 0 && Kernel::threads >= 32 && Kernel::threads <= 1024);
  static_assert(sizeof(Kernel) <= 32764, "more than a launch can pass");
  static constexpr simulated::kernel_info info{&typeid(Kernel), Kernel::threads, sizeof(Kernel),
                                               &entry<Kernel>};
  return &info;
}

inline constexpr int first_ptx_with_early_launch = 90;
inline constexpr int architectures[] = {750, 900};

template <class Kernel>
cudaError_t launch(const void* address, const Kernel& kernel, int blocks, std::size_t shared_bytes,
                   cudaStream_t stream, bool early, unsigned /*carve_out*/ = 0) {
  cudaLaunchAttribute attribute{};
  attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  attribute.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{dim3(blocks), dim3(Kernel::threads), shared_bytes, stream,
                                  &attribute,   early ? 1U : 0U};
  void* arguments[] = {const_cast<Kernel*>(&kernel)};
  return cudaLaunchKernelExC(&config, address, arguments);
}

}  // namespace hw
PPRIM_END_DETAIL
