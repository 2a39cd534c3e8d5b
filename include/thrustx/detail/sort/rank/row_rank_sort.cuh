// The rank sort of a small array by a key of several fields. It compares the fields as they are, so it needs
// no packing, and takes the same time whatever their ranges.
//
// One launch ranks runs of a few thousand rows into scratch. A second adds each row's ranks in the other
// runs, and writes it to its place. So no block depends on another, and the caller need not wait.
#pragma once

#include <thrustx/detail/gpu/launcher.cuh>
#include <thrustx/detail/sort/keys/table.cuh>
#include <thrustx/detail/sort/rank/slice_ranks.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// Sorted runs in scratch. All but the last are equally long.
template <class Table, class Codec>
struct ranked_runs {
  Table rows;
  int length;
  slicing run;
  typename Table::row* sorted;
  typename Codec::ordered* keys;  // only if there are several runs

  [[nodiscard]] PPRIM_HOST_DEVICE int count() const { return divide_up(length, run.length); }
  [[nodiscard]] PPRIM_DEVICE int length_of(int index) const {
    return min(run.length, length - index * run.length);
  }
};

template <class Table, class Codec>
struct rank_runs_kernel {
  static constexpr int threads = threads_for_callers_code(tuning::slice_threads);
  static constexpr int min_blocks = sizeof(typename Codec::ordered) <= 32 ? 2 : 1;
  using ranker = slice_ranks<typename Codec::ordered, threads>;

  struct header {
    ranker ranks;
    typename Codec::ordered keys[ranker::most_places];
  };

  ranked_runs<Table, Codec> runs;
  Codec codec;
  int slices;  // of each run

  PPRIM_DEVICE void operator()() {
    hw::mark<branch::rows_ranked>();
    header& head = *shared_at<header>(0);
    const int run = hw::block_index() / slices;
    const int slice = hw::block_index() - run * slices;
    const int first = run * runs.run.length;
    const slicing cut{runs.length_of(run), runs.run.levels};
    const int start = cut.start_of(slice);
    const auto key_at = [&](int item) { return codec(detail::read(runs.rows.keys, first + item)); };
    if (hw::thread_index() < cut.items_of(slice))
      head.keys[hw::thread_index()] = key_at(start + hw::thread_index());
    hw::sync_block();
    head.ranks.plant(cut, slice, [&](int item) { return head.keys[item]; });
    head.ranks.count_others(cut, slice, key_at);
    hw::sync_block();
    head.ranks.for_each_rank(cut, slice, [&](u32 rank, int item) {
      detail::construct(runs.sorted + first + rank, runs.rows.read(first + item));
      if (runs.length > runs.run.length) runs.keys[first + rank] = head.keys[item - start];
    });
  }
};

/// A block takes a few rows that follow each other in a run. A warp searches one other run for all of them,
/// so its lanes mostly take the same path.
template <class Table, class Codec>
struct merge_runs_kernel {
  static constexpr int threads = moving_threads;
  static constexpr int min_blocks = 1;
  using ordered = typename Codec::ordered;
  static constexpr int batch =
      clamp<int>(48 / sizeof(ordered), 1, 4);  // searches that a thread has in flight
  static constexpr int block_items = batch * warp_size;
  static constexpr std::size_t shared_bytes = block_items * sizeof(u32);

  ranked_runs<Table, Codec> runs;
  int blocks_per_run;

  PPRIM_DEVICE void operator()() {
    const int run = hw::block_index() / blocks_per_run;
    const int first = (hw::block_index() - run * blocks_per_run) * block_items;
    const int count = min(runs.length_of(run) - first, block_items);
    if (count <= 0) return;
    const int position = run * runs.run.length + first;
    u32 place = first + hw::thread_index();
    if (runs.length > runs.run.length) place += count_others(run, position, count);
    if (hw::thread_index() >= count) return;
    PPRIM_ASSERT(place < static_cast<u32>(runs.length));
    runs.rows.write(place, runs.sorted[position + hw::thread_index()]);
  }

 private:
  // Thread `t` gets how many rows of the other runs come before the block's row `t`.
  PPRIM_DEVICE u32 count_others(int run, int position, int count) const {
    hw::mark<branch::runs_ranked>();
    u32* const before = shared_at<u32>(0);
    if (hw::thread_index() < block_items) before[hw::thread_index()] = 0;
    hw::sync_block();
    PPRIM_UNROLL(1)
    for (int turn = warp_index(); turn < runs.count() - 1; turn += threads / warp_size) {
      const bool is_earlier = turn < run;
      const int other = turn + (is_earlier ? 0 : 1);
      const ordered* const keys = runs.keys + other * runs.run.length;
      // An equal key of an earlier run comes first, as if this one were greater by 1.
      ordered bounds[batch];
      u32 found[batch] = {};
      PPRIM_UNROLL()
      for (int i = 0; i < batch; ++i)
        bounds[i] =
            runs.keys[position + min(i * warp_size + lane_index(), count - 1)] + (is_earlier ? 1U : 0U);
      PPRIM_UNROLL(1)
      for (u32 left = runs.length_of(other); left > 0; left /= 2) {
        const u32 step = (left + 1) / 2;
        PPRIM_UNROLL()
        for (int i = 0; i < batch; ++i) found[i] += ordered(keys[found[i] + step - 1]) < bounds[i] ? step : 0;
      }
      PPRIM_UNROLL()
      for (int i = 0; i < batch; ++i) {
        const bool is_greatest = is_earlier && bounds[i] == ordered{};
        hw::atomic_add(before + i * warp_size + lane_index(), is_greatest ? runs.run.length : found[i]);
      }
    }
    hw::sync_block();
    return hw::thread_index() < block_items ? before[hw::thread_index()] : 0;
  }
};

template <class Table, class Codec>
class row_rank_sort {
  using rank_kernel = rank_runs_kernel<Table, Codec>;
  using merge_kernel = merge_runs_kernel<Table, Codec>;

 public:
  /// A length of 0 is for a call that does not need it.
  row_rank_sort(const device_info& device, std::size_t length) : length_(static_cast<int>(length)) {
    if (length == 0) return;
    const int most = min(tuning::ranked_run_items(length_), static_cast<int>(slicing::longest_on(device)));
    const int runs = divide_up(length_, most);
    run_ = slicing::of(device, length_);
    run_.levels = min(run_.levels, tuning::most_slice_levels);
    run_.length = runs == 1 ? length_ : round_up(divide_up(length_, runs), run_.slice_items());
  }

  static std::size_t longest_on(const device_info& device) {
    if (sizeof(typename rank_kernel::header) > shared_beside_neighbour(device)) return 0;
    return slicing::most_slices_on(device) *
           tuning::most_ranked_rows_per_multiprocessor(Codec::fields::bytes);
  }

  explicit operator bool() const { return length_ > 0; }

  void load(const device_info& device) {
    rank_ = launcher<rank_kernel>(device);
    merge_ = launcher<merge_kernel>(device);
  }

  void lay_out(scratch_plan& scratch) {
    sorted_ = scratch.take<typename Table::row>(length_);
    keys_ = scratch.take<typename Codec::ordered>(length_ > run_.length ? length_ : 0);
  }

  void enqueue(const call_context& call, const Table& rows, const Codec& codec) const {
    const ranked_runs<Table, Codec> runs{rows, length_, run_, sorted_, keys_};
    rank_.launch({runs, codec, run_.slices()}, divide_up(length_, run_.slice_items()),
                 sizeof(typename rank_kernel::header), call.stream);
    const int blocks_per_run = divide_up(run_.length, merge_kernel::block_items);
    merge_.launch_early({runs, blocks_per_run}, runs.count() * blocks_per_run, merge_kernel::shared_bytes,
                        call.stream);
  }

 private:
  int length_;
  slicing run_{};
  typename Table::row* sorted_ = nullptr;
  typename Codec::ordered* keys_ = nullptr;
  launcher<rank_kernel> rank_;
  launcher<merge_kernel> merge_;
};

}  // namespace sort
PPRIM_END_DETAIL
