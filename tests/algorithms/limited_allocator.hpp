// An allocator for a policy that shows, and can limit, how much scratch a call takes.
#pragma once

#include <support/device_array.hpp>

#include <algorithm>
#include <cstdint>
#include <list>
#include <new>
#include <stdexcept>

struct limited_allocator {
  using value_type = char;

  char* allocate(std::ptrdiff_t wanted) {
    const auto bytes = static_cast<std::size_t>(wanted);
    if (bytes > limit) refused = bytes;
    if (bytes > limit && has_own_exception) throw std::length_error("over the limit");
    if (bytes > limit) throw std::bad_alloc();
    largest = std::max(largest, bytes);
    return blocks.emplace_back(bytes).begin();
  }
  static void deallocate(char* /*data*/, std::size_t /*bytes*/) {}

  std::size_t limit = SIZE_MAX;
  bool has_own_exception = false;
  std::size_t largest = 0;
  std::size_t refused = 0;  // the last such request
  std::list<support::device_array<char>> blocks{};
};

/// What the merge sort of Thrust 3.0 takes for this many pairs: a copy of each array, and a word for each
/// tile.
inline std::size_t thrust_scratch_bytes(std::size_t n, std::size_t key_bytes, std::size_t value_bytes) {
  const auto aligned = [](std::size_t bytes) { return (bytes + 255) / 256 * 256; };
  const std::size_t tile = 256 * std::clamp<std::size_t>(68 / key_bytes, 1, 17);
  const std::size_t table = (((n + tile - 1) / tile) + 1) * sizeof(std::uint32_t);
  return aligned(n * key_bytes) + aligned(n * value_bytes) + aligned(table) + 255;
}
