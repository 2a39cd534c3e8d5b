// Work that the host has queued and the devices have not yet done, with the order that binds it.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "scheduler.hpp"

namespace simulator {

/// A kernel, an action on the host (a copy, say), or with neither, a mere point in a stream.
struct work {
  std::shared_ptr<const grid> kernel;
  std::function<void()> action;
};

struct operation {
  work what;
  std::vector<std::shared_ptr<operation>> after;
  int device = 0;
  bool blocks_legacy_stream = false;
  std::shared_ptr<const bool> gate_closed;
  bool needed = false;  // by the wait in progress
  bool done = false;
};
using operation_ptr = std::shared_ptr<operation>;

class work_queue {
 public:
  void push(operation_ptr next) { pending_.push_back(std::move(next)); }
  const std::vector<operation_ptr>& pending() const { return pending_; }

  /// Passes the points in streams that nothing holds back any more.
  void pass_points();
  /// Runs some of what is ready. Returns false if nothing is.
  bool run_some();
  /// Runs what `targets` depend on, and them. Unrelated work may run alongside if `others_too`.
  void finish(const std::vector<operation_ptr>& targets, bool others_too);

 private:
  bool run_some(bool only_for_needed, bool others_too);

  std::vector<operation_ptr> pending_;  // in the order of submission, so each comes after what it waits for
};

}  // namespace simulator
