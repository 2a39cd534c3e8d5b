// A job for tests of policies, streams and graphs, which care about how calls run and not what they compute.
#pragma once

#include "items.hpp"
#include "sizes.hpp"
#include "sort_instances.hpp"

#include <support/key_shapes.hpp>
#include <support/reference.hpp>

#include <thrustx/pprim.cuh>

#include <thrust/scan.h>
#include <thrust/sort.h>

/// Sorts pairs, and scans the sorted keys.
class sort_then_scan {
 public:
  explicit sort_then_scan(std::size_t size, u64 seed = 0) : keys_(size), values_(size), sums_(size) {
    refill(support::key_shape::uniform, seed);
  }
  explicit sort_then_scan(sort_method method, u64 seed = 0)
      : sort_then_scan(sort_size(method, sizeof(u32), sizeof(u32)), seed) {}

  [[nodiscard]] std::size_t size() const { return keys_.size(); }

  void refill(support::key_shape shape, u64 seed) {
    input_ = support::shaped_keys<u32>(shape, size(), seed);
    keys_.write(input_);
    values_.write(support::positions<u32>(size()));
  }

  template <class Policy>
  void run(const Policy& policy) const {
    thrust::sort_by_key(policy, keys_.begin(), keys_.end(), values_.begin());
    thrust::inclusive_scan(policy, keys_.begin(), keys_.end(), sums_.begin());
  }

  /// Waits for no stream.
  [[nodiscard]] testing::AssertionResult is_done() const {
    const std::vector<u32> order = values_.read();
    const support::segments all = support::whole(size());
    if (auto ordered = support::reference::is_sorted_order(all, input_, order, false); !ordered)
      return ordered;
    const std::vector<u32> sorted = support::reference::gather(order, input_);
    if (auto moved = support::holds(keys_, sorted); !moved) return moved << " (keys)";
    return support::holds(sums_, support::reference::inclusive_scan(all, sorted)) << " (sums)";
  }

  [[nodiscard]] testing::AssertionResult is_untouched() const {
    if (auto keys = support::holds(keys_, input_); !keys) return keys << " (keys)";
    return support::holds(values_, support::positions<u32>(size())) << " (values)";
  }

 private:
  std::vector<u32> input_;
  support::device_array<u32> keys_;
  support::device_array<u32> values_;
  support::device_array<u32> sums_;
};
