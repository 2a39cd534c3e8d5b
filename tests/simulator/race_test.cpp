// A race in shared memory ends the run under any schedule, and accesses that are in order do not.

#include <array>

#include "self_test.hpp"

namespace self_test {
namespace {

using simulated_races = fixture;
using step = void (*)();

constexpr const char* race = "a data race at byte 0.*PPRIM_SEED=";

void nothing() {}
void shuffle() { hw::shuffle(0, 0); }
void write() { *shared<volatile u32>() = 1; }
void read() { [[maybe_unused]] const u32 word = *shared<volatile u32>(); }
void add() { hw::atomic_add(shared<u32>(), 1U); }

/// Thread 0 takes the first step, all take the barrier, and the thread `other` takes the second.
void in_turn(step first, step barrier, int other, step second) {
  run<64>(2, 16, [=] {
    if (hw::thread_index() == 0) first();
    barrier();
    if (hw::thread_index() == other) second();
  });
}

TEST_F(simulated_races, need_a_write_and_no_barrier) {
  for (const auto& [first, second] : std::array<std::array<step, 2>, 5>{
           {{write, read}, {read, write}, {write, write}, {add, read}, {write, add}}}) {
    in_turn(first, nothing, 0, second);
    in_turn(first, hw::sync_warp, 1, second);
    in_turn(first, hw::sync_block, 32, second);
    const auto races = [first = first, second = second](step barrier, int other) {
      EXPECT_DEATH(in_turn(first, barrier, other, second), race);
    };
    races(shuffle, 1);
    races(hw::sync_warp, 32);
  }
  in_turn(read, nothing, 32, read);
  in_turn(add, nothing, 32, add);
}

TEST_F(simulated_races, a_write_races_with_any_of_several_readers) {
  const auto all_read_and_one_writes = [] {
    read();
    hw::sync_warp();
    if (hw::thread_index() == 0) write();
  };
  run<32>(1, 16, all_read_and_one_writes);
  EXPECT_DEATH(run<64>(1, 16, all_read_and_one_writes), race);
}

TEST_F(simulated_races, neighbouring_bytes_are_apart) {
  int sum = 0;
  run<64>(1, 64, [&] {
    shared<volatile char>()[hw::thread_index()] = 1;
    hw::sync_block();
    sum += shared<volatile char>()[63 - hw::thread_index()];
  });
  EXPECT_EQ(sum, 64);
}

TEST_F(simulated_races, a_bulk_load_is_a_write) {
  const std::array<u32, 4> source alignas(16){};
  const auto load_after = [&](step barrier) {
    run<32>(1, 32, [&] {
      auto* const landed = reinterpret_cast<hw::copy_barrier*>(hw::shared_memory() + 16);
      if (hw::thread_index() == 1) read();
      barrier();
      if (hw::thread_index() != 0) return;
      hw::init_copy_barrier(landed);
      hw::bulk_load(shared<u32>(), source.data(), 16, landed);
      hw::wait_for_bulk_load(landed, 0);
    });
  };
  load_after(hw::sync_warp);
  EXPECT_DEATH(load_after(shuffle), race);
}

}  // namespace
}  // namespace self_test
