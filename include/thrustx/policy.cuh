// The execution policies. Write `pprim::par` where `thrust::cuda::par` stood, and results stay the same.
//
//     thrust::exclusive_scan(pprim::par.on(stream), first, last, out);       // waits for the stream
//     thrust::sort_by_key(pprim::par_nosync.on(stream), keys, end, values);  // returns at once
//     thrust::find(pprim::par, first, last, 7);  // Thrust's kernel, with cached temporaries
//
// Which kernels run
//
// - pprim's serve every overload of `inclusive_scan`, `exclusive_scan`, and their `transform_` and `_by_key`
//   forms, unless a sum takes more than 896 bytes.
// - They serve `sort`, `stable_sort`, `sort_by_key` and `stable_sort_by_key` wherever
//   `pprim::is_radix_sortable_v<Key, Order>` holds: for `less` and `greater` on integers up to 128 bits,
//   `bool`, `float`, `double`, `__half` and `__nv_bfloat16`, on tuples and pairs of those, and for a
//   `pprim::by` that returns any of these.
// - They serve every overload of the reductions (`reduce`, `reduce_into`, `transform_reduce`,
//   `inner_product`, `count`, `count_if`, and the three `_element` calls), of `copy_if`, of the `remove`,
//   `partition` and `unique` families, and of `reduce_by_key`, unless a sum, an item, or a key with its value
//   takes more than 896 bytes. So too `lower_bound`, `upper_bound` and `binary_search` of many needles, of
//   any size, that can be copied.
// - Everything else runs Thrust's kernels and behaves as Thrust does, on the policy's stream and memory.
// - Called from device code, an algorithm runs in the calling thread, as under `thrust::seq`.
//
// What pprim's kernels promise
//
// - A scan adds in Thrust's type: the input's for an inclusive scan, the operator's result if it has an
//   init, the init's for an exclusive scan, the transform's result for a transformed inclusive one.
// - `reduce` adds in the type of `op(init, item)`, and `reduce_by_key` in that of its values.
// - An operator need only be associative. Its operands keep their order. Operators and predicates see only
//   items and their sums, never padding.
// - Partitions are stable. Of equal extrema, and of the keys of a run, the first is taken.
// - A call whose return value depends on the data waits for its stream once, under `par_nosync` too, and
//   throws during a capture. Its result arrives in pinned memory of pprim's, whatever the policy's memory.
// - Floating-point results repeat bit for bit on one GPU model with the same number of multiprocessors.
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
//
// A host compiler can include this header too, to make a policy, hold it, and pass it to files of nvcc's.
#pragma once

#ifndef PPRIM_NO_SYSTEM_HEADER
#pragma GCC system_header
#endif
#include <thrustx/detail/prologue.hpp>

#include <thrustx/detail/dispatch/policies.cuh>
#include <thrustx/detail/dispatch/temporary_buffer.cuh>
#include <thrustx/pool.hpp>
#include <thrustx/workspace.hpp>

#if PPRIM_HAS_KERNELS
#include <thrustx/detail/dispatch/binary_search.cuh>
#include <thrustx/detail/dispatch/copy.cuh>
#include <thrustx/detail/dispatch/count.cuh>
#include <thrustx/detail/dispatch/extrema.cuh>
#include <thrustx/detail/dispatch/inner_product.cuh>
#include <thrustx/detail/dispatch/partition.cuh>
#include <thrustx/detail/dispatch/reduce.cuh>
#include <thrustx/detail/dispatch/remove.cuh>
#include <thrustx/detail/dispatch/scan.cuh>
#include <thrustx/detail/dispatch/scan_by_key.cuh>
#include <thrustx/detail/dispatch/sort.cuh>
#include <thrustx/detail/dispatch/transform_reduce.cuh>
#include <thrustx/detail/dispatch/unique.cuh>
#endif

PPRIM_BEGIN_PUBLIC

/// A call returns when its work has ended. An allocator gets its memory back after that.
PPRIM_GLOBAL_CONSTANT detail::dispatch::default_policy<true> par{};

/// A call that owes the host no result returns once its work is queued, and one of pprim's can be captured in
/// a graph. An allocator gets its memory back as soon as the work is queued, so it must be stream-ordered.
PPRIM_GLOBAL_CONSTANT detail::dispatch::default_policy<false> par_nosync{};

/// The types of `par.on(stream)` and `par(pool)`, and of the same for `par_nosync`. Each can also be made
/// from `par` or `par_nosync` alone, or from a stream.
using policy = detail::pool_policy<true>;
using nosync_policy = detail::pool_policy<false>;

/// A base for a library's own policy, in place of `thrust::cuda::execution_policy<Derived>`. Thrust's hooks
/// for the stream, the wait and the memory work as before, and so do the library's overloads of algorithms.
/// Without a hook for memory, a policy that is not `final` takes the default pool.
template <class Derived>
using execution_policy = detail::dispatch::policy_base<Derived>;

PPRIM_END_PUBLIC

#include <thrustx/detail/epilogue.hpp>
