// What the soak does next. A round is one input, and a few calls on it that are queued back to back.
#pragma once

#include <support/key_shapes.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace soak {

using u32 = std::uint32_t;
using u64 = unsigned long long;

enum class algorithm : std::uint8_t {
  scan,
  scan_by_key,
  segmented_scan,
  segmented_reduce,
  compact,
  sort,
  sort_by_key,
  sort_by_wide_key,
  segmented_sort_by_key,
};
inline constexpr std::array algorithm_names = {
    "scan", "scan_by_key", "segmented_scan",   "segmented_reduce",     "compact",
    "sort", "sort_by_key", "sort_by_wide_key", "segmented_sort_by_key"};

/// How a round's work reaches the card. A brief stream is destroyed while it is busy.
enum class route : std::uint8_t {
  own_stream,
  shared_stream,
  per_thread_stream,
  legacy_stream,
  brief_stream,
  graph
};
inline constexpr std::array route_names = {"own_stream",    "shared_stream", "per_thread_stream",
                                           "legacy_stream", "brief_stream",  "graph"};

enum class source : std::uint8_t { default_pool, own_pool, workspace };
inline constexpr std::array source_names = {"default_pool", "own_pool", "workspace"};

inline constexpr std::size_t most_calls = 12;
inline constexpr u32 most_segments = 1U << 17U;
inline constexpr u32 misalignments = 8;

struct call {
  algorithm what;
  source scratch;
  bool waits;
  bool exclusive;
  bool descending;
  bool in_place;
  u32 misalignment;  ///< In items.
  u32 salt;          ///< Sets its items, its flags and its init apart from those of other calls.
};

struct round {
  u64 seed;
  u32 size;
  u32 segments;
  support::key_shape shape;
  unsigned key_bits;
  route way;
  std::vector<call> calls;
};

/// The same arguments give the same round.
round draw_round(u64 seed, u32 most_items);

/// From 0 to the round's size. Some segments are empty, and their lengths may differ widely.
std::vector<u32> draw_offsets(const round& of);

std::string describe(const round& drawn);
std::string describe(const call& drawn);

}  // namespace soak
