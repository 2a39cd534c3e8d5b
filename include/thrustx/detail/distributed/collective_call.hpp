// The driver of a call that all ranks make together.
//
// Its algorithms load and lay out as those of `run_call` do. Then the ranks vote, and only if all are ready
// do they take the third step, `run(collective)`, which may wait.
#pragma once

#include <thrustx/detail/call/driver.hpp>
#include <thrustx/detail/distributed/communicator.hpp>

#include <optional>
#include <vector>

PPRIM_BEGIN_DETAIL
namespace distributed {

/// Nothing here blocks in CUDA behind a collective, so that an error of NCCL reaches the caller, who alone
/// may abort the communicator. What its kernels may still use then is not given back.
class collective_call {
 public:
  collective_call(const call_context& call, communicator& ranks)
      : comm(ranks),
        local(call),
        user_(call.user),
        slots_(result_slots::of(*call.device.context)),
        slot_(with_thrust_errors([&] { return slots_.take(); })) {
    local.wait = false;
    // The pool and a workspace take memory back without a wait, but an allocator may call `cudaFree`.
    if (user_.owner != nullptr && !user_.aligned) local.user = {this, allocate, deallocate};
  }
  ~collective_call() {
    if (comm.drain()) slots_.give_back(slot_);
  }
  collective_call(const collective_call&) = delete;
  collective_call& operator=(const collective_call&) = delete;

  template <class Algorithm>
  void run(Algorithm& algorithm) {
    std::optional<scratch_lease> lease;
    try {
      algorithm.load(local.device);
      scratch_plan scratch(lease.emplace(local, detail::need_of(algorithm)));
      algorithm.lay_out(scratch);
    } catch (const std::bad_alloc&) {
      vote(state::lacks_memory);
      throw;
    } catch (...) {
      vote(state::has_failed);
      throw;
    }
    vote(state::is_ready);
    algorithm.run(*this);
    comm.wait();
    if (lease) lease->finish();
  }

  /// Pinned memory, for a result that the host reads after `comm.wait()`.
  template <class T>
  [[nodiscard]] T* slot() const {
    static_assert(sizeof(T) <= result_slots::slot_bytes);
    return static_cast<T*>(slot_);
  }

  /// Fills `to`, after the work in the stream.
  template <class T>
  void download(std::vector<T>& to, const T* from) {
    comm.wait();  // first, as a copy to pageable memory may block
    check(cudaMemcpyAsync(to.data(), from, to.size() * sizeof(T), cudaMemcpyDeviceToHost, local.stream),
          "pprim: copying counts to the host");
    comm.wait();
  }

  communicator& comm;
  call_context local;  // for this rank's own steps

 private:
  enum class state : std::int64_t { is_ready, lacks_memory, has_failed };

  /// Throws on a rank that is ready if another is not. NCCL works in the slot, since this rank may have no
  /// device memory left.
  void vote(state own) {
    std::int64_t& worst = *slot<std::int64_t>();
    worst = static_cast<std::int64_t>(own) * comm.ranks() + comm.rank();
    comm.all_reduce(&worst, 1, ncclMax);
    comm.wait();
    const auto theirs = static_cast<state>(worst / comm.ranks());
    const auto rank = static_cast<int>(worst % comm.ranks());
    if (own != state::is_ready || theirs == state::is_ready) return;
    if (theirs == state::lacks_memory) throw out_of_memory("pprim: rank %d lacks memory", rank);
    detail::throw_error(cudaErrorUnknown,
                        ("pprim: rank " + std::to_string(rank) + " could not begin").c_str());
  }

  static void* allocate(void* self, std::size_t bytes) {
    const user_memory& user = static_cast<collective_call*>(self)->user_;
    return user.allocate(user.owner, bytes);
  }

  static void deallocate(void* self, void* data, std::size_t bytes) {
    collective_call& call = *static_cast<collective_call*>(self);
    if (call.comm.drain()) call.user_.deallocate(call.user_.owner, data, bytes);
  }

  user_memory user_;
  result_slots& slots_;
  void* slot_;
};

}  // namespace distributed
PPRIM_END_DETAIL
