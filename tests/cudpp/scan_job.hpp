// A job for tests that care about how a plan runs, not about what it computes.
#pragma once

#include "plans.hpp"

namespace cudpp_tests {

inline const std::size_t job_items = support::sized(20'000, 1'000'000);

/// An array to scan in place.
class scan_job {
 public:
  explicit scan_job(std::uint64_t seed)
      : items_(support::random_bits<unsigned>(job_items, seed)), array_(items_) {}

  void run(CUDPPHandle plan) const { must(cudppScan(plan, array_.begin(), array_.begin(), job_items)); }
  [[nodiscard]] testing::AssertionResult is_done() const {
    return holds(array_, reference::inclusive_scan(support::whole(job_items), items_));
  }

 private:
  std::vector<unsigned> items_;
  device_array<unsigned> array_;
};

inline handle scan_plan() { return {config_of(CUDPP_SCAN), job_items}; }

}  // namespace cudpp_tests
