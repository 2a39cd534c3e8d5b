// The sort across ranks: sort each part, find the exact cuts, exchange once, and merge.
#pragma once

#include <thrustx/detail/distributed/collective_call.hpp>
#include <thrustx/detail/distributed/merge.cuh>
#include <thrustx/detail/distributed/splitting.cuh>
#include <thrustx/detail/sort/sort.cuh>

PPRIM_BEGIN_DETAIL
namespace distributed {

/// The sort of a rank's own part, as an algorithm. It cannot try again once its memory is refused, so it goes
/// in parts wherever it would need more than `most_bytes`.
template <class Table, class Sorter>
class local_sort {
  struct sort_of_rows {
    device_info device;
    Sorter sorter;

    auto operator()(const Table& rows, std::size_t length) const {
      return sorter.template make<u32>(device, layout::whole{length}, rows);
    }
  };

  // A sort cannot be moved into its `optional`.
  struct at_once {
    at_once(const sort_of_rows& sort_of, const Table& rows, std::size_t length)
        : method(sort_of(rows, length)) {}
    std::invoke_result_t<sort_of_rows, Table, std::size_t> method;
  };

 public:
  local_sort(const device_info& device, const Table& rows, const Sorter& sorter, std::size_t length,
             std::size_t most_bytes) {
    if (length == 0) return;
    const sort_of_rows sort_of{device, sorter};
    if (!(Sorter::moves_indices && sort::is_huge(length)) &&
        detail::workspace_bytes_of(sort_of(rows, length)) <= most_bytes) {
      at_once_.emplace(sort_of, rows, length);
    } else {
      in_parts_.emplace(rows, sorter.less(), length, most_bytes / 2, sort_of);  // the merge takes under half
    }
  }

  void load(const device_info& device) {
    visit([&](auto& method) { method.load(device); });
  }
  void lay_out(scratch_plan& scratch) {
    visit([&](auto& method) { method.lay_out(scratch); });
  }
  void enqueue(const call_context& call) {
    visit([&](auto& method) { method.enqueue(call); });
  }

 private:
  template <class Step>
  void visit(Step step) {
    if (at_once_) step(at_once_->method);
    if (in_parts_) step(*in_parts_);
  }

  std::optional<at_once> at_once_;
  std::optional<sort::sort_in_parts<Table, decltype(std::declval<Sorter>().less()), sort_of_rows>> in_parts_;
};

/// An algorithm for a `collective_call`.
template <class Table, class Sorter>
class exchange_sort {
  using format = record_format<Table, decltype(Sorter::codec)>;
  using record = typename format::record;

 public:
  exchange_sort(const collective_call& call, const Table& rows, const Sorter& sorter, std::size_t length)
      : local_(call.local.device, rows, sorter, length, most_local_bytes(length)),
        pack_{{sorter.codec}, rows, sort::bounds_of(layout::whole{length}).list, nullptr},
        splitting_({sorter.codec}, length, call.comm.rank(), call.comm.ranks()),
        merge_({sorter.codec}, length, call.comm.ranks()),
        ranks_(static_cast<std::size_t>(call.comm.ranks())) {}

  void load(const device_info& device) {
    local_.load(device);
    pack_launcher_ = launcher<pack_kernel<format>>(device);
    splitting_.load(device);
    merge_.load(device);
    cuts_.resize(ranks_ + 1);
    shares_.resize(ranks_);
    runs_.reserve(ranks_ + 1);
  }

  void lay_out(scratch_plan& scratch) {
    scratch_plan earlier = scratch;
    local_.lay_out(earlier);
    pack_.records = scratch.take<record>(length());
    received_ = scratch.take<record>(length());
    shares_on_device_ = scratch.take<layout::range>(ranks_);
    splitting_.lay_out(scratch);
    merge_.lay_out(scratch);
    scratch.cover(earlier);
  }

  void run(collective_call& call) {
    cudaStream_t stream = call.local.stream;
    local_.enqueue(call.local);
    if (length() > 0) pack_launcher_.launch_early(pack_, pack_launcher_.blocks_for(length()), 0, stream);
    share_cuts(call, splitting_.enqueue(stream, pack_.records, [&](std::int64_t* numbers, std::size_t count) {
      call.comm.all_reduce(numbers, count, ncclSum);
    }));
    merge_.set_runs(stream, runs_);
    call.comm.all_to_all(
        [&](int peer) {
          return span_of(pack_.records, {cuts_[peer], cuts_[peer + 1]});
        },
        [&](int peer) { return span_of(received_, shares_[peer]); });
    merge_.enqueue(stream, received_, pack_.records, pack_.rows);
  }

 private:
  /// Within a call's bound of 2.5 copies and 64 MiB. The later steps take two copies, in the same memory.
  static std::size_t most_local_bytes(std::size_t length) {
    return length * sizeof(record) / 2 * 5 + (std::size_t{60} << 20);
  }

  static byte_span span_of(record* records, const layout::range& range) {
    return {records + range.begin, range.size() * sizeof(record)};
  }

  [[nodiscard]] std::size_t length() const { return pack_.all.array_size; }

  /// Tells each rank the two cuts around its share, and the host where each share will land.
  void share_cuts(collective_call& call, std::size_t* cuts) {
    call.comm.all_to_all(
        [&](int peer) {
          return byte_span{cuts + peer, sizeof(layout::range)};
        },
        [&](int peer) {
          return byte_span{shares_on_device_ + peer, sizeof(layout::range)};
        });
    call.download(cuts_, cuts);
    call.download(shares_, shares_on_device_);
    runs_.push_back(0);
    for (layout::range& share : shares_) {
      share = {runs_.back(), runs_.back() + share.size()};
      if (share.size() > 0) runs_.push_back(share.end);
    }
  }

  local_sort<Table, Sorter> local_;
  pack_kernel<format> pack_;
  launcher<pack_kernel<format>> pack_launcher_;
  splitting<format> splitting_;
  run_merge<format> merge_;
  std::size_t ranks_;
  record* received_ = nullptr;
  layout::range* shares_on_device_ = nullptr;
  std::vector<std::size_t> cuts_;
  std::vector<layout::range> shares_;  // for each peer
  std::vector<std::size_t> runs_;      // the bounds of the shares that are not empty
};

template <class Keys, class Values, class Order>
void sort_rows(const call_context& local, ncclComm_t handle, std::size_t length,
               const sort::table<Keys, Values>& rows, const Order& order) {
  using radix = sort::radix_order<value_of<Keys>, Order>;
  static_assert(radix::applies, "pprim::distributed sorts only what pprim::is_radix_sortable_v accepts");
  communicator comm(handle, local.stream);
  if (comm.ranks() == 1) return sort::within(local, layout::whole{length}, rows.keys, rows.values, order);
  collective_call call(local, comm);
  exchange_sort algorithm(call, rows, sort::sorter_for<sort::table<Keys, Values>>(order), length);
  call.run(algorithm);
}

}  // namespace distributed
PPRIM_END_DETAIL
