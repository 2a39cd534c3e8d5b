// What the pool assumes of the real driver: how its memory pools grow and shrink, and what breaks a capture.
// The tests take leases directly, so that they decide the sizes.
#include <support/card_test.hpp>
#include <support/random.hpp>

#include <thrustx/detail/dispatch/context.cuh>
#include <thrustx/detail/memory/scratch_lease.hpp>
#include <thrustx/pprim.cuh>

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <fstream>
#include <future>
#include <list>
#include <optional>
#include <thread>
#include <vector>

namespace support {
namespace {

PPRIM_CARD_SUITE(real_pool);

constexpr std::size_t mebibyte = std::size_t{1} << 20U;
constexpr std::size_t large = 200 * mebibyte;
constexpr std::size_t driver_step = 32 * mebibyte;  // the most that the driver rounds a pool's size up by

template <class Policy>
void use_scratch(const Policy& policy, std::size_t bytes) {
  const auto call = pprim::detail::context_of(policy);
  pprim::detail::scratch_lease lease(call, {1, 1, bytes});
  check(cudaMemsetAsync(lease.bytes(), 1, bytes, call.stream));
  lease.finish();
}

/// Work that does not wait then piles up, and none of its memory is idle while the pool grows.
void pause(const stream& paused, std::uintptr_t milliseconds) {
  const auto sleep = [](void* time) {
    std::this_thread::sleep_for(std::chrono::milliseconds(reinterpret_cast<std::uintptr_t>(time)));
  };
  check(cudaLaunchHostFunc(paused.get(), sleep, reinterpret_cast<void*>(milliseconds)));
}

std::size_t address_space_bytes() {
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  return pages * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

TEST_P(real_pool, does_not_grow_when_a_series_of_sizes_comes_again) {
  random_words random(1);
  for (int series = 0; series < 24; ++series) {
    pprim::pool memory(0);
    std::vector<std::size_t> sizes(2 + random.below(4));
    for (std::size_t& size : sizes) size = (9 + random.below(series < 12 ? 70 : 400)) * mebibyte;
    if (series % 3 != 0) std::sort(sizes.begin(), sizes.end());
    const auto misses_after = [&](const auto& policy) {
      pause(test_stream(), 10);
      for (const std::size_t size : sizes) use_scratch(policy(memory).on(test_stream().get()), size);
      test_stream().wait();
      return memory.stats().misses;
    };
    const std::size_t first = series % 2 == 0 ? misses_after(pprim::par) : misses_after(pprim::par_nosync);
    EXPECT_EQ(misses_after(pprim::par_nosync), first) << testing::PrintToString(sizes);
    EXPECT_EQ(misses_after(pprim::par), first) << testing::PrintToString(sizes);
  }
}

TEST_P(real_pool, reserves_addresses_in_proportion_to_its_use) {
  const std::size_t before = address_space_bytes();
  pprim::pool memory(0);
  const auto policy = pprim::par_nosync(memory).on(test_stream().get());
  for (const std::size_t bytes : {mebibyte, large}) use_scratch(policy, bytes);
  EXPECT_LT(address_space_bytes() - before, 30 * large);

  // Together these outgrow the first CUDA pool.
  const auto misses_after_temporaries = [&] {
    std::vector<decltype(thrust::get_temporary_buffer<char>(policy, 0))> taken(3);
    for (auto& each : taken) each = thrust::get_temporary_buffer<char>(policy, 4 * large);
    for (auto& each : taken) thrust::return_temporary_buffer(policy, each.first, each.second);
    test_stream().wait();
    return memory.stats().misses;
  };
  const std::size_t first = misses_after_temporaries();
  EXPECT_EQ(misses_after_temporaries(), first);
  EXPECT_LE(memory.stats().held, 2 * memory.stats().peak);
}

TEST_P(real_pool, can_be_trimmed_after_a_temporary_of_a_call_that_waits) {
  pprim::pool memory(0);
  const auto policy = pprim::par(memory).on(test_stream().get());
  const auto taken = thrust::get_temporary_buffer<char>(policy, large);
  check(cudaMemsetAsync(taken.first.get(), 1, large, test_stream().get()));
  test_stream().wait();
  thrust::return_temporary_buffer(policy, taken.first, taken.second);
  memory.trim();
  EXPECT_EQ(memory.stats().held, 0U);
}

TEST_P(real_pool, holds_at_most_twice_the_peak_of_ever_changing_arrays) {
  random_words random(2);
  for (const std::size_t arrays : {1, 3, 40}) {
    for (const double doublings : {14.0, 18.0}) {
      pprim::pool memory(0);
      const std::vector<stream> streams(2);
      std::vector<pprim::buffer<char>> live(arrays);
      for (int step = 1; step <= 600; ++step) {
        // They grow on the whole, which leaves the most behind.
        const auto size =
            static_cast<std::size_t>(std::exp2(10 + doublings * random.fraction()) * step / 600);
        cudaStream_t on = streams[arrays == 3 ? random.below(2) : step / 100 % 2].get();
        pprim::buffer<char>& items = live[random.below(arrays)] = pprim::buffer<char>(size, on, memory);
        check(cudaMemsetAsync(items.data(), 1, size, on));
        if (step % 50 != 0) continue;
        check(cudaDeviceSynchronize());
        EXPECT_LE(memory.stats().held, 2 * memory.stats().peak + 128 * mebibyte)
            << arrays << " arrays, step " << step;
        pause(streams[step / 100 % 2], 2);
      }
    }
  }
}

TEST_P(real_pool, keeps_arrays_warm_apart_from_scratch_and_under_its_limit) {
  pprim::pool memory(0);
  const auto misses_after_job = [&] {
    std::vector<pprim::buffer<char>> arrays;
    use_scratch(pprim::par_nosync(memory).on(test_stream().get()), large);
    for (const std::size_t size : {large, mebibyte, std::size_t{1}})
      arrays.emplace_back(size, test_stream().get(), memory);
    const std::size_t misses = memory.stats().misses;
    use_scratch(pprim::par(memory).on(test_stream().get()), large);
    EXPECT_EQ(memory.stats().misses, misses);
    return misses;
  };
  const std::size_t first = misses_after_job();
  EXPECT_EQ(misses_after_job(), first);
  for (const std::size_t limit : {12 * driver_step, driver_step, std::size_t{0}}) {
    test_stream().wait();
    memory.set_limit(limit);
    EXPECT_LE(memory.stats().held, limit);
    for (const std::size_t size : {2 * large, mebibyte})
      pprim::buffer<char>(size, test_stream().get(), memory).data();
    use_scratch(pprim::par(memory).on(test_stream().get()), large);
    EXPECT_LE(memory.stats().held, limit);
  }
}

TEST_P(real_pool, lets_buffers_be_made_and_destroyed_in_a_capture) {
  pprim::pool memory(0);
  std::optional<pprim::buffer<char>> older(std::in_place, mebibyte, test_stream().get(), memory);
  pprim::vector<char> result(1, 0);
  const graph captured(test_stream(), [&] {
    pprim::buffer<char> newer(mebibyte, test_stream().get(), memory);
    check(cudaMemsetAsync(newer.data(), 7, mebibyte, test_stream().get()));
    older.reset();
    memory.trim();
    check(
        cudaMemcpyAsync(result.data().get(), newer.data(), 1, cudaMemcpyDeviceToDevice, test_stream().get()));
  });
  memory.trim();
  EXPECT_EQ(memory.stats().held, 0U);
  captured.replay(test_stream());
  test_stream().wait();
  EXPECT_EQ(result.front(), 7);
}

TEST_P(real_pool, gives_a_thread_its_own_context_back_or_none) {
  using pprim::detail::driver_function;
  const auto visit_primary = [] {
    const std::optional<pprim::detail::u64> before = pprim::detail::find_current_context_id();
    {
      const pprim::detail::primary_context_scope scope(0);
      EXPECT_NE(pprim::detail::find_current_context_id(), before);
      check(cudaStreamSynchronize(cudaStreamPerThread));
    }
    EXPECT_EQ(pprim::detail::find_current_context_id(), before);
  };
  std::thread([&] {
    visit_primary();
    void* own = nullptr;
    ASSERT_EQ(
        (driver_function<int(void**, void*, int, unsigned, int)>("cuCtxCreate")(&own, nullptr, 0, 0, 0)), 0);
    visit_primary();
    EXPECT_EQ(driver_function<int(void*)>("cuCtxDestroy")(own), 0);
  }).join();
}

TEST_P(real_pool, does_not_grow_in_warm_calls_of_any_order) {
  pprim::pool memory(0);
  const auto run_all = [&](const auto& policy) {
    for (const std::size_t bytes : {large, mebibyte, 60 * mebibyte, 7 * mebibyte, large - 1}) {
      use_scratch(policy(memory).on(test_stream().get()), bytes);
    }
  };
  run_all(pprim::par);
  const pprim::pool_stats warm = memory.stats();
  EXPECT_GT(warm.misses, 0U);
  for (int round = 0; round < 10; ++round) {
    run_all(pprim::par_nosync);
    run_all(pprim::par);
  }
  EXPECT_EQ(memory.stats().misses, warm.misses);
  EXPECT_EQ(memory.stats().held, warm.held);
}

TEST_P(real_pool, holds_at_most_twice_the_largest_of_growing_sizes) {
  const auto grow = [&](const auto& policy, std::size_t percent) {
    pprim::pool memory(0);
    std::size_t largest = 0;
    pause(test_stream(), 100);
    for (std::size_t bytes = mebibyte; bytes < 5 * large; bytes += bytes * percent / 100) {
      use_scratch(policy(memory).on(test_stream().get()), largest = bytes);
    }
    test_stream().wait();
    EXPECT_LE(memory.stats().held, 2 * largest) << "in steps of " << percent << "%";
  };
  for (const std::size_t percent : {10, 50, 100}) {
    grow(pprim::par, percent);
    grow(pprim::par_nosync, percent);
  }
}

TEST_P(real_pool, keeps_little_for_ten_thousand_short_lived_streams) {
  pprim::pool memory(0);
  for (int i = 0; i < 10'000; ++i) {
    const stream brief;
    use_scratch(pprim::par_nosync(memory).on(brief.get()), (1 + i % 3) * mebibyte / 2);
  }
  check(cudaDeviceSynchronize());
  EXPECT_LE(memory.stats().held, 128 * mebibyte);
  memory.trim();
  EXPECT_EQ(memory.stats().held, 0U);
}

TEST_P(real_pool, serves_first_calls_from_a_reservation) {
  pprim::pool memory(0);
  memory.reserve(large);
  EXPECT_GE(memory.stats().held, large);
  const std::list<stream> streams(4);
  for (const stream& each : streams) {
    for (const std::size_t bytes : {large, mebibyte}) use_scratch(pprim::par(memory).on(each.get()), bytes);
  }
  EXPECT_EQ(memory.stats().misses, 0U);
}

TEST_P(real_pool, shrinks_when_trimmed_or_limited) {
  pprim::pool memory(0);
  const auto policy = pprim::par(memory).on(test_stream().get());
  use_scratch(policy, 3 * large);
  memory.trim(large);
  EXPECT_LE(memory.stats().held, large + driver_step);
  memory.trim();
  EXPECT_EQ(memory.stats().held, 0U);
  for (const std::size_t limit : {8 * driver_step, driver_step, std::size_t{0}}) {
    memory.set_limit(limit);
    use_scratch(policy, 3 * large);
    EXPECT_LE(memory.stats().held, limit);
    thrust::return_temporary_buffer(policy, thrust::get_temporary_buffer<char>(policy, 3 * large).first,
                                    3 * large);
    EXPECT_LE(memory.stats().held, limit) << "after a temporary";
  }
}

TEST_P(real_pool, recovers_from_a_lack_of_memory) {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  pprim::pool memory(0);
  EXPECT_THROW(use_scratch(pprim::par(memory), total + large), std::bad_alloc);
  EXPECT_THROW(use_scratch(pprim::par(memory), 1000 * total), std::bad_alloc);
  EXPECT_EQ(cudaPeekAtLastError(), cudaSuccess);
  use_scratch(pprim::par(memory), large);
  EXPECT_LE(memory.stats().held, large + 2 * driver_step);
}

TEST_P(real_pool, leaves_an_older_error_pending) {
  pprim::pool memory(0);
  ASSERT_EQ(cudaSetDevice(-1), cudaErrorInvalidDevice);
  use_scratch(pprim::par(memory).on(test_stream().get()), mebibyte);
  use_scratch(pprim::par_nosync(memory).on(test_stream().get()), large);
  memory.trim();
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidDevice);
}

TEST_P(real_pool, breaks_no_capture_from_a_new_thread) {
  const stream other;
  const auto disturb = [&] {
    pprim::pool memory(0);
    use_scratch(pprim::par(memory).on(other.get()), mebibyte);
    memory.reserve(large);
    use_scratch(pprim::par_nosync(memory).on(other.get()), 2 * large);
    memory.trim();
    memory.set_limit(0);
    return memory.stats().peak;
  };
  const graph captured(test_stream(), [&] {
    use_scratch(pprim::par_nosync.on(test_stream().get()), mebibyte);
    EXPECT_GE(std::async(std::launch::async, disturb).get(), 2 * large);
  });
  captured.replay(test_stream());
  test_stream().wait();
}

}  // namespace
}  // namespace support
