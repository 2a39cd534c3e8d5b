// The rank sort of a small array by a key of several fields. It compares the fields as they are, so it needs
// no packing, and takes the same time whatever their ranges. The rows go to scratch, and a second launch
// brings them back: so no block depends on another, and the caller need not wait.
#pragma once

#include <thrustx/detail/gpu/launcher.cuh>
#include <thrustx/detail/sort/keys/table.cuh>
#include <thrustx/detail/sort/rank/slice_ranks.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

template <class Table, class Codec>
struct rank_rows_kernel {
  static constexpr int threads = tuning::slice_threads;
  static constexpr int min_blocks = 1;
  using ranker = slice_ranks<typename Codec::ordered>;

  struct header {
    ranker ranks;
    typename Codec::ordered keys[ranker::most_places];
  };

  Table rows;
  Codec codec;
  slicing cut;
  typename Table::row* sorted;

  PPRIM_DEVICE void operator()() {
    hw::mark<branch::rows_ranked>();
    header& head = *shared_at<header>(0);
    const int slice = hw::block_index();
    const auto key_at = [&](int item) { return codec(detail::read(rows.keys, item)); };
    if (hw::thread_index() < cut.items_of(slice))
      head.keys[hw::thread_index()] = key_at(cut.start_of(slice) + hw::thread_index());
    hw::sync_block();
    head.ranks.plant(cut, slice, [&](int item) { return head.keys[item]; });
    head.ranks.count_others(cut, slice, key_at);
    hw::sync_block();
    head.ranks.for_each_rank(cut, slice,
                             [&](u32 rank, int item) { detail::construct(sorted + rank, rows.read(item)); });
  }
};

template <class Table>
struct write_rows_kernel {
  static constexpr int threads = moving_threads;
  static constexpr int min_blocks = 1;

  Table rows;
  const typename Table::row* sorted;
  std::size_t length;

  PPRIM_DEVICE void operator()() {
    for_each_in_grid<threads>(0, length,
                              [&](std::size_t position) { rows.write(position, sorted[position]); });
  }
};

template <class Table, class Codec>
class row_rank_sort {
  using rank_kernel = rank_rows_kernel<Table, Codec>;

 public:
  /// A length of 0 is for a call that does not need it.
  explicit row_rank_sort(std::size_t length) : length_(length) {}

  static std::size_t longest_on(const device_info& device) {
    return sizeof(typename rank_kernel::header) <= shared_beside_neighbour(device)
               ? slicing::longest_on(device)
               : 0;
  }

  explicit operator bool() const { return length_ > 0; }

  void load(const device_info& device) {
    rank_ = launcher<rank_kernel>(device);
    write_ = launcher<write_rows_kernel<Table>>(device);
  }

  void lay_out(scratch_plan& scratch) { sorted_ = scratch.take<typename Table::row>(length_); }

  void enqueue(const call_context& call, const Table& rows, const Codec& codec) const {
    const slicing cut = slicing::of(call.device, static_cast<int>(length_));
    rank_.launch({rows, codec, cut, sorted_}, cut.slices(), sizeof(typename rank_kernel::header),
                 call.stream);
    write_.launch_early({rows, sorted_, length_}, write_.blocks_for(length_), 0, call.stream);
  }

 private:
  std::size_t length_;
  typename Table::row* sorted_ = nullptr;
  launcher<rank_kernel> rank_;
  launcher<write_rows_kernel<Table>> write_;
};

}  // namespace sort
PPRIM_END_DETAIL
