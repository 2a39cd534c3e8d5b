// The pool's own functions, and what a call costs and leaves behind.

#include "fixture.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <optional>
#include <stdexcept>
#include <vector>

namespace runtime {
namespace {

class pool : public runtime_test {};

TEST_F(pool, starts_empty_and_gives_everything_back) {
  const support::stream stream;
  const auto before = simulator::resources();
  {
    pprim::pool memory(0);
    const pprim::pool_stats stats = memory.stats();
    EXPECT_EQ(stats.in_use + stats.held + stats.peak + stats.misses, 0U);
    for (const scratch_need& need : all_needs) probe(pprim::par(memory).on(stream.get()), need);
    EXPECT_EQ(memory.stats().held, simulator::resources().driver_bytes - before.driver_bytes);
  }
  EXPECT_TRUE(nothing_leaked_since(before));
}

TEST_F(pool, counts_what_calls_use) {
  pprim::pool memory(0);
  constexpr std::size_t bytes = 10 * mebibyte;
  {
    pprim::detail::scratch_lease lease(pprim::detail::context_of(pprim::par(memory)), {0, 0, bytes});
    EXPECT_EQ(memory.stats().in_use, bytes);
    lease.finish();
  }
  probe(pprim::par(memory), {0, 0, bytes - mebibyte});
  const pprim::pool_stats stats = memory.stats();
  EXPECT_EQ(stats.in_use, 0U);
  EXPECT_EQ(stats.peak, bytes);
  EXPECT_EQ(stats.held, bytes);
  EXPECT_EQ(stats.misses, 1U);
}

TEST_F(pool, a_need_of_nothing_makes_no_runtime_call) {
  const auto call = pprim::detail::context_of(pprim::par_nosync);
  simulator::clear_records();
  pprim::detail::scratch_lease(call, {}).finish();
  EXPECT_EQ(simulator::calls(), std::vector<std::string>{});
}

TEST_F(pool, a_small_warm_call_only_identifies_its_stream_and_launches) {
  using names = std::vector<std::string>;
  const auto calls_of = [](const auto& policy, const scratch_need& need) {
    probe(policy, need);
    simulator::clear_records();
    probe(policy, need);
    names calls = simulator::calls();
    // This one only sets a variable of the thread.
    calls.erase(std::remove(calls.begin(), calls.end(), "cudaThreadExchangeStreamCaptureMode"), calls.end());
    return calls;
  };
  const auto ending_with = [](const char* last) {
    return names{"cudaStreamIsCapturing", "cudaStreamGetId", "cudaLaunchKernelExC", "cudaLaunchKernelExC",
                 last};
  };
  for (const scratch_need& need : {block_need, small_need}) {
    EXPECT_EQ(calls_of(pprim::par, need), ending_with("cudaStreamSynchronize"));
    EXPECT_EQ(calls_of(pprim::par_nosync, need), ending_with("cudaEventRecord"));
  }
}

TEST_F(pool, warm_calls_take_nothing_from_the_driver_and_do_not_wait) {
  pprim::pool memory(0);
  const support::stream stream;
  const auto policy = pprim::par_nosync(memory).on(stream.get());
  for (const scratch_need& need : all_needs) probe(policy, need);
  const std::size_t misses = memory.stats().misses;
  simulator::clear_records();
  const simulator::stream_gate gate(stream.get());
  for (int round = 0; round < 3; ++round) {
    for (const scratch_need& need : all_needs) probe(policy, need);
  }
  EXPECT_EQ(simulator::counts().driver_allocations, 0U);
  EXPECT_EQ(simulator::counts().host_waits, 0U);
  EXPECT_EQ(memory.stats().misses, misses);
}

TEST_F(pool, the_first_call_finds_reserved_memory) {
  for (const scratch_need& need : all_needs) {
    pprim::pool memory(0);
    const std::size_t bytes = pprim::detail::workspace_bytes(need);
    memory.reserve(bytes);
    EXPECT_GE(memory.stats().held, bytes);
    simulator::clear_records();
    probe(pprim::par(memory), need);
    EXPECT_EQ(simulator::counts().driver_allocations, 0U);
    EXPECT_EQ(memory.stats().misses, 0U);
  }
}

TEST_F(pool, trim_keeps_what_it_is_told_to) {
  pprim::pool memory(0);
  probe(pprim::par(memory), {3, 100, 20 * mebibyte});
  memory.trim(100 * mebibyte);
  EXPECT_EQ(memory.stats().held, 22 * mebibyte);
  memory.trim(8 * mebibyte);
  EXPECT_EQ(memory.stats().held, 8 * mebibyte);
  memory.trim();
  EXPECT_EQ(memory.stats().held, 0U);
  probe(pprim::par(memory), common_need);
  EXPECT_EQ(finished_probes(), 2);
}

TEST_F(pool, trim_leaves_the_memory_of_unfinished_work) {
  pprim::pool memory(0);
  const support::stream stream;
  simulator::stream_gate gate(stream.get());
  for (const scratch_need& need : all_needs) probe(pprim::par_nosync(memory).on(stream.get()), need);
  memory.trim();
  EXPECT_GT(memory.stats().held, common_need.bytes);
  gate.open();
  stream.wait();
  memory.trim();
  EXPECT_EQ(memory.stats().held, 0U);
}

TEST_F(pool, the_limit_bounds_idle_memory_and_fails_no_call) {
  for (const std::size_t limit : {std::size_t{0}, 4 * mebibyte, 130 * mebibyte}) {
    pprim::pool memory(0);
    probe(pprim::par(memory), common_need);
    memory.set_limit(limit);
    EXPECT_LE(memory.stats().held, limit);
    for (const scratch_need& need : {block_need, scratch_need{3, 100, limit + 9 * mebibyte}, small_need}) {
      probe(pprim::par(memory), need);
      EXPECT_LE(memory.stats().held, limit);
    }
    EXPECT_EQ(memory.stats().held, limit) << "memory below the limit is kept";
  }
}

TEST_F(pool, the_limit_holds_after_a_temporary_of_a_call_that_waits) {
  pprim::pool memory(0);
  memory.set_limit(0);
  const auto buffer = thrust::get_temporary_buffer<int>(pprim::par(memory), 1000);
  EXPECT_EQ(memory.stats().in_use, 4096U);
  thrust::return_temporary_buffer(pprim::par(memory), buffer.first, buffer.second);
  EXPECT_EQ(memory.stats().held, 0U);
}

TEST_F(pool, a_limit_reaches_a_stream_that_was_busy_when_it_was_set) {
  pprim::pool memory(0);
  const support::stream busy;
  probe(pprim::par_nosync(memory).on(busy.get()), small_need);
  memory.set_limit(0);
  busy.wait();
  probe(pprim::par(memory), block_need);
  EXPECT_EQ(memory.stats().held, 0U);
}

TEST_F(pool, growing_sizes_leave_at_most_twice_the_largest) {
  pprim::pool memory(0);
  std::size_t largest = 0;
  for (std::size_t bytes = 1000; bytes < 40 * mebibyte; bytes += bytes / 2) {
    probe(pprim::par_nosync(memory), {3, 100, bytes});
    largest = bytes;
  }
  check(cudaDeviceSynchronize());
  EXPECT_LE(memory.stats().held, 2 * largest);
}

TEST_F(pool, a_warm_call_does_not_grow_it_after_growing_sizes) {
  simulator::card card = simulator::sm_90;
  card.pool_granule = pprim::detail::driver_pool::granule;
  card.pool_joins_queued = false;
  simulator::use_card(card);
  for (const bool waits_at_first : {true, false}) {
    for (const std::size_t last : {33, 41, 65}) {
      pprim::pool memory(0);
      const auto misses_after = [&](bool waits) {
        for (const std::size_t size : {std::size_t{22}, last}) {
          probe(pprim::par_nosync(memory), {0, 0, size * mebibyte});
          if (waits || size == last) check(cudaDeviceSynchronize());
        }
        return memory.stats().misses;
      };
      const std::size_t misses = misses_after(waits_at_first);
      EXPECT_EQ(misses_after(false), misses) << last << " MiB";
      EXPECT_EQ(misses_after(true), misses) << last << " MiB";
    }
  }
}

TEST_F(pool, a_large_block_that_a_small_call_has_makes_way_on_a_full_device) {
  pprim::pool memory(0);
  const support::stream first;
  const support::stream second;
  probe(pprim::par(memory).on(first.get()), {0, 0, 30 * mebibyte});
  leave_free(10 * mebibyte);
  probe(pprim::par_nosync(memory).on(first.get()), {0, 0, 10 * mebibyte});
  probe(pprim::par(memory).on(second.get()), {0, 0, 30 * mebibyte});
  EXPECT_EQ(finished_probes(), 3);
}

TEST_F(pool, growing_sizes_do_not_take_what_overlapping_calls_need) {
  pprim::pool memory(0);
  const support::stream steady;
  const support::stream growing;
  const auto overlap = [&](std::size_t size) {
    probe(pprim::par_nosync(memory).on(steady.get()), {0, 0, 50 * mebibyte});
    probe(pprim::par_nosync(memory).on(growing.get()), {0, 0, size * mebibyte});
    check(cudaDeviceSynchronize());
    return memory.stats().misses;
  };
  overlap(52);
  const std::size_t misses = overlap(60);
  EXPECT_EQ(overlap(60), misses);
}

TEST_F(pool, a_large_temporary_adds_no_wait_and_can_be_trimmed_after_the_call) {
  pprim::pool memory(0);
  const support::stream stream;
  const auto policy = pprim::par(memory).on(stream.get());
  for (const bool waits_first : {true, false}) {
    const auto buffer = thrust::get_temporary_buffer<char>(policy, 9 * mebibyte);
    if (waits_first) stream.wait();
    simulator::clear_records();
    thrust::return_temporary_buffer(policy, buffer.first, buffer.second);
    EXPECT_EQ(simulator::counts().host_waits, 0U);
    if (!waits_first) stream.wait();
    memory.trim();
    EXPECT_EQ(memory.stats().held, 0U);
  }
}

TEST_F(pool, reserves_addresses_in_proportion_to_its_use) {
  simulator::card card = simulator::sm_90;
  card.memory_bytes = std::size_t{80} << 30;
  simulator::use_card(card);
  const std::size_t before = simulator::resources().pool_capacity;
  pprim::pool memory(0);
  EXPECT_EQ(simulator::resources().pool_capacity, before);
  for (const scratch_need& need : all_needs) probe(pprim::par(memory), need);
  EXPECT_LT(simulator::resources().pool_capacity - before, card.memory_bytes / 20);
}

TEST_F(pool, a_cuda_pool_that_is_outgrown_passes_its_work_on_and_stays_warm) {
  const auto before = simulator::resources();
  {
    pprim::detail::driver_pool driver(0, 32 * mebibyte);
    const auto grows_for = [&](const std::vector<std::size_t>& sizes) {
      std::vector<pprim::detail::driver_pool::allocation> taken(sizes.size());
      std::transform(sizes.begin(), sizes.end(), taken.begin(),
                     [&](std::size_t size) { return driver.allocate(size * mebibyte, nullptr); });
      for (const auto& each : taken) {
        EXPECT_NE(each.data, nullptr);
        check(cudaFreeAsync(each.data, nullptr));
      }
      check(cudaDeviceSynchronize());
      return std::any_of(taken.begin(), taken.end(), [](const auto& each) { return each.grew; });
    };
    EXPECT_TRUE(grows_for({2, 14, 14, 14}));
    EXPECT_EQ(simulator::resources().memory_pools, before.memory_pools + 2);
    EXPECT_EQ(driver.held(), 44 * mebibyte);
    EXPECT_FALSE(grows_for({2, 14, 14, 14}));
  }
  EXPECT_TRUE(nothing_leaked_since(before));
}

TEST_F(pool, the_environment_limits_the_default_pools) {
  const auto limit_for = [](const char* text) {
    setenv("PPRIM_POOL_LIMIT", text, 1);
    return pprim::detail::limit_from_environment();
  };
  EXPECT_EQ(limit_for("0"), 0U);
  EXPECT_EQ(limit_for("1000"), 1000U);
  EXPECT_EQ(limit_for("3K"), 3072U);
  EXPECT_EQ(limit_for("512M"), 512 * mebibyte);
  EXPECT_EQ(limit_for("20G"), 20480 * mebibyte);
  EXPECT_EQ(limit_for(""), pprim::detail::no_limit);
  for (const char* bad : {"M", "-1", "1.5G", "2 G", "2GB", "99999999999G", "99999999999999999999"}) {
    EXPECT_TRUE(contains(message_of<std::invalid_argument>([&] { limit_for(bad); }), bad));
  }
  unsetenv("PPRIM_POOL_LIMIT");

  GTEST_FLAG_SET(death_test_style, "threadsafe");  // a new process has no default pool yet
  const auto program = [] {
    setenv("PPRIM_POOL_LIMIT", "4M", 1);
    probe(pprim::par, common_need);
    std::_Exit(static_cast<int>(pprim::default_pool().stats().held / mebibyte));
  };
  EXPECT_EXIT(program(), testing::ExitedWithCode(4), "");
}

TEST_F(pool, a_copy_is_another_handle_to_it) {
  const auto before = simulator::resources();
  {
    std::optional<pprim::pool> first(std::in_place, 0);
    pprim::pool second = *first;
    EXPECT_TRUE(*first == second && second != pprim::pool(0));
    probe(pprim::par(*first), common_need);
    first.reset();
    EXPECT_GE(second.stats().held, common_need.bytes);
  }
  EXPECT_TRUE(nothing_leaked_since(before));
}

TEST_F(pool, idle_memory_makes_way_when_the_device_is_full) {
  pprim::pool memory(0);
  const support::stream first;
  probe(pprim::par(memory).on(first.get()), {0, 0, 8 * mebibyte});
  leave_free(4 * mebibyte);
  probe(pprim::par(memory), {0, 0, 10 * mebibyte});
  EXPECT_EQ(memory.stats().held, 10 * mebibyte);
}

TEST_F(pool, a_lack_of_memory_names_the_size_and_launches_nothing) {
  pprim::pool memory(0);
  leave_free(4 * mebibyte);
  const auto call = [&] { probe(pprim::par(memory), common_need); };
  EXPECT_TRUE(contains(message_of<std::bad_alloc>(call), std::to_string(common_need.bytes)));
  EXPECT_TRUE(contains(message_of<std::bad_alloc>([&] { memory.reserve(5'000'000); }), "5000000"));
  EXPECT_TRUE(simulator::launches().empty());
  EXPECT_EQ(memory.stats().in_use, 0U);
  probe(pprim::par(memory), small_need);
}

TEST_F(pool, sizes_that_would_wrap_around_are_a_lack_of_memory) {
  constexpr std::size_t huge = std::numeric_limits<std::size_t>::max();
  pprim::pool memory(0);
  EXPECT_THROW(memory.reserve(huge), std::bad_alloc);
  EXPECT_THROW(probe(pprim::par(memory), {1, 1, huge}), std::bad_alloc);
  EXPECT_THROW(probe(pprim::par(memory), {1, huge / 8 + 1, 1}), std::bad_alloc);
  EXPECT_THROW(thrust::get_temporary_buffer<double>(pprim::par(memory), std::ptrdiff_t{1} << 61),
               std::bad_alloc);
}

TEST_F(pool, the_destructor_waits_for_its_own_work_only) {
  const support::stream stream;
  const support::stream other;
  const simulator::stream_gate gate(other.get());
  int queued = 0;
  for (const scratch_need& need : {block_need, scratch_need{0, 0, 9 * mebibyte}}) {
    {
      pprim::pool memory(0);
      probe(pprim::par_nosync(memory).on(stream.get()), need);
      EXPECT_EQ(finished_probes(), queued);
    }
    EXPECT_EQ(finished_probes(), ++queued);
  }
}

TEST_F(pool, without_memory_pools_each_call_allocates) {
  simulator::card old = simulator::sm_75;
  old.has_memory_pools = false;
  simulator::use_card(old);
  const support::stream stream;
  const auto before = simulator::resources();
  pprim::pool memory(0);
  memory.reserve(mebibyte);
  memory.set_limit(mebibyte);
  memory.trim();
  for (const scratch_need& need : all_needs) probe(pprim::par_nosync(memory).on(stream.get()), need);
  EXPECT_EQ(finished_probes(), 4);
  EXPECT_EQ(memory.stats().misses, 4U);
  EXPECT_TRUE(nothing_leaked_since(before));
}

}  // namespace
}  // namespace runtime
