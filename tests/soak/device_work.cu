#include "checks.cuh"

#include <algorithms/sort_instances.hpp>
#include <support/random.hpp>

#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>

#include <algorithm>

namespace soak {
namespace {

enum class visit : std::uint8_t { fill, check_result, check_refusal };

struct visitor {
  PPRIM_HOST_DEVICE void operator()(int i) const {
    if (purpose == visit::fill) {
      all.fill(i);
    } else {
      all.check(i, purpose == visit::check_refusal);
    }
  }

  positions all;
  visit purpose;
};

void visit_positions(const job& work, visit purpose, cudaStream_t stream) {
  thrust::for_each_n(pprim::par_nosync.on(stream), thrust::counting_iterator<int>(-guard_items),
                     work.size + (2 * guard_items), visitor{positions(work), purpose});
}

template <class Policy, class Order>
void call_in_order(const Policy& policy, const job& work, Order order) {
  const int n = work.size;
  const bool exclusive = work.drawn.exclusive;
  const u32 init = work.drawn.salt;
  const auto layout = pprim::offsets(work.offsets, work.segments, n);
  u32* keys = work.keys;
  u32* values = work.values;
  u32* out = work.drawn.in_place ? values : work.out;
  switch (work.drawn.what) {
    case algorithm::scan:
      if (exclusive) thrust::exclusive_scan(policy, values, values + n, out, init);
      if (!exclusive) thrust::inclusive_scan(policy, values, values + n, out);
      break;
    case algorithm::scan_by_key:
      if (exclusive) thrust::exclusive_scan_by_key(policy, keys, keys + n, values, out, init);
      if (!exclusive) thrust::inclusive_scan_by_key(policy, keys, keys + n, values, out);
      break;
    case algorithm::segmented_scan:
      if (exclusive) pprim::segmented_exclusive_scan(policy, layout, values, out, init);
      if (!exclusive) pprim::segmented_inclusive_scan(policy, layout, values, out);
      break;
    case algorithm::segmented_reduce:
      pprim::segmented_reduce(policy, layout, values, work.out, init);
      break;
    case algorithm::compact:
      pprim::compact(policy, n, values, keys, out, work.kept);
      break;
    case algorithm::sort:
      thrust::sort(policy, keys, keys + n, order);
      break;
    case algorithm::sort_by_key:
      thrust::sort_by_key(policy, keys, keys + n, values, order);
      break;
    case algorithm::sort_by_wide_key:
      thrust::sort_by_key(policy, work.wide_keys, work.wide_keys + n, values, order);
      break;
    case algorithm::segmented_sort_by_key:
      pprim::segmented_sort_by_key(policy, layout, keys, values, order);
      break;
  }
}

template <class Policy>
void call_with(const Policy& policy, const job& work) {
  if (work.drawn.descending) {
    call_in_order(policy, work, cuda::std::greater<>());
  } else {
    call_in_order(policy, work, cuda::std::less<>());
  }
}

template <class Policy>
void call_from_source(const Policy& policy, const job& work, const scratch_sources& sources) {
  if (work.drawn.scratch == source::workspace) {
    call_with(policy(sources.workspace), work);
  } else {
    call_with(work.drawn.scratch == source::own_pool ? policy(*sources.pool) : policy, work);
  }
}

struct occupier {
  static constexpr int threads = 1024;
  static constexpr int min_blocks = 1;

  PPRIM_DEVICE void operator()() const {
    for (u64 i = 0; i < barriers; ++i) pprim::detail::hw::sync_block();
  }

  u64 barriers;
};

}  // namespace

std::size_t workspace_bytes(u32 most_items) {
  return std::max({pprim::scan_workspace_bytes<u32>(most_items, most_segments),
                   pprim::sort_workspace_bytes<u32>(most_items),
                   pprim::sort_workspace_bytes<u32, u32>(most_items, most_segments),
                   pprim::sort_workspace_bytes<u64, u32>(most_items)});
}

void fill_arrays(const job& work, cudaStream_t stream) { visit_positions(work, visit::fill, stream); }

void check_arrays(const job& work, bool was_refused, cudaStream_t stream) {
  visit_positions(work, was_refused ? visit::check_refusal : visit::check_result, stream);
}

void make_call(const job& work, const scratch_sources& sources, cudaStream_t stream) {
  if (work.drawn.waits) {
    call_from_source(pprim::par.on(stream), work, sources);
  } else {
    call_from_source(pprim::par_nosync.on(stream), work, sources);
  }
}

void occupy_card(u64 seed, u32 most_barriers, cudaStream_t stream) {
  support::random_words random(seed);
  const pprim::detail::device_info device = pprim::detail::current_device();
  const auto blocks = static_cast<int>(1 + random.below(2 * static_cast<u64>(device.multiprocessors)));
  const std::size_t shared_bytes = random.below(device.shared_per_block);
  pprim::detail::launcher<occupier>(device).launch({random.below(most_barriers)}, blocks, shared_bytes,
                                                   stream);
}

}  // namespace soak
