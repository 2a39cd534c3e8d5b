// The sample sort's kernel. Its two phases are drawn by ticket, so it needs only one resident block.
//
// First each block sorts the same sample, takes splitters from it, and partitions a tile by bucket. Then each
// bucket is gathered from all tiles, in their order, and sorted in shared memory. A long array is first
// checked for being sorted, and a short one is sorted in place by one block.
#pragma once

#include <thrustx/detail/sort/block/bucket_sort.cuh>
#include <thrustx/detail/sort/block/search_tree.cuh>
#include <thrustx/detail/sort/block/span_map.cuh>
#include <thrustx/detail/sort/keys/sampling.cuh>
#include <thrustx/detail/sort/sample/order_check.cuh>
#include <thrustx/detail/sort/sample/partition_shape.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

template <class Types>
struct sample_sort_kernel {
  static constexpr int threads = tuning::sample_sort_threads;
  static constexpr int min_blocks = 1;
  enum counter : u8 {
    next_ticket,
    partitioned_tiles,
    next_part,
    read_parts,
    descents,
    leavers,
    counter_count
  };
  static constexpr std::size_t counter_stride = 32;  // each has a line of its own
  static constexpr std::size_t counters_needed = counter_count * counter_stride;

  using ordered = typename Types::ordered;
  using sorter = block_sort<Types, threads>;

  // The nodes of a `search_tree`.
  struct splitter_list {
    ordered keys[1 << tuning::bucket_bits];
    u32 positions[1 << tuning::bucket_bits];
  };
  // The parts of one bucket in the tiles.
  struct piece_list {
    span_map<tuning::sample_sort_capacity> map;
    u32 moves[2 * tuning::most_partitioning_blocks];  // from an index in the bucket to one in `partitioned`
  };
  struct alignas(16) header {
    union {
      splitter_list splitters;
      piece_list pieces;
    };
    u64 warp_totals[threads / warp_size];
  };
  // Shared memory begins with the tickets. Then come the header and the sorter, or else the overflow sorter.
  static constexpr int tickets_end = 16;
  static constexpr int header_end = tickets_end + sizeof(header);
  using overflow_sorter = bucket_sort<Types, threads, tuning::overflow_rows, tickets_end>;

  segment_list list;  // one segment
  typename Types::codec codec;
  partition_limits limits;
  pairs<Types> home;
  // Scratch, which one block does not need.
  pairs<Types> partitioned;
  u16* bucket_starts;  // within each tile
  u32* counters;
  overflow_sorter overflow;
  u32 seed;

  static std::size_t shared_bytes(const block_room& room) { return header_end + sorter::shared_bytes(room); }

  PPRIM_DEVICE void operator()() {
    if (list.is_skipped()) return;
    const layout::range range = list.at(0);
    const std::size_t array_length = range.size();
    home = home + range.begin;
    const bool alone = array_length <= limits.one_block;
    if (array_length < 2 || array_length > limits.longest || (alone && hw::block_index() > 0)) return;
    const auto length = static_cast<int>(array_length);
    ticket_taker tickets(counter_at(next_ticket), shared_at<u32>(0));
    if (!alone) tickets.draw();
    const partition_shape shape = alone ? partition_shape{} : limits.shape_of(length);
    const u32 work = shape.tiles + (1U << shape.bucket_bits);
    PPRIM_ASSERT(shape.tiles <= threads && shape.tile_items <= limits.room.capacity);
    PPRIM_ASSERT(1 << shape.bucket_bits <= limits.room.digits);
    const sorter block(codec, limits.room, header_end);
    alone ? hw::mark<branch::single_block>() : hw::mark<branch::sample_sort>();
    if (shape.checks_order && is_sorted_already(shape, length, tickets)) return leave_sorted();

    // All of a block's sorts share this loop, so only the first waits for its instructions to be fetched.
    u32 ticket = 0;
    for (bool sampling = !alone; ticket < work; sampling = false) {
      const bool gathers = !alone && !sampling;
      bucket_place place{0, sampling ? 1 << shape.sample_bits : length};
      if (gathers) place = find_pieces(shape, static_cast<int>(ticket) - shape.tiles);
      const auto held = block.fill(place.count, [&, from = gathers ? partitioned : home](int item) {
        const u32 at = gathers    ? head().pieces.moves[head().pieces.map.find(item)] + item
                       : sampling ? sample_at(shape, length, item)
                                  : item;
        return typename pairs<Types>::pair{from.keys[at], from.values[sampling ? 0 : at]};
      });
      if (sampling) {
        ticket = tickets.take();
        prefetch_tile(shape, length, ticket);
      } else if (gathers) {
        tickets.draw();
      }

      if (held.count > 0) {
        block.sort(
            held, one_group{},
            [&, to = (home + place.begin).as_base()](u32 rank, u32 item, const auto& own) {
              sampling ? offer_splitter(shape, length, rank, item, codec(own.key))
                       : to.put(rank, own.key, own.value);
            },
            alone);
      }

      if (alone) return;
      if (gathers) {
        ticket = tickets.take();
      } else {
        hw::sync_block();
        for (; ticket < static_cast<u32>(shape.tiles); ticket = tickets.take())
          partition_tile(shape, length, ticket, block, tickets);
        if (ticket < work) await_count(counter_at(partitioned_tiles), shape.tiles);
      }
    }

    // Each block draws exactly one ticket past the work. The block with the last of them clears up.
    if (ticket == work + hw::grid_blocks() - 1 && hw::thread_index() == 0) clear_counters();
  }

 private:
  struct bucket_place {
    u32 begin;
    int count;
  };

  PPRIM_DEVICE static header& head() { return *shared_at<header>(tickets_end); }
  [[nodiscard]] PPRIM_DEVICE u32* counter_at(int which) const { return counters + which * counter_stride; }

  PPRIM_DEVICE void clear_counters() const {
    hw::acquire_fence();  // after the other blocks' last looks at them
    for (int which = 0; which < counter_count; ++which) hw::post(counter_at(which), 0U);
  }

  // No pair moves while a block holds a tile's ticket. There are as many tiles as blocks or more, so a block
  // gets none only if another has found the array unsorted, and drawn again.
  PPRIM_DEVICE bool is_sorted_already(const partition_shape& shape, u32 length, ticket_taker& tickets) const {
    const order_check<Types, threads> check{home.keys, length, codec};
    return tickets.take() < static_cast<u32>(shape.tiles) && check.is_sample_sorted() &&
           check.read_all(hw::grid_blocks(), counter_at(next_part), counter_at(read_parts),
                          counter_at(descents), shared_at<u32>(0) + 2);
  }

  PPRIM_DEVICE void leave_sorted() const {
    hw::mark<branch::sample_sort_finds_sorted>();
    if (hw::thread_index() != 0) return;
    if (hw::draw_ticket(counter_at(leavers)) == hw::grid_blocks() - 1U) clear_counters();
  }

  [[nodiscard]] PPRIM_DEVICE u16* starts_in(const partition_shape& shape, u32 tile) const {
    return bucket_starts + tile * ((1U << shape.bucket_bits) + 1);
  }

  [[nodiscard]] PPRIM_DEVICE u32 sample_at(const partition_shape& shape, int length, u32 sample) const {
    return position_in_stratum(sample, shape.sample_bits, length, seed);
  }

  PPRIM_DEVICE void prefetch_tile(const partition_shape& shape, int length, u32 tile) const {
    if (hw::thread_index() != threads - 1 || tile >= static_cast<u32>(shape.tiles)) return;
    const u32 first = tile * shape.tile_items;
    (home + first).prefetch_items(count_from(first, length, shape.tile_items));
  }

  PPRIM_DEVICE void offer_splitter(const partition_shape& shape, int length, u32 rank, u32 sample,
                                   ordered own) const {
    const int stride_bits = shape.sample_bits - shape.bucket_bits;
    const u32 splitter = rank >> stride_bits;
    if (splitter == 0 || splitter << stride_bits != rank) return;
    const u32 node = search_tree<0>{shape.bucket_bits}.node_of(splitter - 1);
    head().splitters.keys[node] = own;
    head().splitters.positions[node] = sample_at(shape, length, sample);
  }

  // Leaves each item's bucket in `buckets`.
  PPRIM_DEVICE void classify(const partition_shape& shape, const sorter& block, u32 first_position, int count,
                             u16* buckets) const {
    constexpr int batch = 2;
    const splitter_list& splitters = head().splitters;
    PPRIM_UNROLL(1)
    for (int first = hw::thread_index(); first < count; first += batch * threads) {
      ordered keys[batch];
      const auto item = [&](int i) { return first + i * threads < count ? first + i * threads : first; };
      PPRIM_UNROLL()
      for (int i = 0; i < batch; ++i) keys[i] = codec(block.items().keys[item(i)]);
      u32 found[batch];
      search_tree<0>{shape.bucket_bits}.search(found, [&](u32 node, int i) {
        const ordered splitter = splitters.keys[node];
        const u32 position = keys[i] == splitter ? splitters.positions[node] : 0;
        return keys[i] >= splitter && first_position + item(i) >= position;
      });
      PPRIM_UNROLL()
      for (int i = 0; i < batch; ++i) buckets[item(i)] = static_cast<u16>(found[i]);
    }
    hw::sync_block();
  }

  // Writes a tile to the same positions of `partitioned`, ordered by bucket.
  PPRIM_DEVICE void partition_tile(const partition_shape& shape, int length, u32 tile, const sorter& block,
                                   ticket_taker& tickets) const {
    const u32 first = tile * shape.tile_items;
    const int count = count_from(first, length, shape.tile_items);
    // A key is one word, so each thread classifies those that it has loaded itself.
    load_pairs<threads>(home + first, block.items(), count);
    u16* const buckets = block.half_words(0);
    u16* const order = block.half_words(1);
    classify(shape, block, first, count, buckets);
    tickets.draw();

    const int bucket_count = 1 << shape.bucket_bits;
    const auto bucket_of = [&](int item) -> u32 { return buckets[item]; };
    const u32 start = order_by_digit<threads, tuning::bucket_bits>(
        digit_counts(block.bins(), max(bucket_count, warp_size)), count, block.warp_totals(), bucket_of,
        [&](int item, u32 rank) { order[rank] = static_cast<u16>(item); });
    if (hw::thread_index() < bucket_count)
      starts_in(shape, tile)[hw::thread_index()] = static_cast<u16>(start);
    if (hw::thread_index() == 0) starts_in(shape, tile)[bucket_count] = static_cast<u16>(count);
    block.drain(count, order, writer(partitioned + first));
    hw::sync_block();
    announce(counter_at(partitioned_tiles), 1);
  }

  // Lists a bucket's pieces, and returns where it belongs. An overflow is sorted here, and counts as empty.
  [[nodiscard]] PPRIM_DEVICE bucket_place find_pieces(const partition_shape& shape, int bucket) const {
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
    const bool overflows = count > static_cast<u32>(limits.room.capacity);
    if (overflows) {
      sort_overflow(shape, bucket, begin, count);
    } else if (size != 0) {
      const u32 start = sums.before & low_bits(field_bits);
      const auto piece = static_cast<u32>(sums.before >> 2 * field_bits);
      pieces.map.enter(piece, start, size);
      pieces.moves[piece] = tile * shape.tile_items + lower - start;
    }
    hw::sync_block();
    return {begin, overflows ? 0 : static_cast<int>(count)};
  }

  PPRIM_DEVICE void sort_overflow(const partition_shape& shape, int bucket, u32 begin, u32 count) const {
    hw::mark<branch::sample_sort_overflow>();
    u32 next = begin;
    PPRIM_UNROLL(1)
    for (int tile = 0; tile < shape.tiles; ++tile) {
      const u32 lower = starts_in(shape, tile)[bucket];
      const u32 size = starts_in(shape, tile)[bucket + 1] - lower;
      const pairs<Types> piece = partitioned + (tile * shape.tile_items + lower);
      if (tile % (threads / warp_size) == warp_index()) {
        PPRIM_UNROLL(1)
        for (u32 item = lane_index(); item < size; item += warp_size)
          home.put(next + item, piece.keys[item], piece.values[item]);
      }
      next += size;
    }
    hw::sync_block();
    overflow_sorter sorts_home = overflow;
    sorts_home.sides.home = home;
    sorts_home.sort_unsplit({begin, begin + count}, 0);
  }
};

}  // namespace sort
PPRIM_END_DETAIL
