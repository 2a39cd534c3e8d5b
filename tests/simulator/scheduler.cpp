#include "scheduler.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "chance.hpp"
#include "fault.hpp"

namespace simulator {
namespace {

constexpr int max_resident_blocks = 8;

// Lengths are drawn between 1 and 2 to these powers.
constexpr int longest_warp_turn = 10;   // in collectives
constexpr int longest_block_turn = 8;   // in warp turns
constexpr int longest_starvation = 16;  // in warp turns

// A spinning thread sleeps until some word changes, but also looks again at these intervals, since it may
// wait for a plain store or have missed the change.
constexpr std::uint64_t turns_between_wakes = 4096;

// While no word changes and no thread ends, either of these is a deadlock.
constexpr int max_idle_rounds = 1000;
constexpr int max_idle_accesses = 20'000'000;

struct schedule {
  std::vector<std::unique_ptr<block>> places;  // kept from launch to launch
  std::vector<block*> resident;
  fiber host{};
  std::uint64_t turn = 0;
  std::uint64_t changes = 0;
  int warp_turn_left = 0;
  int block_turn_left = 0;
  int idle_rounds = 0;
  int idle_accesses = 0;
  std::size_t starvation_odds = 0;
};

// Never destroyed, since exit handlers launch kernels.
schedule* state = nullptr;

void note_progress() { state->idle_rounds = state->idle_accesses = 0; }

std::string describe(const block& stuck) {
  int spinning = 0;
  int at_collective = 0;
  for (int index = 0; index < stuck.warp_count; ++index) {
    spinning += __builtin_popcount(stuck.warps[index].spinning | stuck.warps[index].runnable);
    at_collective += __builtin_popcount(stuck.warps[index].at_collective);
  }
  return "\n  block " + std::to_string(stuck.warps[0].lanes[0].position.block_index) + " of " +
         std::to_string(stuck.launch->blocks) + " (" + std::to_string(stuck.blocks_to_start->size()) +
         " not started) of " + kernel_name(*stuck.launch->kernel) + ": " + std::to_string(spinning) +
         " threads spin, " + std::to_string(at_collective) + " wait for their warp, " +
         std::to_string(stuck.at_barrier) + " wait for their block, " +
         std::to_string(stuck.warp_count * warp_lanes - stuck.live_threads) + " have ended";
}

[[noreturn]] void deadlock() {
  std::string report = "deadlock";
  for (const block* stuck : state->resident) report += describe(*stuck);
  fault(report);
}

void maybe_starve(block& victim, std::size_t odds) {
  if (dice.one_in(odds)) victim.starved_until = state->turn + dice.length(longest_starvation);
}

void start_next_block(block& place) {
  const grid& launch = *place.launch;
  const int block_index = place.blocks_to_start->back();
  place.blocks_to_start->pop_back();
  place.live_threads = launch.kernel->threads;
  place.runnable_warps = all_lanes >> (32 - place.warp_count);
  place.spinning_warps = 0;
  place.starved_until = 0;
  for (int index = 0; index < place.warp_count; ++index) {
    place.warps[index].runnable = all_lanes;
    for (lane& each : place.warps[index].lanes) each.position.block_index = block_index;
  }
  make_dirty(place.shared->data(), launch.shared_bytes);
  place.races.pass_block_barrier();
  maybe_starve(place, 4);
}

bool can_run(block& candidate) {
  if (candidate.changes_seen != state->changes) {
    candidate.changes_seen = state->changes;
    candidate.runnable_warps |= candidate.spinning_warps;
    for (; candidate.spinning_warps != 0; candidate.spinning_warps &= candidate.spinning_warps - 1) {
      warp& woken = candidate.warps[__builtin_ctz(candidate.spinning_warps)];
      woken.runnable |= std::exchange(woken.spinning, 0);
    }
  }
  return candidate.runnable_warps != 0;
}

/// A starved block runs early only if no other can.
block& choose_block() {
  for (;;) {
    block* least_starved = nullptr;
    const std::size_t count = state->resident.size();
    const std::size_t start = dice.below(count);
    for (std::size_t step = 0; step < count; ++step) {
      block& candidate = *state->resident[(start + step) % count];
      if (!can_run(candidate)) continue;
      if (candidate.starved_until <= state->turn) return candidate;
      if (least_starved == nullptr || candidate.starved_until < least_starved->starved_until) {
        least_starved = &candidate;
      }
    }
    if (least_starved != nullptr) {
      least_starved->starved_until = 0;
      return *least_starved;
    }
    if (++state->idle_rounds > max_idle_rounds) deadlock();
    ++state->changes;
  }
}

lane& choose_lane(block* current) {
  if (++state->turn % turns_between_wakes == 0) ++state->changes;
  if (current == nullptr || --state->block_turn_left <= 0 || !can_run(*current)) {
    current = &choose_block();
    state->block_turn_left = dice.length(longest_block_turn);
  }
  warp& chosen = current->warps[dice.one_of_bits(current->runnable_warps)];
  state->warp_turn_left = dice.length(longest_warp_turn);
  return chosen.lanes[dice.one_of_bits(chosen.runnable)];
}

void watch_running_block() {
  watched = {reinterpret_cast<std::uintptr_t>(running_lane->position.shared_memory),
             running_lane->owner->owner->launch->shared_bytes};
}

void switch_to(fiber& from, lane& next) {
  running_lane = &next;
  watch_running_block();
  if (next.stack != &from) switch_fiber(from, *next.stack);
}

void end_thread() {
  lane& self = *running_lane;
  block& place = *self.owner->owner;
  self.owner->runnable &= ~(1U << self.index);
  note_progress();
  if (--place.live_threads > 0) return yield_in_warp();

  if (!place.copies_in_flight.empty()) kernel_fault("the block ended with a bulk load in flight");
  if (place.blocks_to_start->empty()) {
    state->resident.erase(std::find(state->resident.begin(), state->resident.end(), &place));
  } else {
    start_next_block(place);
  }
  if (state->resident.empty()) return switch_fiber(*self.stack, state->host);
  switch_to(*self.stack, choose_lane(nullptr));
}

/// A fiber serves one thread after another.
void run_threads() {
  for (;;) {
    const grid& launch = *running_lane->owner->owner->launch;
    launch.kernel->run_thread(launch.argument.data());
    if (!running_lane->copies_in_flight.empty())
      kernel_fault("the thread ended with an async load in flight");
    end_thread();
  }
}

void set_up_place(const grid& launch, std::vector<int>& blocks_to_start, int& fibers_used) {
  if (state->places.size() == state->resident.size()) state->places.push_back(std::make_unique<block>());
  block& place = *state->places[state->resident.size()];
  state->resident.push_back(&place);
  place.launch = &launch;
  place.blocks_to_start = &blocks_to_start;
  place.warp_count = launch.kernel->threads / warp_lanes;

  constexpr std::size_t margin = 4096;
  if (!place.shared || place.shared->size() < launch.shared_bytes + margin) {
    place.shared = std::make_unique<buffer>(launch.shared_bytes + margin);
  }
  forbid(place.shared->data(), place.shared->size());
  allow(place.shared->data(), launch.shared_bytes);
  place.races.cover(place.shared->data(), launch.shared_bytes);

  for (int thread = 0; thread < launch.kernel->threads; ++thread) {
    warp& owner = place.warps[thread / warp_lanes];
    owner.owner = &place;
    owner.index = thread / warp_lanes;
    owner.lanes[thread % warp_lanes] = {{thread, 0, launch.blocks, launch.ptx_version, place.shared->data()},
                                        &pooled_fiber(fibers_used++, run_threads),
                                        &owner,
                                        thread % warp_lanes};
  }
  start_next_block(place);
}

std::vector<int> choose_start_order(int blocks) {
  std::vector<int> order(blocks);
  std::iota(order.begin(), order.end(), 0);  // taken from the back, so the last block starts first
  if (!dice.one_in(4)) dice.shuffle(order);
  return order;
}

/// Another stream's kernel may hold all of a card but one block's room, so that happens too.
int choose_resident_blocks(const grid& launch, int fibers) {
  const int most = std::min(
      {launch.blocks, launch.max_resident_blocks, max_resident_blocks, fibers / launch.kernel->threads});
  if (most == 1 || dice.one_in(8)) return 1;
  return dice.one_in(2) ? most : 2 + static_cast<int>(dice.below(most - 1));
}

}  // namespace

void run_grids(const std::vector<const grid*>& grids) {
  if (state == nullptr) state = new schedule;
  state->turn = 0;
  state->starvation_odds = std::size_t{4} << (2 * dice.below(5));
  note_progress();

  std::array<std::vector<int>, max_concurrent_grids> blocks_to_start;
  int fibers_used = 0;
  for (std::size_t index = 0; index < grids.size(); ++index) {
    const grid& launch = *grids[index];
    blocks_to_start[index] = choose_start_order(launch.blocks);
    const int places = choose_resident_blocks(launch, max_fibers / static_cast<int>(grids.size()));
    for (int place = 0; place < places; ++place) set_up_place(launch, blocks_to_start[index], fibers_used);
  }
  running_lane = &choose_lane(nullptr);
  watch_running_block();
  enter_fibers(state->host, *running_lane->stack);
  watched = {};
  running_lane = nullptr;
}

std::string kernel_name(const device::kernel_info& kernel) {
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(kernel.type->name(), nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : kernel.type->name();
}

void kernel_fault(const std::string& complaint) {
  fault(complaint + "\n  in thread " + std::to_string(running_lane->position.thread_index) + " of block " +
        std::to_string(running_lane->position.block_index) + " of " +
        kernel_name(*running_lane->owner->owner->launch->kernel));
}

void yield_in_warp() {
  warp& own = *running_lane->owner;
  if (own.runnable == 0) return yield_to_any_warp();
  switch_to(*running_lane->stack, own.lanes[dice.one_of_bits(own.runnable)]);
}

void yield_after_collective() {
  if (--state->warp_turn_left <= 0) return yield_to_any_warp();
  yield_in_warp();
}

void yield_to_any_warp() {
  const warp& own = *running_lane->owner;
  if (own.runnable == 0) own.owner->runnable_warps &= ~(1U << own.index);
  switch_to(*running_lane->stack, choose_lane(own.owner));
}

namespace device {

const position& here() {
  if (running_lane == nullptr) fault("device code was called on the host");
  return running_lane->position;
}

void before_access(const void* word, std::size_t bytes, bool writes) {
  if ((reinterpret_cast<std::uintptr_t>(word) & (bytes - 1)) != 0) kernel_fault("a misaligned atomic access");
  if (++state->idle_accesses > max_idle_accesses) deadlock();
  block& own = *running_lane->owner->owner;
  if (own.in_shared_memory(word, bytes)) {
    if (dice.one_in(8)) yield_after_collective();
    own.races.record(running_lane->position.thread_index,
                     {word, bytes, writes, true, __builtin_return_address(0)});
    watched = {};
  } else if (dice.one_in(4)) {
    maybe_starve(own, state->starvation_odds);
    state->block_turn_left = 0;
    yield_to_any_warp();
  }
}

void after_access() { watch_running_block(); }

void after_change(const void* word) {
  note_progress();
  block& own = *running_lane->owner->owner;
  if (own.in_shared_memory(word, 1)) {
    own.changes_seen = state->changes - 1;
    return;
  }
  ++state->changes;
  // The worst moment to stall: a ticket is drawn but its work not done, or a flag is up before its data.
  if (dice.one_in(state->starvation_odds)) {
    maybe_starve(own, 1);
    state->block_turn_left = 0;
    yield_to_any_warp();
  }
}

void spin() {
  warp& own = *running_lane->owner;
  own.runnable &= ~(1U << running_lane->index);
  own.spinning |= 1U << running_lane->index;
  own.owner->spinning_warps |= 1U << own.index;
  yield_in_warp();
}

}  // namespace device
}  // namespace simulator
