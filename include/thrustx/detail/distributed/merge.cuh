// Merges the runs that a rank has received, of any lengths, two at a time. The last pass unpacks.
//
// The method is Merge Path (Green, McColl and Bader, "GPU Merge Path", 2012): a search along a diagonal finds
// the inputs of each tile of the output, and again of each thread's part of the tile.
#pragma once

#include <thrustx/detail/call/scratch_plan.hpp>
#include <thrustx/detail/distributed/records.cuh>
#include <thrustx/detail/sort/block/merge_path.cuh>

#include <utility>
#include <vector>

PPRIM_BEGIN_DETAIL
namespace distributed {

/// Two runs that lie side by side. Of equal keys, the left one's come first.
template <class Index>
struct run_pair {
  Index begin;
  Index middle;
  Index end;

  /// Where the left run stands when the output has reached `position`.
  template <class KeyAt>
  [[nodiscard]] PPRIM_DEVICE Index left_at(Index position, KeyAt key_at) const {
    return begin +
           sort::merge_path(position - begin, middle - begin, end - middle, [&](Index right, Index left) {
             return key_at(middle + right) < key_at(begin + left);
           });
  }
};

template <class Format>
struct merge_pass {
  using record = typename Format::record;
  // Shared memory holds a short record whole, and of a long one the key.
  static constexpr bool stages_records = sizeof(record) <= 32;
  using staged = std::conditional_t<stages_records, record, typename Format::key>;

  static constexpr int threads = 256;
  static constexpr int min_blocks = 1;
  // About 24 KiB in a tile, so that several blocks share a multiprocessor. An odd number spreads the threads
  // over the banks.
  static constexpr int thread_items = min<int>(88 / sizeof(staged), 15) | 1;
  static constexpr int tile_items = threads * thread_items;

  struct tile_start {
    std::size_t left;
    int pair;
  };

  Format format;
  std::size_t length;
  std::size_t* bounds = nullptr;  // of the runs before the first pass
  tile_start* starts = nullptr;
  record* from = nullptr;
  record* to = nullptr;
  int runs = 0;
  int width = 1;  // how many of those each run of this pass holds

  [[nodiscard]] PPRIM_HOST_DEVICE std::size_t tiles() const { return divide_up(length, tile_items); }
  [[nodiscard]] PPRIM_HOST_DEVICE bool is_last() const { return 2 * width >= runs; }

  [[nodiscard]] PPRIM_DEVICE run_pair<std::size_t> pair_at(int pair) const {
    const int first = 2 * width * pair;
    return {bounds[first], bounds[min(first + width, runs)], bounds[min(first + 2 * width, runs)]};
  }
};

template <class Format>
struct merge_partition_kernel : merge_pass<Format> {
  PPRIM_DEVICE void operator()() {
    using pass = merge_pass<Format>;
    for_each_in_grid<pass::threads>(0, this->tiles(), [&](std::size_t tile) {
      const std::size_t position = tile * pass::tile_items;
      const int pair = distributed::partition_point(0, divide_up(this->runs, 2 * this->width),
                                                    [&](int at) { return this->pair_at(at).end > position; });
      const auto key_at = [&](std::size_t at) { return this->format.key_of(this->from[at]); };
      this->starts[tile] = {this->pair_at(pair).left_at(position, key_at), pair};
    });
  }
};

template <class Format>
struct merge_kernel {
  using pass_type = merge_pass<Format>;
  static constexpr int threads = pass_type::threads;
  static constexpr int min_blocks = 4;

  struct temp_storage {
    typename pass_type::staged inputs[pass_type::tile_items];
    u16 sources[pass_type::tile_items];
  };

  pass_type pass;
  typename Format::table rows;

  /// A tile may hold pieces of several pairs.
  PPRIM_DEVICE void operator()() {
    const auto tile = static_cast<std::size_t>(hw::block_index());
    std::size_t position = tile * pass_type::tile_items;
    const std::size_t tile_end = min(position + pass_type::tile_items, pass.length);
    std::size_t left = pass.starts[tile].left;
    for (int pair = pass.starts[tile].pair;; ++pair) {
      const run_pair<std::size_t> runs = pass.pair_at(pair);
      const std::size_t end = min(runs.end, tile_end);
      const std::size_t left_end = end == runs.end ? runs.middle : pass.starts[tile + 1].left;
      merge_piece(position, left, runs.middle + (position - left),
                  {0, static_cast<int>(left_end - left), static_cast<int>(end - position)});
      if (end == tile_end) return;
      position = left = end;
      hw::sync_block();
    }
  }

 private:
  PPRIM_DEVICE void merge_piece(std::size_t position, std::size_t left, std::size_t right,
                                const run_pair<int>& piece) {
    temp_storage& shared = *shared_at<temp_storage>(0);
    const auto input = [&](int at) {
      return pass.from[at < piece.middle ? left + at : right + (at - piece.middle)];
    };

    // Load the pieces of both runs.
    for_each_in_batches<threads, max(pass_type::thread_items, 2)>(
        piece.end,
        [&](int at) {
          if constexpr (pass_type::stages_records) {
            return input(at);
          } else {
            return pass.format.key_of(input(at));
          }
        },
        [&](int at, const auto& loaded) { shared.inputs[at] = loaded; });
    hw::sync_block();

    find_sources(piece, shared);
    hw::sync_block();

    // Store in the order of the output.
    for (int at = hw::thread_index(); at < piece.end; at += threads) {
      typename Format::record merged;
      if constexpr (pass_type::stages_records) {
        merged = shared.inputs[shared.sources[at]];
      } else {
        merged = input(shared.sources[at]);
      }
      if (pass.is_last()) {
        rows.write(position + at, Format::unpack(merged));
      } else {
        pass.to[position + at] = merged;
      }
    }
  }

  /// Each thread merges its own stretch of the output.
  PPRIM_DEVICE void find_sources(const run_pair<int>& piece, temp_storage& shared) {
    const int first = hw::thread_index() * pass_type::thread_items;
    if (first >= piece.end) return;
    const auto key_at = [&](int at) {
      if constexpr (pass_type::stages_records) {
        return pass.format.key_of(shared.inputs[min(at, piece.end - 1)]);
      } else {
        return shared.inputs[min(at, piece.end - 1)];
      }
    };
    int left = piece.left_at(first, key_at);
    int right = piece.middle + (first - left);
    auto left_key = key_at(left);
    auto right_key = key_at(right);
    PPRIM_UNROLL()
    for (int i = 0; i < pass_type::thread_items; ++i) {
      const bool takes_right = left >= piece.middle || (right < piece.end && right_key < left_key);
      const int source = takes_right ? right++ : left++;
      shared.sources[first + i] = static_cast<u16>(source);
      const auto next = key_at(source + 1);
      left_key = takes_right ? left_key : next;
      right_key = takes_right ? next : right_key;
    }
  }
};

template <class Format>
class run_merge {
  using record = typename Format::record;

 public:
  run_merge(const Format& format, std::size_t length, int most_runs)
      : pass_{format, length}, most_runs_(most_runs) {}

  void load(const device_info& device) {
    partition_ = launcher<merge_partition_kernel<Format>>(device);
    merge_ = launcher<merge_kernel<Format>>(device);
  }

  void lay_out(scratch_plan& scratch) {
    pass_.bounds = scratch.take<std::size_t>(most_runs_ + 1);
    pass_.starts = scratch.take<typename merge_pass<Format>::tile_start>(pass_.tiles());
  }

  /// `bounds` ascend strictly from 0 to the length. CUDA may wait for the stream before it copies them.
  void set_runs(cudaStream_t stream, const std::vector<std::size_t>& bounds) {
    pass_.runs = static_cast<int>(bounds.size()) - 1;
    check(cudaMemcpyAsync(pass_.bounds, bounds.data(), bounds.size() * sizeof(std::size_t),
                          cudaMemcpyHostToDevice, stream),
          "pprim: copying the bounds of the runs");
  }

  /// It overwrites both arrays of records.
  void enqueue(cudaStream_t stream, record* runs, record* spare, const typename Format::table& rows) {
    if (pass_.length == 0) return;
    pass_.from = runs;
    pass_.to = spare;
    for (pass_.width = 1;; pass_.width *= 2) {
      partition_.launch({pass_}, partition_.blocks_for(pass_.tiles()), 0, stream);
      merge_.launch_early({pass_, rows}, static_cast<int>(pass_.tiles()),
                          sizeof(typename merge_kernel<Format>::temp_storage), stream);
      if (pass_.is_last()) return;
      std::swap(pass_.from, pass_.to);
    }
  }

 private:
  merge_pass<Format> pass_;
  int most_runs_;
  launcher<merge_partition_kernel<Format>> partition_;
  launcher<merge_kernel<Format>> merge_;
};

}  // namespace distributed
PPRIM_END_DETAIL
