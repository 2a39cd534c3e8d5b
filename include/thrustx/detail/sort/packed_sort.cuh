// The sort by a key of several fields, or by a projection: measure the fields' ranges, pack the bits that
// matter into a word, sort those words, and unpack.
//
// This is the key normalization of database sorts (Graefe, "Implementing Sorting in Database Systems", 2006),
// with frame-of-reference compression. The ranges stay on the device, so the sorts of both widths of word are
// launched, and one of them returns at once. A small array is ranked by its fields instead.
#pragma once

#include <thrustx/detail/sort/choose_method.cuh>
#include <thrustx/detail/sort/packed/kernels.cuh>
#include <thrustx/detail/sort/rank/row_rank_sort.cuh>
#include <thrustx/detail/sort/segmented/bounds.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// An algorithm for `run_call`.
template <class Layout, class Table, class Codec>
class packed_sort {
  using arrays = packed_arrays<Table, Codec>;
  static constexpr bool may_rank = std::is_same_v<Layout, layout::whole>;

 public:
  static constexpr bool may_move_indices = arrays::may_move_indices;

  packed_sort(const device_info& device, const Layout& layout, const Table& rows, const Codec& codec)
      : bounds_(sort::bounds_of(layout)),
        arrays_{bounds_.list, rows, codec},
        ranks_(device, may_rank && size() <= row_rank_sort<Table, Codec>::longest_on(device) ? size() : 0),
        narrow_(device, bounds_.list),
        wide_(device, bounds_.list),
        most_measuring_blocks_(
            min(device.multiprocessors * measuring_blocks_per_multiprocessor, packing_threads)) {}

  void load(const device_info& device) {
    if constexpr (may_rank) {
      if (ranks_) return ranks_.load(device);
    }
    bounds_.load(device);
    measure_ = launcher<measure_kernel<arrays>>(device);
    pack_ = launcher<pack_kernel<arrays>>(device);
    narrow_.load(device);
    if constexpr (arrays::may_be_wide) wide_.load(device);
    if constexpr (arrays::most_rounds > 1) repack_ = launcher<repack_kernel<arrays>>(device);
    unpack_ = launcher<unpack_kernel<arrays>>(device);
  }

  void lay_out(scratch_plan& scratch) {
    if (ranks_) return ranks_.lay_out(scratch);
    bounds_.lay_out(scratch);
    arrays_.list = bounds_.list;
    arrays_.lay_out(scratch, most_measuring_blocks_);
    scratch_plan other = scratch;
    if constexpr (arrays::may_be_wide) wide_.lay_out(other);
    narrow_.lay_out(scratch);
    scratch.cover(other);
  }

  void enqueue(const call_context& call) {
    if constexpr (may_rank) {
      if (ranks_) return ranks_.enqueue(call, arrays_.rows, arrays_.codec);
    }
    bounds_.enqueue(call);
    const int measuring_blocks = min(measure_.blocks_for(size()), most_measuring_blocks_);
    measure_.launch({arrays_}, measuring_blocks, measure_kernel<arrays>::shared_bytes, call.stream);
    pack_.launch_early({arrays_, measuring_blocks}, pack_.blocks_for(size()),
                       pack_kernel<arrays>::shared_bytes, call.stream);
    narrow_.enqueue(call, {list_of_step(0), {}, arrays_.narrow}, true);
    if constexpr (arrays::may_be_wide) {
      for (int round = 0; round < arrays::most_rounds; ++round) {
        if constexpr (arrays::most_rounds > 1) {
          repack_.launch_early({arrays_, round}, repack_.blocks_for(size()), 0, call.stream);
        }
        wide_.enqueue(call, {list_of_step(1 + round), {}, arrays_.wide}, true);
      }
    }
    unpack_.launch_early({arrays_}, unpack_.blocks_for(size()), 0, call.stream);
  }

 private:
  // Blocks that measure on each multiprocessor: with 1,024 threads, it has 32 KiB or more in flight.
  static constexpr int measuring_blocks_per_multiprocessor = 2;

  [[nodiscard]] std::size_t size() const { return bounds_.list.array_size; }

  [[nodiscard]] segment_list list_of_step(int step) const {
    segment_list list = bounds_.list;
    if (arrays::may_be_wide) list.skipped = arrays_.chosen->skips + step;
    return list;
  }

  decltype(sort::bounds_of(std::declval<Layout>())) bounds_;
  arrays arrays_;
  row_rank_sort<Table, Codec> ranks_;
  method_for<typename arrays::narrow_types, Layout, false> narrow_;
  method_for<typename arrays::wide_types, Layout, false> wide_;
  int most_measuring_blocks_;
  launcher<measure_kernel<arrays>> measure_;
  launcher<pack_kernel<arrays>> pack_;
  launcher<repack_kernel<arrays>> repack_;
  launcher<unpack_kernel<arrays>> unpack_;
};

}  // namespace sort
PPRIM_END_DETAIL
