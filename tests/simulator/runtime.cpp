// The frame of a runtime call.

#include "runtime.hpp"

#include <algorithm>
#include <cstdlib>

#include "chance.hpp"
#include "fault.hpp"

namespace simulator {
namespace {

// A real launch queue is bounded too.
constexpr std::size_t max_queued_operations = 256;

card first_card() {
  const char* name = std::getenv("PPRIM_CARD");
  if (name == nullptr) return sm_90;
  for (const card& known : {sm_90, sm_75}) {
    if (std::string_view(name) == known.name) return known;
  }
  fault("PPRIM_CARD must be sm_90 or sm_75, not '" + std::string(name) + "'");
}

runtime* make_runtime() {
  report_seed_on_sanitizer_error();
  dice = chance(seed());
  auto* made = new runtime;
  for (device_state& device : made->devices) {
    device.model = first_card();
    device.context_id = ++made->last_id;
  }
  return made;
}

bool fails_on_request(failure_request& request, const char* name) {
  if (request.times == 0 || !(request.name.empty() || request.name == name)) return false;
  if (request.skip > 0) {
    --request.skip;
    return false;
  }
  --request.times;
  request.last_failed = name;
  return true;
}

bool needs_context(std::string_view name) {
  constexpr std::array<std::string_view, 6> exceptions{
      "cudaDeviceGetAttribute",           "cudaDeviceReset", "cudaGetDevice", "cudaGetDeviceCount",
      "cudaGetDriverEntryPointByVersion", "cudaSetDevice"};
  return std::find(exceptions.begin(), exceptions.end(), name) == exceptions.end();
}

}  // namespace

runtime& the_runtime() {
  static runtime* const instance = make_runtime();
  return *instance;
}

runtime_lock::runtime_lock() {
  if (this_thread.in_call) fault("a kernel called the runtime");
  the_runtime().lock.lock();
  this_thread.in_call = true;
  if (this_thread.id == 0) this_thread.id = new_id();
}

runtime_lock::~runtime_lock() {
  this_thread.in_call = false;
  the_runtime().lock.unlock();
}

cudaError_t begin_call(const char* name) {
  runtime& state = the_runtime();
  state.seen.calls.push_back(name);
  if (fails_on_request(state.failure, name)) return state.failure.error;
  if (!needs_context(name)) return cudaSuccess;
  start_context();
  return current_device().broken_by;
}

cudaError_t end_call(cudaError_t status) {
  if (status != cudaSuccess && status != cudaErrorNotReady) this_thread.last_error = status;
  runtime& state = the_runtime();
  state.queue.pass_points();
  const auto goes_on = [&] {
    if (state.queue.pending().empty() || state.speed == pace::late) return false;
    return state.speed == pace::prompt || state.queue.pending().size() > max_queued_operations ||
           dice.one_in(12);
  };
  while (goes_on() && state.queue.run_some()) {
  }
  return status;
}

}  // namespace simulator
