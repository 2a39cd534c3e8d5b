// Right kernels give right results on the simulator, and each kind of wrong one is caught.

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "self_test.hpp"

namespace self_test {
namespace {

using simulated_kernels = fixture;

TEST_F(simulated_kernels, every_thread_runs_once) {
  std::vector<int> runs(std::size_t{20} * 1024);
  run<1024>(20, 0, [&] { runs[hw::block_index() * 1024 + hw::thread_index()] += hw::grid_blocks(); });
  EXPECT_EQ(runs, std::vector<int>(runs.size(), 20));
}

TEST_F(simulated_kernels, collectives_give_cudas_results) {
  using results = std::array<u32, 9>;
  std::vector<results> found(64);
  run<64>(1, 0, [&] {
    const auto thread = static_cast<u32>(hw::thread_index());
    found[thread] = {hw::shuffle(thread, hw::thread_index() + 1),
                     hw::shuffle_up(thread, 3),
                     hw::ballot(thread % 2 == 1),
                     hw::match_bits<2>(thread),
                     hw::warp_add(thread),
                     hw::warp_or(thread),
                     hw::warp_min(100 - thread),
                     hw::sync_block_any(thread == 40),
                     hw::sync_block_any(false)};
  });
  for (u32 thread = 0; thread < 64; ++thread) {
    const u32 lane = thread % 32;
    const u32 first = thread - lane;
    const results expected{first + (lane + 1) % 32,
                           lane < 3 ? thread : thread - 3,
                           0xAAAAAAAA,
                           0x11111111U << (lane % 4),
                           32 * first + 496,
                           first + 31,
                           69 - first,
                           1,
                           0};
    EXPECT_EQ(found[thread], expected) << "thread " << thread;
  }
}

/// Whether a thread missed the write of thread `own ^ partner`, in global memory, where no race is reported.
bool exchange_fails(int partner, void (*barrier)()) {
  bool failed = false;
  std::array<int, 64> words{};
  run<64>(1, 0, [&] {
    words[hw::thread_index()] = 1;
    barrier();
    if (words[hw::thread_index() ^ partner] != 1) failed = true;
  });
  return failed;
}

TEST_F(simulated_kernels, a_missing_barrier_shows) {
  EXPECT_EQ(occurrences([] { return exchange_fails(1, hw::sync_warp); }), 0);
  EXPECT_EQ(occurrences([] { return exchange_fails(1, [] {}); }), tries);
  EXPECT_EQ(occurrences([] { return exchange_fails(32, hw::sync_block); }), 0);
  EXPECT_GT(occurrences([] { return exchange_fails(32, hw::sync_warp); }), tries / 2);
}

std::vector<int> order_of_atomics() {
  std::vector<int> order(std::size_t{4} * 64);
  u32 next = 0;
  run<64>(4, 0, [&] { order[hw::atomic_add(&next, 1U)] = hw::block_index() * 64 + hw::thread_index(); });
  return order;
}

TEST_F(simulated_kernels, atomics_are_served_in_any_order) {
  std::set<int> first_blocks;
  std::set<int> first_lanes;
  for (int attempt = 0; attempt < tries; ++attempt) {
    std::vector<int> order = order_of_atomics();
    first_blocks.insert(order[0] / 64);
    first_lanes.insert(order[0] % 32);
    std::sort(order.begin(), order.end());
    EXPECT_EQ(std::unique(order.begin(), order.end()), order.end());
  }
  EXPECT_EQ(first_blocks.size(), 4U);
  EXPECT_GT(first_lanes.size(), 24U);
}

TEST_F(simulated_kernels, the_same_seed_and_name_repeat_the_schedule) {
  simulator::begin_test("one");
  const std::vector<int> first = order_of_atomics();
  simulator::begin_test("another");
  EXPECT_NE(order_of_atomics(), first);
  simulator::begin_test("one");
  EXPECT_EQ(order_of_atomics(), first);
}

TEST_F(simulated_kernels, a_flag_posted_before_its_data_shows) {
  const auto reads_too_early = [](bool flag_first) {
    u32 tickets = 0;
    u32 flag = 0;
    int data = 0;
    bool early = false;
    run<32>(2, 0, [&] {
      if (hw::thread_index() != 0) return;
      if (hw::atomic_add(&tickets, 1U) == 0) {
        if (!flag_first) data = 1;
        hw::post(&flag, 1);
        data = 1;
      } else {
        while (hw::peek(&flag) == 0) hw::spin();
        early = data == 0;
      }
    });
    return early;
  };
  EXPECT_EQ(occurrences([&] { return reads_too_early(false); }), 0);
  EXPECT_GT(occurrences([&] { return reads_too_early(true); }), 0);
}

/// Each tile waits for the one before it: one lane spins while the others wait at a collective or a barrier.
u32 chain(int tiles, bool by_ticket) {
  std::vector<u32> sums(tiles + 1);
  sums[0] = 1;
  u32 tickets = 0;
  run<64>(tiles, 0, [&] {
    u32 tile = hw::block_index();
    if (hw::thread_index() == 0) {
      if (by_ticket) tile = hw::atomic_add(&tickets, 1U);
      while (hw::peek(&sums[tile]) == 0) hw::spin();
    }
    hw::sync_warp();
    hw::sync_block();
    if (hw::thread_index() == 0) hw::post(&sums[tile + 1], sums[tile] + 1);
  });
  return sums[tiles];
}

TEST_F(simulated_kernels, tiles_by_ticket_never_deadlock) {
  EXPECT_EQ(occurrences([] { return chain(50, true) == 51; }), tries);
}

TEST_F(simulated_kernels, tiles_by_block_index_deadlock_with_the_seed) {
  EXPECT_DEATH(chain(50, false),
               "deadlock.*1 threads spin, 31 wait for their warp, 32 wait for their block.*"
               "PPRIM_SEED=" +
                   std::to_string(simulator::seed()));
}

TEST_F(simulated_kernels, endless_waits_of_other_shapes_are_deadlocks) {
  u32 never = 0;
  const auto warp_polls = [&] {
    while (hw::ballot(hw::atomic_or(&never, 0U) != 0) == 0) hw::spin();
  };
  const auto never_spins = [&] {
    while (hw::peek(&never) == 0) {
    }
  };
  const auto skips_barrier = [] {
    if (hw::thread_index() < 32) hw::sync_block();
  };
  EXPECT_DEATH(run<32>(1, 0, warp_polls), "deadlock");
  EXPECT_DEATH(run<32>(1, 0, never_spins), "deadlock");
  EXPECT_DEATH(run<64>(1, 0, skips_barrier), "32 wait for their block, 32 have ended");
}

TEST_F(simulated_kernels, divergent_collectives_are_faults) {
  const auto in_warp = [] { return hw::thread_index() < 16 ? hw::ballot(true) : hw::warp_add(1); };
  const auto in_block = [] { hw::thread_index() < 32 ? hw::sync_block() : void(hw::sync_block_any(true)); };
  EXPECT_DEATH(run<32>(1, 0, in_warp), "different collectives");
  EXPECT_DEATH(run<64>(1, 0, in_block), "different barriers");
}

TEST_F(simulated_kernels, shared_memory_is_dirty_for_every_block_and_has_bounds) {
  int zeros = 0;
  run<32>(20, 32 * sizeof(u64),
          [&] { zeros += std::exchange(shared<u64>()[hw::thread_index()], 0) == 0 ? 1 : 0; });
  EXPECT_EQ(zeros, 0);
  EXPECT_BAD_ACCESS(run<32>(1, 31 * sizeof(int), [] { shared<int>()[hw::thread_index()] = 0; }));
}

TEST_F(simulated_kernels, threads_have_room_for_large_locals) {
  int sum = 0;
  run<32>(1, 0, [&] {
    std::array<volatile int, 50'000> large{};
    large[hw::thread_index()] = 1;
    hw::sync_block();
    sum += std::accumulate(large.begin(), large.end(), 0);
  });
  EXPECT_EQ(sum, 32);
}

TEST_F(simulated_kernels, cards_differ_in_tma_and_shared_memory) {
  for (const simulator::card& card : {simulator::sm_90, simulator::sm_75}) {
    simulator::use_card(card);
    bool has_bulk_copy = false;
    const auto body = [&] { has_bulk_copy = hw::has_bulk_copy(); };
    const void* kernel = hw::kernel_address<lambda_kernel<256, std::remove_const_t<decltype(body)>>>();
    const auto most = static_cast<int>(card.shared_per_block);
    EXPECT_EQ(launch<256>(nullptr, 1, most, body), cudaErrorInvalidValue);
    EXPECT_EQ(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most + 1),
              cudaErrorInvalidValue);
    EXPECT_OK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most));
    run<256>(1, most, body);
    EXPECT_EQ(has_bulk_copy, card.ptx_version == 90);

    int blocks = 0;
    EXPECT_OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, 256, 0));
    EXPECT_EQ(blocks, card.threads_per_multiprocessor / 256);
    EXPECT_OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, 256, most));
    EXPECT_EQ(blocks, 1);
  }
}

enum class branch { three, other };

TEST_F(simulated_kernels, launches_and_marks_are_recorded) {
  using simulator::device::name_of;
  run<64>(3, 16, [] { hw::grid_blocks() == 3 ? hw::mark<branch::three>() : hw::mark<branch::other>(); });
  ASSERT_EQ(simulator::launches().size(), 1U);
  EXPECT_EQ(simulator::launches()[0].blocks, 3);
  EXPECT_TRUE(simulator::launched("lambda_kernel<64"));
  EXPECT_TRUE(simulator::marked(name_of<branch::three>()));
  EXPECT_FALSE(simulator::marked(name_of<branch::other>()));
  simulator::clear_records();
  EXPECT_FALSE(simulator::launched("lambda_kernel") || simulator::marked(name_of<branch::three>()));
}

class simulated_bulk_loads : public fixture {
 protected:
  static constexpr u32 bytes = 32 * sizeof(int);
  static hw::copy_barrier* barrier() {
    return reinterpret_cast<hw::copy_barrier*>(hw::shared_memory() + bytes);
  }

  void load(u32 size = bytes, int first = 0) {
    if (hw::thread_index() == 0) hw::bulk_load(shared<int>(), source.data() + first, size, barrier());
  }

  static void destroy() {
    if (hw::thread_index() == 0) hw::destroy_copy_barrier(barrier());
  }

  void with_barrier(const std::function<void()>& body) {
    run<32>(1, bytes + sizeof(hw::copy_barrier), [&] {
      if (hw::thread_index() == 0) hw::init_copy_barrier(barrier());
      hw::sync_block();
      body();
    });
  }

  std::vector<int> source = std::vector<int>(64, 7);
};

TEST_F(simulated_bulk_loads, land_phase_after_phase_and_read_their_source_late) {
  std::iota(source.begin(), source.end(), 0);
  int sum = 0;
  with_barrier([&] {
    for (u32 phase = 0; phase < 3; ++phase) {
      load(phase == 1 ? 0 : bytes, static_cast<int>(phase) * 16);
      if (hw::thread_index() == 0) source[0] = 10'000;
      hw::wait_for_bulk_load(barrier(), phase);
      if (phase != 1) sum += shared<int>()[hw::thread_index()];
      hw::sync_block();
    }
  });
  EXPECT_EQ(sum, 10'000 + 63 * 64 / 2);
}

TEST_F(simulated_bulk_loads, broken_rules_are_faults) {
  EXPECT_DEATH(with_barrier([&] { load(bytes, 1); }), "multiples of 16");
  EXPECT_DEATH(with_barrier([&] { load(24); }), "multiples of 16");
  EXPECT_DEATH(with_barrier([&] { load(bytes + 16); }), "outside shared memory");
  EXPECT_DEATH(with_barrier([&] { load(); }), "ended with a bulk load in flight");
  EXPECT_DEATH(with_barrier([&] { load(), load(); }), "before the barrier's last one");
  EXPECT_DEATH(with_barrier([&] { load(), hw::wait_for_bulk_load(barrier(), 1); }), "another phase");
  EXPECT_DEATH(with_barrier([&] { hw::wait_for_bulk_load(barrier(), 0); }), "deadlock");
  EXPECT_DEATH(with_barrier([&] { hw::bulk_prefetch(source.data(), 0); }), "at least 16 bytes");
  EXPECT_DEATH(with_barrier([&] { hw::bulk_prefetch(source.data() + 1, 16); }), "multiples of 16");
  EXPECT_DEATH(run<32>(1, 2 * bytes, [&] { load(); }), "not initialized");
  EXPECT_DEATH(with_barrier([&] { load(), destroy(); }), "destroyed with its bulk load");
  EXPECT_DEATH(with_barrier([&] { destroy(), load(); }), "not initialized");
}

TEST_F(simulated_bulk_loads, accesses_out_of_time_or_bounds_are_caught) {
  EXPECT_BAD_ACCESS(with_barrier([&] {
    load();
    hw::sync_block();
    source[0] = shared<int>()[0];
    hw::wait_for_bulk_load(barrier(), 0);
  }));
  EXPECT_DEATH(with_barrier([&] { load(bytes, 36); }), "outside allocated global memory");
  EXPECT_DEATH(with_barrier([&] { hw::bulk_prefetch(source.data() + 36, bytes); }), "outside allocated");
}

TEST_F(simulated_bulk_loads, a_threads_own_load_lands_when_it_waits) {
  int early = 0;
  int late = 0;
  run<32>(1, bytes, [&] {
    int* const own = shared<int>() + hw::thread_index();
    *own = 7;
    hw::async_load<sizeof(int)>(own, source.data());
    early += *own == 7 ? 1 : 0;
    hw::wait_for_async_loads();
    late += *own == 7 ? 1 : 0;
  });
  EXPECT_EQ(early, 0);
  EXPECT_EQ(late, 32);

  const auto load_at = [&](int to, int from) {
    run<32>(1, 2 * bytes,
            [&] { hw::async_load<8>(shared<int>() + (2 * hw::thread_index()) + to, source.data() + from); });
  };
  EXPECT_DEATH(load_at(0, 0), "ended with an async load in flight");
  EXPECT_DEATH(load_at(0, 1), "misaligned");
  EXPECT_DEATH(load_at(64, 0), "to shared memory");
}

}  // namespace
}  // namespace self_test
