// The source of every choice that the simulator makes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace simulator {

/// SplitMix64. The standard distributions differ between libraries, and a seed must mean the same everywhere.
class chance {
 public:
  explicit constexpr chance(std::uint64_t seed) : state_(seed) {}

  std::uint64_t bits() {
    std::uint64_t mixed = state_ += 0x9E3779B97F4A7C15;
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EB;
    return mixed ^ (mixed >> 31);
  }

  /// For bounds up to 2^32.
  std::size_t below(std::size_t bound) { return ((bits() >> 32) * bound) >> 32; }
  bool one_in(std::size_t odds) { return below(odds) == 0; }

  /// From 1 to 2^max_log2, with short lengths as likely as long ones.
  int length(int max_log2) { return 1 + static_cast<int>(below(std::size_t{1} << below(max_log2 + 1))); }

  /// The place of one of the mask's set bits. There must be one.
  int one_of_bits(std::uint32_t mask) {
    const auto start = static_cast<int>(bits() >> 59);
    const std::uint64_t twice = mask | std::uint64_t{mask} << 32;
    return (start + __builtin_ctzll(twice >> start)) % 32;
  }

  template <class Item>
  void shuffle(std::vector<Item>& items) {
    for (std::size_t left = items.size(); left > 1; --left) std::swap(items[left - 1], items[below(left)]);
  }

 private:
  std::uint64_t state_;
};

/// Guarded by the runtime's lock, like all of the simulator's state.
inline chance dice{0};

}  // namespace simulator
