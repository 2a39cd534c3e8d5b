// The one header that touches the hardware. The tests put a simulator in its place, so whatever a host
// compiler cannot express belongs here and nowhere else.
#pragma once

#include <thrustx/detail/gpu/qualifiers.hpp>
#include <thrustx/detail/namespace.cuh>

#include <cuda_runtime.h>

#include <cassert>
#include <cstring>
#include <type_traits>

#define PPRIM_PRAGMA(text) _Pragma(#text)
#ifdef __CUDA_ARCH__
#define PPRIM_UNROLL(...) PPRIM_PRAGMA(unroll __VA_ARGS__)
#define PPRIM_ARCH __CUDA_ARCH__
#else
#define PPRIM_UNROLL(...)
#define PPRIM_ARCH 0
#endif

// States what a kernel relies on. Without `PPRIM_DEBUG` the condition is compiled, but never evaluated.
#ifdef PPRIM_DEBUG
#define PPRIM_ASSERT(...) \
  ((__VA_ARGS__) ? static_cast<void>(0) : __assert_fail(#__VA_ARGS__, __FILE__, __LINE__, "pprim"))
#else
#define PPRIM_ASSERT(...) static_cast<void>(noexcept(__VA_ARGS__))
#endif

PPRIM_BEGIN_DETAIL
namespace hw {

// Where a thread is. Grids and blocks have one dimension, and blocks are whole warps.

PPRIM_DEVICE int thread_index() { return static_cast<int>(threadIdx.x); }
PPRIM_DEVICE int block_index() { return static_cast<int>(blockIdx.x); }
PPRIM_DEVICE int grid_blocks() { return static_cast<int>(gridDim.x); }

/// The block's shared memory: as many bytes as the launch asked for. All kernels in a file share its
/// alignment, so to ask for more than CUDA's own 16 bytes would change the layout of a user's kernels.
PPRIM_DEVICE std::byte* shared_memory() {
  extern __shared__ __align__(16) std::byte pprim_shared_memory[];
  return pprim_shared_memory;
}

/// An object in global memory that is loaded with the kernels, as zeros. Each object file may have its own.
template <class T>
PPRIM_DEVICE T& static_object() {
  static T object;
  return object;
}

/// Returns the same pointer into global memory. The compiler knows that space, but forgets the pointer's
/// origin. It then adds a 32-bit offset in one instruction, where it would first join that to the pointer's
/// own offset, in four.
template <class T>
PPRIM_DEVICE T* as_base(T* pointer) {
  std::size_t address = __cvta_generic_to_global(const_cast<const std::remove_cv_t<T>*>(pointer));
  asm("" : "+l"(address));
  return static_cast<T*>(__cvta_global_to_generic(address));
}

/// The same, but it only tells the space.
template <class T>
PPRIM_DEVICE T* as_global(T* pointer) {
  if constexpr (std::is_class_v<T>) {
    return hw::as_base(pointer);  // for a struct of bytes, the assumption makes nvcc abort
  } else {
#if PPRIM_ARCH
    __builtin_assume(__isGlobal(pointer));
#endif
    return pointer;
  }
}

/// Names a branch by an enumerator, so that the simulator's tests can assert that it ran.
template <auto Branch>
PPRIM_DEVICE void mark() {}

// Arithmetic for which the compiler would take more instructions.

/// The high half of the product.
PPRIM_DEVICE u32 multiply_high(u32 a, u32 b) { return __umulhi(a, b); }
PPRIM_DEVICE u64 multiply_high(u64 a, u64 b) { return __umul64hi(a, b); }

PPRIM_DEVICE void count_if(bool counts, u32& count) {
  asm("{.reg .pred p; setp.ne.u32 p, %1, 0; @p add.u32 %0, %0, 1;}" : "+r"(count) : "r"(u32{counts}));
}

/// Counts if `a` is the greater. Both are unsigned `words`, the lowest first, and then a lower word yet. A
/// chain of carries lets one addition take two results, and none waits for a predicate.
template <int Words>
PPRIM_DEVICE void count_if_greater(const u32 (&a)[Words], u32 a_low, const u32 (&b)[Words], u32 b_low,
                                   u32& count) {
  // The carry lives only within one statement.
  if constexpr (Words == 1) {
    asm("{.reg .u32 t; add.cc.u32 t, %1, %2; addc.cc.u32 t, %3, %4; addc.u32 %0, %0, 0;}"
        : "+r"(count)
        : "r"(a_low), "r"(~b_low), "r"(a[0]), "r"(~b[0]));
  } else if constexpr (Words == 2) {
    asm("{.reg .u32 t; add.cc.u32 t, %1, %2; addc.cc.u32 t, %3, %4; addc.cc.u32 t, %5, %6;"
        "addc.u32 %0, %0, 0;}"
        : "+r"(count)
        : "r"(a_low), "r"(~b_low), "r"(a[0]), "r"(~b[0]), "r"(a[1]), "r"(~b[1]));
  } else {
    static_assert(Words == 4);
    asm("{.reg .u32 t; add.cc.u32 t, %1, %2; addc.cc.u32 t, %3, %4; addc.cc.u32 t, %5, %6;"
        "addc.cc.u32 t, %7, %8; addc.cc.u32 t, %9, %10; addc.u32 %0, %0, 0;}"
        : "+r"(count)
        : "r"(a_low), "r"(~b_low), "r"(a[0]), "r"(~b[0]), "r"(a[1]), "r"(~b[1]), "r"(a[2]), "r"(~b[2]),
          "r"(a[3]), "r"(~b[3]));
  }
}

// Barriers. Every thread of the block or warp takes part.

PPRIM_DEVICE void sync_block() { __syncthreads(); }
PPRIM_DEVICE bool sync_block_any(bool mine) { return __syncthreads_or(static_cast<int>(mine)) != 0; }
PPRIM_DEVICE void sync_warp() { __syncwarp(); }

// Warp collectives. All 32 lanes take part. They do not order memory.

inline constexpr u32 all_lanes = ~0U;

PPRIM_DEVICE u32 shuffle(u32 word, int lane) { return __shfl_sync(all_lanes, word, lane); }
PPRIM_DEVICE u32 shuffle_up(u32 word, int lanes) { return __shfl_up_sync(all_lanes, word, lanes); }
PPRIM_DEVICE u32 ballot(bool mine) { return __ballot_sync(all_lanes, static_cast<int>(mine)); }

/// The lanes whose `word` has the same low `Bits` bits as this lane's.
template <int Bits>
PPRIM_DEVICE u32 match_bits(u32 word) {
  // A ballot for each bit beats the match instruction, whose time grows with the number of distinct words.
  // It negates by a multiplication and joins three words at once, since the logic unit is the bottleneck.
  // Bits are tested four at a time: with more, the assembler can run out of predicates and give up.
  u32 minus_one = 0;  // in a form that the assembler cannot fold
  asm("{.reg .b32 a, b; mov.b32 a, %%lanemask_le; mov.b32 b, %%lanemask_gt; or.b32 %0, a, b;}"
      : "=r"(minus_one));
  u32 differing[Bits + 1] = {};
  PPRIM_UNROLL()
  for (int bit = 0; bit < Bits; ++bit) {
    asm volatile(
        "{.reg .pred p; and.b32 %0, %1, %2; setp.ne.u32 p, %0, 0;"
        "vote.sync.ballot.b32 %0, p, 0xffffffff; @p mad.lo.s32 %0, %0, %3, %3;}"
        : "=r"(differing[bit])
        : "r"(word >> (bit & ~3)), "r"(1U << bit % 4), "r"(minus_one));
  }
  PPRIM_UNROLL()
  for (int bit = 1; bit < Bits; bit += 2) {
    asm("lop3.b32 %0, %0, %1, %2, 0xfe;" : "+r"(differing[0]) : "r"(differing[bit]), "r"(differing[bit + 1]));
  }
  return ~differing[0];
}

#if PPRIM_ARCH >= 800
PPRIM_DEVICE u32 warp_add(u32 word) { return __reduce_add_sync(all_lanes, word); }
PPRIM_DEVICE u32 warp_or(u32 word) { return __reduce_or_sync(all_lanes, word); }
PPRIM_DEVICE u32 warp_min(u32 word) { return __reduce_min_sync(all_lanes, word); }
#else
template <class Op>
PPRIM_DEVICE u32 butterfly(u32 word, Op op) {
  PPRIM_UNROLL()
  for (int lanes = 16; lanes > 0; lanes /= 2) word = op(word, __shfl_xor_sync(all_lanes, word, lanes));
  return word;
}
PPRIM_DEVICE u32 warp_add(u32 word) {
  return butterfly(word, [](u32 a, u32 b) { return a + b; });
}
PPRIM_DEVICE u32 warp_or(u32 word) {
  return butterfly(word, [](u32 a, u32 b) { return a | b; });
}
PPRIM_DEVICE u32 warp_min(u32 word) {
  return butterfly(word, [](u32 a, u32 b) { return a < b ? a : b; });
}
#endif

// Relaxed atomics on a u32 or u64, in shared or global memory. They return the old value.

template <class Word>
PPRIM_DEVICE Word atomic_add(Word* word, Word operand) {
  return atomicAdd(word, operand);
}
template <class Word>
PPRIM_DEVICE Word atomic_or(Word* word, Word operand) {
  return atomicOr(word, operand);
}
template <class Word>
PPRIM_DEVICE Word atomic_exchange(Word* word, Word operand) {
  return atomicExch(word, operand);
}

/// Adds 1, in global memory. The compiler would share a plain addition out over the warp, which waits for the
/// result at once. A limit prevents that.
PPRIM_DEVICE u32 draw_ticket(u32* counter) { return atomicInc(counter, ~1U); }

// Messages between blocks, in global memory.

PPRIM_DEVICE u32 peek(const u32* word) {
  u32 value = 0;
  asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(word) : "memory");
  return value;
}
PPRIM_DEVICE u64 peek(const u64* word) {
  u64 value = 0;
  asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(value) : "l"(word) : "memory");
  return value;
}
PPRIM_DEVICE void post(u32* word, u32 value) {
  asm volatile("st.relaxed.gpu.global.u32 [%0], %1;" : : "l"(word), "r"(value) : "memory");
}
PPRIM_DEVICE void post(u64* word, u64 value) {
  asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" : : "l"(word), "l"(value) : "memory");
}

/// Before a post or an atomic, it releases earlier writes. After a peek or an atomic, it acquires.
PPRIM_DEVICE void fence() { asm volatile("fence.acq_rel.gpu;" : : : "memory"); }

/// The acquiring half of `fence`. From sm_90 on, it does not wait for the thread's own stores.
PPRIM_DEVICE void acquire_fence() {
#if PPRIM_ARCH >= 900 && CUDART_VERSION >= 12080
  asm volatile("fence.acquire.gpu;" : : : "memory");
#else
  fence();
#endif
}

/// Stands in the body of every loop that waits for another block.
PPRIM_DEVICE void spin() {}

// A thread's own copies from global to shared memory. Before sm_80 it waits for each.

PPRIM_DEVICE u32 shared_address(const void* pointer) {
  return static_cast<u32>(__cvta_generic_to_shared(pointer));
}

PPRIM_DEVICE bool has_async_load() { return PPRIM_ARCH >= 800; }

/// Both addresses are multiples of `Bytes`, which is 4, 8 or 16.
template <int Bytes>
PPRIM_DEVICE void async_load(void* __restrict__ to, const void* __restrict__ from) {
#if PPRIM_ARCH >= 800
  asm volatile("cp.async.ca.shared.global [%0], [%1], %2;"
               :
               : "r"(shared_address(to)), "l"(from), "n"(Bytes));
#else
  memcpy(__builtin_assume_aligned(to, Bytes), __builtin_assume_aligned(from, Bytes), Bytes);
#endif
}

/// Other threads see the copies after a barrier.
PPRIM_DEVICE void wait_for_async_loads() {
#if PPRIM_ARCH >= 800
  asm volatile("cp.async.wait_all;" : : : "memory");
#endif
}

// Bulk copies, by the Tensor Memory Accelerator (TMA) of sm_90 and later. Addresses and sizes are multiples
// of 16.

// On sm_120, a copy to the cluster's shared memory is a system call, for which the driver sets gigabytes
// aside. The block's own is a destination from PTX 8.6 on, and so in every toolkit that knows sm_120.
#if CUDART_VERSION >= 12080
#define PPRIM_BULK_DESTINATION "shared::cta"
#else
#define PPRIM_BULK_DESTINATION "shared::cluster"
#endif

inline constexpr int first_ptx_with_bulk_copy = 90;
PPRIM_DEVICE bool has_bulk_copy() { return PPRIM_ARCH >= 10 * first_ptx_with_bulk_copy; }

/// Lives in shared memory, and tells when a bulk load has landed.
struct copy_barrier {
  u64 state;
};

/// For one thread. A block barrier must follow before another thread waits on `barrier`.
PPRIM_DEVICE void init_copy_barrier([[maybe_unused]] copy_barrier* barrier) {
#if PPRIM_ARCH >= 900
  asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" : : "r"(shared_address(barrier)) : "memory");
#endif
}

/// For one thread: starts a copy from global to shared memory, which completes one phase of `barrier`, even
/// with no bytes. A block barrier must lie between it and earlier accesses to `to`.
PPRIM_DEVICE void bulk_load([[maybe_unused]] void* to, [[maybe_unused]] const void* from,
                            [[maybe_unused]] u32 bytes, [[maybe_unused]] copy_barrier* barrier) {
#if PPRIM_ARCH >= 900
  asm volatile("fence.proxy.async.shared::cta;" : : : "memory");
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
               :
               : "r"(shared_address(barrier)), "r"(bytes)
               : "memory");
  if (bytes == 0) return;
  asm volatile("cp.async.bulk." PPRIM_BULK_DESTINATION
               ".global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
               :
               : "r"(shared_address(to)), "l"(from), "r"(bytes), "r"(shared_address(barrier))
               : "memory");
#endif
}

/// Waits for the barrier's bulk load number `phase`, counted from 0. Only the lowest bit counts.
PPRIM_DEVICE void wait_for_bulk_load([[maybe_unused]] copy_barrier* barrier, [[maybe_unused]] u32 phase) {
#if PPRIM_ARCH >= 900
  for (u32 landed = 0; landed == 0;) {
    asm volatile("{.reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, p;}"
                 : "=r"(landed)
                 : "r"(shared_address(barrier)), "r"(phase & 1)
                 : "memory");
  }
#endif
}

/// For one thread, before the barrier's memory serves anything else.
PPRIM_DEVICE void destroy_copy_barrier([[maybe_unused]] copy_barrier* barrier) {
#if PPRIM_ARCH >= 900
  asm volatile("mbarrier.inval.shared::cta.b64 [%0];" : : "r"(shared_address(barrier)) : "memory");
#endif
}

/// For one thread: asks for some global memory, at least 16 bytes, to be brought into the L2 cache.
PPRIM_DEVICE void bulk_prefetch([[maybe_unused]] const void* from, [[maybe_unused]] u32 bytes) {
#if PPRIM_ARCH >= 900
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" : : "l"(from), "r"(bytes) : "memory");
#endif
}

/// The greatest count or position that 32 bits are trusted with. The simulator can lower it, so that its
/// small inputs reach the code for more.
PPRIM_HOST_DEVICE constexpr std::size_t largest_narrow_count() { return ~u32{0}; }

// Kernels.

// nvcc warns of hiding a function that a type in an anonymous namespace has hidden already.
#ifdef __NVCC__
#pragma nv_diagnostic push
#pragma nv_diag_suppress 1407
#endif

/// Under `-rdc`, the bounds of small blocks allow a thread all registers. See `threads_for_callers_code`.
template <class Kernel>
inline constexpr bool takes_any_function = PPRIM_IS_RELOCATABLE&& Kernel::threads <= 256;

template <class Kernel>
struct launch_bounds {
  // A multiprocessor of sm_75 holds 1,024 threads, and every later one at least 1,536.
  static constexpr int most_blocks = (PPRIM_ARCH == 750 ? 1024 : 1536) / Kernel::threads;
  static constexpr int wanted_blocks = takes_any_function<Kernel> ? 1 : Kernel::min_blocks;
  static constexpr int blocks = wanted_blocks < most_blocks ? wanted_blocks : most_blocks;
  // The compiler would give a lone block all registers, and it could then start beside no other kernel.
  // Bounds for more threads leave a fifth of them free.
  static constexpr bool is_lone = blocks == 1 && Kernel::threads <= 512 && !takes_any_function<Kernel>;
  static constexpr int threads = Kernel::threads + (is_lone ? Kernel::threads / 4 : 0);
};

/// A kernel is a function object with the constants `threads` and `min_blocks` (for each multiprocessor).
template <class Kernel>
PPRIM_HIDDEN __global__ void __launch_bounds__(launch_bounds<Kernel>::threads, launch_bounds<Kernel>::blocks)
    entry(Kernel kernel) {
#if PPRIM_ARCH >= 900
  // After an early launch, the kernel before may still run. After any other launch this returns at once.
  asm volatile("griddepcontrol.wait;" : : : "memory");
#endif
  kernel();
}

/// What the CUDA runtime knows the kernel by.
template <class Kernel>
PPRIM_HIDDEN const void* kernel_address() {
  return reinterpret_cast<const void*>(&entry<Kernel>);
}

inline constexpr int first_ptx_with_early_launch = 90;

/// Each `__CUDA_ARCH__` that this file's kernels are compiled for, in ascending order.
#ifdef __CUDA_ARCH_LIST__
inline constexpr int architectures[] = {__CUDA_ARCH_LIST__};
#else
inline constexpr int architectures[] = {0};
#endif

/// `address` is a `kernel_address<Kernel>()`. An `early` launch lets the GPU set the blocks up while the
/// stream's kernel before it ends. Any other may name a `carve_out`: the percentage of the most shared memory
/// that it prefers. The rest is L1 cache.
template <class Kernel>
cudaError_t launch(const void* address, const Kernel& kernel, int blocks, std::size_t shared_bytes,
                   cudaStream_t stream, bool early, [[maybe_unused]] unsigned carve_out = 0) {
  cudaLaunchAttribute attribute{};
  attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  attribute.val.programmaticStreamSerializationAllowed = 1;
  unsigned attributes = early ? 1 : 0;
#if CUDART_VERSION >= 12080
  if (!early && carve_out != 0) {
    attribute.id = cudaLaunchAttributePreferredSharedMemoryCarveout;
    attribute.val.sharedMemCarveout = carve_out;
    attributes = 1;
  }
#endif
  const cudaLaunchConfig_t config{dim3(blocks), dim3(Kernel::threads), shared_bytes, stream, &attribute,
                                  attributes};
  void* arguments[] = {const_cast<Kernel*>(&kernel)};
  return cudaLaunchKernelExC(&config, address, arguments);
}

#ifdef __NVCC__
#pragma nv_diagnostic pop
#endif

}  // namespace hw
PPRIM_END_DETAIL
