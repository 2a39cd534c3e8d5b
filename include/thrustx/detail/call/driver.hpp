// The one driver of a call.
//
// An algorithm picks its method when it is made, and then offers three steps:
//
//   load(device)      makes the launchers of all kernels that it may need
//   lay_out(scratch)  takes its parts of a `scratch_plan`: once to measure them, and again from the lease
//   enqueue(call)     launches the kernels, and never waits
//
// Only the last step changes data, so a lack of memory leaves all as it was. A composite passes each step on
// to its parts, and so has one lease and one wait.
#pragma once

#include <thrustx/detail/call/result_slot.hpp>
#include <thrustx/detail/call/scratch_plan.hpp>

PPRIM_BEGIN_DETAIL

template <class Algorithm>
scratch_need need_of(Algorithm& algorithm) {
  scratch_plan measure;
  algorithm.lay_out(measure);
  return measure.need();
}

template <class Algorithm>
void run_call(const call_context& call, Algorithm&& algorithm) {
  algorithm.load(call.device);
  scratch_lease lease(call, detail::need_of(algorithm));
  scratch_plan scratch(lease);
  algorithm.lay_out(scratch);
  algorithm.enqueue(call);
  lease.finish();
}

/// For a call that owes the host a result, and so waits under any policy. `make(slot)` returns an algorithm
/// that writes it to that `Result*`, in which no object lives.
template <class Result, class Make>
void run_call_into(Result& result, call_context call, Make make) {
  call.wait = true;
  result_slot slot(call);
  detail::run_call(call, make(slot.as<Result>()));
  slot.read(result);
}

/// The size of a workspace with which `run_call` succeeds.
template <class Algorithm>
std::size_t workspace_bytes_of(Algorithm algorithm) {
  return detail::workspace_bytes(detail::need_of(algorithm));
}

PPRIM_END_DETAIL
