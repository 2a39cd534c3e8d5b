// Scans and reductions across ranks: reduce each part, gather the totals, and add those in rank order.
// NCCL adds nothing, so any associative operator serves, and floating-point sums repeat.
#pragma once

#include <thrustx/detail/distributed/collective_call.hpp>
#include <thrustx/detail/reduce/reduce.cuh>
#include <thrustx/detail/scan/scan.cuh>
#include <thrustx/detail/sort/keys/table.cuh>

PPRIM_BEGIN_DETAIL
namespace distributed {

/// A part's sum, if it has items.
template <class Sum>
using total = scan::carry<Sum, false>;

// Two writers, as a reduction takes them.

template <class Sum>
struct total_to {
  total<Sum>* out;

  template <class Op>
  PPRIM_DEVICE void write(std::size_t /*segment*/, const Sum& sum, Op& /*op*/) {
    detail::construct(out, total<Sum>{sum, total<Sum>::filled});
  }
  PPRIM_DEVICE void write_empty(std::size_t /*segment*/) { detail::construct(out, total<Sum>()); }
};

/// What a rank's scan starts from: the call's init, and the sum of the ranks before.
template <class Sum>
struct initial_value_to {
  scan::initial_value<Sum>* out;
  scan::initial_value<Sum> seed;

  template <class Op>
  PPRIM_DEVICE void write(std::size_t /*segment*/, const Sum& sum, Op& op) {
    out->exclusive = seed.exclusive;
    out->has_init = true;
    detail::construct(reinterpret_cast<Sum*>(out->init_bytes),
                      seed.has_init ? scan::add(op, seed.init(), sum) : sum);
  }
  PPRIM_DEVICE void write_empty(std::size_t /*segment*/) { *out = seed; }
};

template <class Sum, class Op, class Writer>
struct add_totals_kernel {
  static constexpr int threads = warp_size;
  static constexpr int min_blocks = 1;

  total<Sum>* totals;
  int count;
  Op op;
  Writer writer;

  PPRIM_DEVICE void operator()() {
    if (hw::thread_index() != 0) return;
    total<Sum> all;
    for (int rank = 0; rank < count; ++rank) all = scan::join(op, all, totals[rank]);
    all.is_filled() ? writer.write(0, all.sum, op) : writer.write_empty(0);
  }
};

/// An algorithm for a `collective_call`: hands the sum of the first `ranks` parts to a writer.
template <class Sum, class In, class Op, class Writer>
class sum_of_parts {
  static_assert(sort::is_bitwise_v<Sum>,
                "pprim::distributed sends sums as bytes, so they must be trivially copyable");
  using reducer = decltype(reduce::sum_of<Sum>(std::declval<In>(), reduce::unchanged(), std::declval<Op>()));
  using kernel = add_totals_kernel<Sum, Op, Writer>;

 public:
  sum_of_parts(const collective_call& call, std::size_t length, In in, Op op, int ranks, const Writer& writer)
      : own_(call.local.device, layout::whole{length}, reduce::sum_of<Sum>(in, reduce::unchanged(), op),
             {call.slot<total<Sum>>()}),
        add_{nullptr, ranks, op, writer},
        all_ranks_(call.comm.ranks()) {}

  void load(const device_info& device) {
    own_.load(device);
    launcher_ = launcher<kernel>(device);
  }

  void lay_out(scratch_plan& scratch) {
    own_.lay_out(scratch);
    add_.totals = scratch.take<total<Sum>>(all_ranks_);
  }

  void run(collective_call& call) {
    own_.enqueue(call.local);
    call.comm.all_gather(call.slot<total<Sum>>(), add_.totals);
    launcher_.launch(add_, 1, 0, call.local.stream);
  }

 private:
  reduce::reduction<layout::whole, reducer, total_to<Sum>> own_;
  kernel add_;
  launcher<kernel> launcher_;
  int all_ranks_;
};

/// An algorithm for a `collective_call`. The sum of the ranks before passes through the host, so that the
/// scan is the very kernel of a plain call. `scan_from(initial_value)` returns that algorithm.
template <class Sum, class In, class Op, class ScanFrom>
class scan_of_parts {
  using initial_value = scan::initial_value<Sum>;

 public:
  scan_of_parts(const collective_call& call, std::size_t length, In in, Op op, const initial_value& seed,
                ScanFrom scan_from)
      : before_(call, length, in, op, call.comm.rank(), {call.slot<initial_value>(), seed}),
        seed_(seed),
        scan_from_(scan_from) {}

  void load(const device_info& device) {
    before_.load(device);
    scan_from_(seed_).load(device);
  }

  void lay_out(scratch_plan& scratch) {
    before_.lay_out(scratch);
    scan_scratch_ = scratch;
    scan_from_(seed_).lay_out(scratch);
  }

  void run(collective_call& call) {
    before_.run(call);
    call.comm.wait();
    auto own = scan_from_(*call.slot<initial_value>());
    own.load(call.local.device);
    own.lay_out(scan_scratch_);
    own.enqueue(call.local);
  }

 private:
  sum_of_parts<Sum, In, Op, initial_value_to<Sum>> before_;
  initial_value seed_;
  ScanFrom scan_from_;
  scratch_plan scan_scratch_;
};

template <class Sum, class In, class Out, class Op>
void scan_parts(const call_context& local, ncclComm_t handle, std::size_t length, In in, Out out, Op op,
                const scan::initial_value<Sum>& seed) {
  const auto scan_from = [&](const scan::initial_value<Sum>& start) {
    return scan::of_segments(local.device, scan::one_segment<layout::whole, false>{{}, {length}, false}, in,
                             out, op, start);
  };
  communicator comm(handle, local.stream);
  if (comm.ranks() == 1) return detail::run_call(local, scan_from(seed));
  collective_call call(local, comm);
  scan_of_parts algorithm(call, length, in, op, seed, scan_from);
  call.run(algorithm);
}

template <class Sum, class In, class Init, class Op>
Init reduce_parts(const call_context& local, ncclComm_t handle, std::size_t length, In in, Init init, Op op) {
  communicator comm(handle, local.stream);
  collective_call call(local, comm);
  const auto seed = scan::inclusive_from<Sum>(init);
  using writer = reduce::totals_to<raw_output<Init>, std::remove_const_t<decltype(seed)>>;
  sum_of_parts<Sum, In, Op, writer> algorithm(call, length, in, op, comm.ranks(),
                                              {{call.slot<Init>()}, seed});
  call.run(algorithm);
  std::memcpy(static_cast<void*>(std::addressof(init)), call.slot<Init>(), sizeof(Init));
  return init;
}

}  // namespace distributed
PPRIM_END_DETAIL
