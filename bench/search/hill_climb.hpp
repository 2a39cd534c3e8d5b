// Chooses the cases of a search: every other one is new, and the others are mutants of the slowest so far.
#pragma once

#include "search/genes.hpp"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

namespace bench {

struct finding {
  lineage origin;
  double ratio;  // below 1, pprim loses
};

class hill_climb {
 public:
  static constexpr std::size_t kept = 12;

  hill_climb(std::vector<std::string> families, u32 seed) : families_(std::move(families)), seed_(seed) {}

  lineage next() {
    const u64 random = random_bits(u64{seed_} << 32 | turn_++);
    const auto seed = static_cast<u32>(random % 1'000'000);  // short enough to type
    const u64 choice = random >> 32;
    if (turn_ % 2 == 0 || slowest_.size() < kept) return {families_[choice % families_.size()], {seed}};
    lineage mutant = slowest_[choice % kept].origin;
    mutant.seeds.push_back(seed);
    return mutant;
  }

  /// Of a case and its mutants, only the slowest stays. One cliff would otherwise crowd out all others.
  void record(const finding& found) {
    const auto kin = std::find_if(slowest_.begin(), slowest_.end(), [&](const finding& other) {
      return other.origin.family == found.origin.family && other.origin.seeds[0] == found.origin.seeds[0];
    });
    if (kin == slowest_.end()) {
      slowest_.push_back(found);
    } else if (found.ratio < kin->ratio) {
      *kin = found;
    }
    std::sort(slowest_.begin(), slowest_.end(),
              [](const finding& a, const finding& b) { return a.ratio < b.ratio; });
    if (slowest_.size() > kept) slowest_.pop_back();
  }

  /// The worst comes first.
  [[nodiscard]] const std::vector<finding>& slowest() const { return slowest_; }

 private:
  std::vector<std::string> families_;
  u32 seed_;
  u32 turn_ = 0;
  std::vector<finding> slowest_;
};

}  // namespace bench
