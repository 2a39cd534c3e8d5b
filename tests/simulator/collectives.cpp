// Warp collectives and block barriers. The last thread to arrive works out the results for all.

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "scheduler.hpp"

namespace simulator::device {
namespace {

/// A lane whose source lies outside the warp keeps its own word.
template <class Source>
void shuffle(warp& all, Source source_of) {
  for (int lane = 0; lane < warp_lanes; ++lane) {
    const int source = source_of(lane, all.operands[lane] & (warp_lanes - 1));
    all.results[lane] = all.words[source >= 0 && source < warp_lanes ? source : lane];
  }
}

std::uint32_t lanes_holding(const warp& all, std::uint32_t word) {
  std::uint32_t mask = 0;
  for (int lane = 0; lane < warp_lanes; ++lane) mask |= (all.words[lane] == word ? 1U : 0U) << lane;
  return mask;
}

void match(warp& all) {
  for (std::uint32_t left = all_lanes; left != 0;) {
    const std::uint32_t peers = lanes_holding(all, all.words[__builtin_ctz(left)]);
    for (std::uint32_t each = peers; each != 0; each &= each - 1) all.results[__builtin_ctz(each)] = peers;
    left &= ~peers;
  }
}

void work_out_results(warp& all) {
  const auto& words = all.words;
  switch (all.collective) {
    case collective::sync_warp:
      return;
    case collective::shuffle:
      return shuffle(all, [](int /*lane*/, int source) { return source; });
    case collective::shuffle_up:
      return shuffle(all, std::minus<>());
    case collective::ballot:
      return all.results.fill(lanes_holding(all, 1));
    case collective::match:
      return match(all);
    case collective::add:
      return all.results.fill(std::accumulate(words.begin(), words.end(), 0U));
    case collective::bit_or:
      return all.results.fill(std::accumulate(words.begin(), words.end(), 0U, std::bit_or<>()));
    case collective::min:
      return all.results.fill(*std::min_element(words.begin(), words.end()));
  }
}

}  // namespace

std::uint32_t join_warp(collective kind, std::uint32_t word, int lanes) {
  warp& own = *running_lane->owner;
  const int index = running_lane->index;
  if (own.at_collective != 0 && own.collective != kind) {
    kernel_fault("the lanes of a warp are at different collectives");
  }
  own.collective = kind;
  own.words[index] = word;
  own.operands[index] = lanes;
  own.runnable &= ~(1U << index);
  own.at_collective |= 1U << index;
  if (own.at_collective == all_lanes) {
    work_out_results(own);
    if (kind == collective::sync_warp) own.owner->races.pass_warp_barrier(own.index);
    own.at_collective = 0;
    own.runnable = all_lanes;
    yield_after_collective();
  } else {
    yield_in_warp();
  }
  return own.results[index];
}

bool join_block(barrier kind, bool mine) {
  block& own = *running_lane->owner->owner;
  if (own.at_barrier != 0 && own.barrier != kind)
    kernel_fault("the threads of a block are at different barriers");
  own.barrier = kind;
  own.votes = own.votes || mine;
  running_lane->owner->runnable &= ~(1U << running_lane->index);
  if (++own.at_barrier == own.warp_count * warp_lanes) {
    own.barrier_result = std::exchange(own.votes, false);
    own.at_barrier = 0;
    own.races.pass_block_barrier();
    for (int index = 0; index < own.warp_count; ++index) own.warps[index].runnable = all_lanes;
    own.runnable_warps = all_lanes >> (32 - own.warp_count);
    yield_to_any_warp();
  } else {
    yield_in_warp();
  }
  return own.barrier_result;
}

}  // namespace simulator::device
