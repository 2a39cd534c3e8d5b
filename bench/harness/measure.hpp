// How a call is timed: the median wall time of warm calls, each on fresh input, each checked.
#pragma once

#include "harness/device.hpp"

#include <functional>
#include <limits>
#include <string>
#include <vector>

namespace bench {

/// The data of a row.
struct workload {
  std::function<void()> prepare;   // queues fresh input, and spoils the result of the call before
  std::function<bool()> is_right;  // checks the result
};

/// One way to do a row's work.
struct contender {
  std::string name;
  std::function<void()> call;          // timed; returns when the result is ready
  std::function<void()> collect = {};  // not timed; moves the result to where it is checked
};

struct timing {
  std::string name;
  double microseconds = 0.0;
};

struct comparison {
  timing ours;
  std::vector<timing> peers;

  const timing& best_peer() const;
};

/// In microseconds. Stops early once the call is clearly slower than `time_to_beat`. Throws
/// std::runtime_error if a result is wrong.
double median_time(const workload& work, const contender& timed,
                   double time_to_beat = std::numeric_limits<double>::infinity());

/// List the peers that are likely to be fastest first: the slow ones are then cut short.
comparison compare(const workload& work, const contender& ours, const std::vector<contender>& peers);

}  // namespace bench
