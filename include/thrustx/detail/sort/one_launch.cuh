// Small and medium arrays, in one launch.
//
// One block sorts a small array in place. A medium one takes two phases, drawn by ticket. First each block
// sorts the same sample, takes splitters from it, and orders a tile by bucket. Then each bucket is gathered
// from all tiles, in their order, and sorted in shared memory. Splitters compare by key and position, so the
// buckets are even whatever the keys, equal ones too.
#pragma once

#include <thrustx/detail/sort/deal.cuh>
#include <thrustx/detail/sort/long_segment.cuh>
#include <thrustx/detail/sort/sampling.cuh>
#include <thrustx/detail/sort/segment_list.cuh>
#include <thrustx/detail/sort/span_map.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

template <class Types>
struct one_launch {
  static constexpr int threads = tuning::one_launch_threads;
  static constexpr int min_blocks = 1;
  static constexpr int items = tuning::one_launch_items(Types::key_bytes, Types::value_bytes);
  static constexpr std::size_t counters_needed = 64;  // two, on lines of their own

  using key = typename Types::key;
  using value = typename Types::value;
  using ordered = typename Types::ordered;
  using sorter = block_sort<Types, threads, items>;
  using dealer = stable_ranker<threads, items, tuning::bucket_bits>;
  using overflow_sorter =
      long_segment_sort<Types, threads,
                        tuning::overflow_items(Types::key_bytes, Types::value_bytes, threads)>;

  // A binary tree, level by level from index 1, so that a level's nodes lie in different banks.
  struct splitter_tree {
    ordered keys[dealer::digits];
    u32 positions[dealer::digits];
  };
  // The parts of one bucket in the tiles.
  struct piece_list {
    span_map<threads * items> map;
    u32 moves[2 * tuning::most_dealing_multiprocessors];  // from an index in the bucket to one in `dealt`
  };
  struct alignas(16) header {
    union {
      splitter_tree splitters;
      piece_list pieces;
    };
    u64 warp_totals[threads / warp_size];
  };
  // Shared memory begins with the tickets. Then come the header and the sorter, or else the overflow sorter.
  static constexpr int tickets_end = 16;
  static constexpr int header_end = tickets_end + sizeof(header);

  segment_list list;  // one segment, from position 0
  typename Types::codec codec;
  deal_limits limits;
  pairs<Types> home;
  // Scratch, which one block does not need.
  pairs<Types> dealt;
  pairs<Types> spare;  // for buckets that overflow
  u16* bucket_starts;  // within each tile
  u32* counters;
  u32 seed;

  static deal_limits limits_on(const device_info& device) {
    return {device, sorter::capacity_within(device.shared_per_block - header_end), Types::key_bytes,
            Types::value_bytes};
  }

  [[nodiscard]] std::size_t shared_bytes() const {
    const std::size_t to_deal = header_end + sorter::shared_bytes(limits.capacity, dealer::shared_bytes);
    return greater(to_deal, tickets_end + sizeof(overflow_sorter));
  }

  PPRIM_DEVICE void operator()() const {
    const std::size_t array_length = list.at(0).end;
    const bool alone = array_length <= limits.one_block;
    if (array_length < 2 || array_length > limits.one_launch || (alone && hw::block_index() > 0)) return;
    const auto length = static_cast<int>(array_length);
    ticket_taker tickets(counters, shared_at<u32>(0));
    if (!alone) tickets.draw();
    const deal shape = alone ? deal{} : limits.deal_of(length);
    const u32 work = shape.tiles + (1U << shape.bucket_bits);
    const sorter block(codec, limits.capacity, header_end);

    // All of a block's sorts share this loop, so only the first waits for its instructions to be fetched.
    u32 ticket = 0;
    for (bool sampling = !alone; ticket < work; sampling = false) {
      held own;
      layout::range range{0, array_length};
      if (alone) {
        hw::mark("sort.one_block");
        sorter::each(length, [&](int i, int item) { own.load(i, home, item); });
      } else if (sampling) {
        hw::mark("sort.one_launch");
        range.end = std::size_t{1} << shape.sample_bits;
        sorter::each(1 << shape.sample_bits,
                     [&](int i, int item) { own.keys[i] = home.keys[sample_at(shape, length, item)]; });
        ticket = tickets.take();
        prefetch_tile(shape, length, ticket);
      } else {
        range = gather(shape, static_cast<int>(ticket) - shape.tiles, own);
      }

      const auto count = static_cast<int>(range.size());
      if (count > 0) block.rank(own.keys, count, one_group(count), own.ranks);

      if (sampling) {
        plant_splitters(shape, length, own);
        for (; ticket < static_cast<u32>(shape.tiles); ticket = tickets.take())
          deal_tile(shape, length, ticket, block, tickets);
        if (ticket < work) await_count(dealt_tiles(), shape.tiles);
      } else {
        if (!alone) tickets.draw();
        block.store(own.keys, own.values, own.ranks, count, writer(home + range.begin));
        if (alone) return;
        ticket = tickets.take();
      }
    }

    // Each block draws exactly one ticket past the work. The block with the last of them clears up.
    if (ticket == work + hw::grid_blocks() - 1 && hw::thread_index() == 0) {
      hw::post(counters, 0U);
      hw::post(dealt_tiles(), 0U);
    }
  }

 private:
  struct held {
    key keys[items] = {};
    value values[items] = {};
    u32 ranks[items] = {};

    PPRIM_DEVICE void load(int i, const pairs<Types>& from, u32 position) {
      keys[i] = from.keys[position];
      values[i] = from.values[position];
    }
  };

  PPRIM_DEVICE static header& head() { return *shared_at<header>(tickets_end); }
  [[nodiscard]] PPRIM_DEVICE u32* dealt_tiles() const { return counters + counters_needed / 2; }

  [[nodiscard]] PPRIM_DEVICE u16* starts_in(const deal& shape, u32 tile) const {
    return bucket_starts + tile * ((1U << shape.bucket_bits) + 1);
  }

  [[nodiscard]] PPRIM_DEVICE u32 sample_at(const deal& shape, int length, int sample) const {
    return static_cast<u32>(sample_position(sample, shape.sample_bits, length, seed));
  }

  PPRIM_DEVICE void prefetch_tile(const deal& shape, int length, u32 tile) const {
    if (hw::thread_index() != 0 || tile >= static_cast<u32>(shape.tiles)) return;
    const u32 first = tile * shape.tile_items;
    const int count = count_from(first, length, shape.tile_items);
    prefetch(home.keys + first, count);
    (home + first).prefetch_values(count);
  }

  PPRIM_DEVICE void plant_splitters(const deal& shape, int length, const held& samples) const {
    const int stride_bits = shape.sample_bits - shape.bucket_bits;
    sorter::each(1 << shape.sample_bits, [&](int i, int item) {
      const u32 splitter = samples.ranks[i] >> stride_bits;
      if (splitter == 0 || splitter << stride_bits != samples.ranks[i]) return;
      const u32 node = ((1U << shape.bucket_bits) + splitter) >> (lowest_bit(splitter) + 1);
      head().splitters.keys[node] = codec(samples.keys[i]);
      head().splitters.positions[node] = sample_at(shape, length, item);
    });
    hw::sync_block();
  }

  [[nodiscard]] PPRIM_DEVICE static u32 bucket_of(const deal& shape, ordered own_key, u32 position) {
    const splitter_tree& tree = head().splitters;
    u32 node = 1;
    PPRIM_UNROLL(1)
    for (int level = 0; level < shape.bucket_bits; ++level) {
      const ordered splitter = tree.keys[node];
      const bool is_right = own_key == splitter ? position >= tree.positions[node] : own_key > splitter;
      node = 2 * node + (is_right ? 1 : 0);
    }
    return node - (1U << shape.bucket_bits);
  }

  // Writes a tile to the same positions of `dealt`, ordered by bucket.
  PPRIM_DEVICE void deal_tile(const deal& shape, int length, u32 tile, const sorter& block,
                              ticket_taker& tickets) const {
    const u32 first = tile * shape.tile_items;
    const int count = count_from(first, length, shape.tile_items);
    const dealer by_bucket(count, block.template first_area<u32>(),
                           reinterpret_cast<u32*>(head().warp_totals));
    held own;
    by_bucket.for_each_row([&](int i, int item) { own.load(i, home, first + lesser(item, count - 1)); });
    by_bucket.clear();
    by_bucket.for_each_row([&](int i, int item) {
      own.ranks[i] = by_bucket.count(item, bucket_of(shape, codec(own.keys[i]), first + item));
    });
    tickets.draw();
    by_bucket.accumulate();

    const int bucket = hw::thread_index();
    const int buckets = 1 << shape.bucket_bits;
    if (bucket <= buckets)
      starts_in(shape, tile)[bucket] = static_cast<u16>(bucket < buckets ? by_bucket.start(bucket) : count);
    by_bucket.for_each_row([&](int i, int /*item*/) { own.ranks[i] = by_bucket.rank(own.ranks[i]); });
    hw::sync_block();
    by_bucket.for_each_row([&](int i, int item) {
      if (item < count) block.stage(own.ranks[i], own.keys[i], own.values[i]);
    });
    block.drain(count, writer(dealt + first));
    hw::sync_block();
    announce(dealt_tiles(), 1);
  }

  // Loads a bucket, and returns where it belongs. One that overflows is sorted here, and nothing is returned.
  PPRIM_DEVICE layout::range gather(const deal& shape, int bucket, held& own) const {
    // Thread `t` finds the piece in tile `t`. One scan adds up the sizes, the items of lower buckets, and the
    // pieces that are not empty.
    constexpr int field_bits = 26;
    const int tile = hw::thread_index();
    const u32 lower = tile < shape.tiles ? starts_in(shape, tile)[bucket] : 0;
    const u32 size = tile < shape.tiles ? starts_in(shape, tile)[bucket + 1] - lower : 0;
    piece_list& pieces = head().pieces;
    pieces.map.clear();
    const block_sum<u64> sums = block_sums<threads>(
        size | u64{lower} << field_bits | u64{size != 0} << 2 * field_bits, head().warp_totals);
    const u32 count = sums.total & low_bits(field_bits);
    const u32 begin = sums.total >> field_bits & low_bits(field_bits);
    if (count > static_cast<u32>(limits.capacity)) {
      sort_overflow(shape, bucket, begin, count);
      return {};
    }

    if (size != 0) {
      const u32 start = sums.before & low_bits(field_bits);
      const auto piece = static_cast<u32>(sums.before >> 2 * field_bits);
      pieces.map.enter(piece, start, size);
      pieces.moves[piece] = tile * shape.tile_items + lower - start;
    }
    hw::sync_block();
    sorter::each(static_cast<int>(count),
                 [&](int i, int item) { own.load(i, dealt, pieces.moves[pieces.map.find(item)] + item); });
    return {begin, begin + count};
  }

  PPRIM_DEVICE void sort_overflow(const deal& shape, int bucket, u32 begin, u32 count) const {
    hw::mark("sort.one_launch.overflow");
    u32 next = begin;
    for (int tile = 0; tile < shape.tiles; ++tile) {
      const u32 lower = starts_in(shape, tile)[bucket];
      const u32 size = starts_in(shape, tile)[bucket + 1] - lower;
      const pairs<Types> piece = dealt + (tile * shape.tile_items + lower);
      if (tile % (threads / warp_size) == warp_index()) {
        for (u32 item = lane_index(); item < size; item += warp_size)
          home.put(next + item, piece.keys[item], piece.values[item]);
      }
      next += size;
    }
    hw::sync_block();
    shared_at<overflow_sorter>(tickets_end)->run(two_sides<Types>{home, spare} + begin, 0, count, codec);
  }
};

}  // namespace sort
PPRIM_END_DETAIL
