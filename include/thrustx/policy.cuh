// The execution policies. Write `pprim::par` where `thrust::cuda::par` stood, and results stay the same.
//
//     thrust::exclusive_scan(pprim::par.on(stream), first, last, out);       // waits for the stream
//     thrust::sort_by_key(pprim::par_nosync.on(stream), keys, end, values);  // returns at once
//     thrust::unique(pprim::par, first, last);  // Thrust's kernel, with cached temporaries
//
// Which kernels run
//
// - pprim's serve every overload of `inclusive_scan`, `exclusive_scan`, and their `transform_` and `_by_key`
//   forms, unless a sum takes more than 896 bytes.
// - They serve `sort`, `stable_sort`, `sort_by_key` and `stable_sort_by_key` wherever
//   `pprim::is_radix_sortable_v<Key, Order>` holds: for `less` and `greater` on integers up to 128 bits,
//   `bool`, `float`, `double`, `__half` and `__nv_bfloat16`.
// - Everything else runs Thrust's kernels and behaves as Thrust does, on the policy's stream and memory.
// - Called from device code, an algorithm runs in the calling thread, as under `thrust::seq`.
//
// What pprim's kernels promise
//
// - A scan adds in Thrust's type: the input's for an inclusive scan, the operator's result if it has an
//   init, the init's for an exclusive scan, the transform's result for a transformed inclusive one.
// - An operator need only be associative. Its operands keep their order.
// - Floating-point results repeat bit for bit on one GPU model.
// - Sorts are stable, descending too.
// - A call whose types, size and stream were seen before waits for no other stream, and takes no new memory
//   from the driver unless more large calls overlap than ever before, or the pool was trimmed or limited.
// - Any threads may call at once, on any streams and devices, in exit handlers, and after `cudaDeviceReset`.
// - A lack of memory throws `std::bad_alloc`, before any data has changed. Other CUDA errors throw
//   `thrust::system_error`. No error of pprim's stays pending, and an older one is not reported.
//
// Streams
//
//     policy.on(stream)  // a `cudaStream_t` or a `cuda::stream_ref`; without it, the default stream
//
// Scratch memory
//
//     pprim::par                                 // `pprim::default_pool()` of the current device
//     pprim::par(pool)                           // a `pprim::pool` for the current device
//     pprim::par(allocator)                      // whatever `thrust::cuda::par(...)` accepts
//     pprim::par(pprim::workspace{data, bytes})  // the caller's own memory, and nothing else
//
// A policy refers to a pool, a memory resource or a non-const allocator, which must outlive its calls. It
// holds a copy of a const or temporary allocator. Policies can be copied and derived from.
#pragma once

#include <thrustx/detail/dispatch/policies.cuh>
#include <thrustx/detail/dispatch/scan.cuh>
#include <thrustx/detail/dispatch/scan_by_key.cuh>
#include <thrustx/detail/dispatch/sort.cuh>
#include <thrustx/detail/dispatch/temporary_buffer.cuh>
#include <thrustx/pool.hpp>
#include <thrustx/workspace.hpp>

PPRIM_BEGIN_PUBLIC

/// A call returns when its work has ended. An allocator gets its memory back after that.
PPRIM_GLOBAL_CONSTANT detail::dispatch::default_policy<true> par{};

/// A scan or sort returns once its work is queued, and can be captured in a graph. Thrust's other algorithms
/// wait where they need a result on the host. An allocator gets its memory back as soon as the work is
/// queued, so it must be stream-ordered.
PPRIM_GLOBAL_CONSTANT detail::dispatch::default_policy<false> par_nosync{};

PPRIM_END_PUBLIC
