#include "work_queue.hpp"

#include <algorithm>

#include "chance.hpp"
#include "fault.hpp"

namespace simulator {
namespace {

bool is_done(const operation_ptr& candidate) { return candidate->done; }

bool is_ready(const operation& candidate) {
  return !candidate.done && !(candidate.gate_closed && *candidate.gate_closed) &&
         std::all_of(candidate.after.begin(), candidate.after.end(), is_done);
}

void complete(operation& finished) {
  finished.done = true;
  finished.what = {};
  finished.after.clear();
}

}  // namespace

void work_queue::pass_points() {
  for (const operation_ptr& each : pending_) {
    if (!each->what.kernel && !each->what.action && is_ready(*each)) complete(*each);
  }
  pending_.erase(std::remove_if(pending_.begin(), pending_.end(), is_done), pending_.end());
}

bool work_queue::run_some() {
  pass_points();
  return run_some(false, true);
}

bool work_queue::run_some(bool only_for_needed, bool others_too) {
  std::vector<operation*> chosen;
  bool can_advance = false;
  for (const operation_ptr& each : pending_) {
    if (!is_ready(*each)) continue;
    const bool wanted = each->needed || !only_for_needed;
    can_advance = can_advance || wanted;
    if (wanted || (others_too && dice.one_in(3))) chosen.push_back(each.get());
  }
  if (!can_advance) return false;
  dice.shuffle(chosen);
  chosen.resize(std::min(chosen.size(), dice.one_in(3) ? 1 : max_concurrent_grids));

  std::vector<const grid*> grids;
  for (const operation* each : chosen) {
    if (each->what.action) each->what.action();
    if (each->what.kernel) grids.push_back(each->what.kernel.get());
  }
  if (!grids.empty()) run_grids(grids);
  for (operation* each : chosen) complete(*each);
  pass_points();
  return true;
}

void work_queue::finish(const std::vector<operation_ptr>& targets, bool others_too) {
  pass_points();
  for (const operation_ptr& target : targets) target->needed = true;
  for (auto each = pending_.rbegin(); each != pending_.rend(); ++each) {
    if (!(*each)->needed) continue;
    for (const operation_ptr& earlier : (*each)->after) earlier->needed = true;
  }
  while (!std::all_of(targets.begin(), targets.end(), is_done)) {
    if (!run_some(true, others_too)) fault("deadlock: the host waits for work behind a closed stream_gate");
  }
}

}  // namespace simulator
