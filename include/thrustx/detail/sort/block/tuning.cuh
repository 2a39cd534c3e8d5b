// The constants of sorting within one block. "Measured" means chosen by the benchmark's `sort/` rows on an
// H100 or H200. `key` and `value` are sizes in bytes.
#pragma once

#include <thrustx/detail/gpu/launcher.cuh>

PPRIM_BEGIN_DETAIL
namespace sort::tuning {

// Ranking by bins.

/// A bin is ranked by comparing all its items with each other. Measured: ranking by one digit costs about as
/// much as this many comparisons for each item.
inline constexpr int comparisons_per_digit = 12;

/// A bound: these digits tell a block's 2^14 items apart unless nearly all of their bits are wasted.
inline constexpr int usual_digits = 4;

/// Where a word cannot hold all of a key, equal keys are compared twice, so fewer comparisons pay. Measured
/// on keys with frequent values.
PPRIM_HOST_DEVICE constexpr int most_inexact_comparisons(int key) { return key <= 4 ? 12 : 24; }

// Ranking by comparing.

/// What one digit, or the bins, cost in comparisons of all with all: some for each item, and the barriers. A
/// comparison takes an instruction for each word of the key, and one to count. Measured on segments of 3 to
/// 600 items.
PPRIM_HOST_DEVICE constexpr int direct_comparisons_per_digit(int key, int items) {
  return (items + 1024) * (64 / (1 + (key + 3) / 4));
}

/// A thread holds so many keys, and as many others. Four make the comparisons most of a turn's instructions,
/// and must fit half of 64 registers.
PPRIM_HOST_DEVICE constexpr int compared_at_once(int key) { return key <= 8 ? 4 : 2; }

/// A lone group is compared only up to about as many items as a block has threads, so these keep all busy.
inline constexpr int lanes_for_lone_share = 4;

// Ranking by digits.

/// Each thread compares this many pairs of keys, to see how many leading digits tell them apart. Of the 2^19
/// to 2^25 pairs in a block, that is 2^12, so the closest pair agrees in more bits: these are added. The few
/// neighbours that still tie are put right by odd-even transposition, in rounds that together cost about as
/// much as the two digits that were saved.
inline constexpr int partners_per_thread = 8;
inline constexpr int spare_leading_bits = 6;
inline constexpr int most_transposition_rounds = 10;

/// Measured on 64- and 128-bit keys: merging so many items takes as long as this many digits.
PPRIM_HOST_DEVICE constexpr int digits_per_merge(int items) { return min(5 + items / 1024, 9); }

// Merging.

/// Small pairs move themselves. That takes about as many accesses as an index does, but fewer in a row. Small
/// keys are copied by the widest loads, where the comparator would load word after word. Measured: larger
/// pairs leave a block too few items, and of larger keys most words are never compared.
struct for_throughput {
  static constexpr int most_moved_bytes = 8;
  static constexpr int most_copied_bytes = 16;
};

/// Where the card is not full, only the steps in a row count.
struct for_latency {
  static constexpr int most_moved_bytes = 16;
  static constexpr int most_copied_bytes = 64;
};

/// A thread's search for its share of a merge takes about 7 comparisons, so one item for each thread more
/// than doubles their number. Measured: it saves a tenth of the time only where a comparison takes several
/// loads in a row.
PPRIM_HOST_DEVICE constexpr int fewest_merged_items(int key) { return key <= 8 ? 3 : 1; }

/// The items that a thread sorts in its registers, if each takes so many bytes there. The code grows with the
/// square, and they must fit half of 64 registers.
PPRIM_HOST_DEVICE constexpr int inserted_in_registers(int bytes) {
  return bytes <= 4 ? 17 : bytes <= 8 ? 13 : bytes <= 12 ? 9 : 7;
}

// Passes through global memory.

/// A value of 3 or 6 bytes takes a register for each third.
PPRIM_HOST_DEVICE constexpr int in_registers(int bytes) {
  return bytes == 0 ? 0 : bytes % 3 == 0 ? 12 : max(bytes, 4);
}

/// The items that a thread holds in a pass: the most that its 64 registers take without spills. A value takes
/// the registers that its key leaves.
PPRIM_HOST_DEVICE constexpr int pass_rows(int key, int value) {
  return min(min(20, 96 / in_registers(key)), (value > 8 ? 128 : 96) / max(in_registers(value), 1));
}

/// A block that passes over a segment alone needs some of those registers for its loops.
PPRIM_HOST_DEVICE constexpr int long_segment_rows(int key, int value) {
  return pass_rows(key, value) * 3 / 4;
}

/// A bucket seldom overflows, so there small code matters most.
inline constexpr int overflow_rows = 4;

// Sorting buckets and short segments.

/// Two blocks share a multiprocessor's registers and shared memory, so that one ranks while the other loads.
inline constexpr int bucket_sort_threads = 512;
inline constexpr int bucket_sort_blocks = 2;

/// A bound: the warps' digit counts serve as 4,096 bins, and a bin takes two items on average at most.
inline constexpr int bucket_sort_capacity = 8192;

/// Bins and headers take a third of this. Where two blocks would each get less, one block takes it all.
inline constexpr std::size_t fewest_shared_bytes_of_two_blocks = std::size_t{72} << 10;

inline std::size_t bucket_sort_shared_bytes(const device_info& device, std::size_t array_size = SIZE_MAX) {
  const std::size_t half = device.shared_per_multiprocessor / bucket_sort_blocks - 1024;  // CUDA keeps 1 KiB
  if (half >= fewest_shared_bytes_of_two_blocks) return half;
  return array_size <= small_call_items ? shared_beside_neighbour(device) : device.shared_per_block;
}

/// A gap between two buckets' keys ends a block's filling only if it is this wide. Each of the 32 probes for
/// it may step over a bucket or two, which is no gap.
inline constexpr int fewest_buckets_of_gap = 64;

/// Where each key occurs this often, comparing within bins costs more than a digit does, so a filling takes
/// no more keys than one digit tells apart. Measured on cell numbers.
inline constexpr int repeats_for_one_digit = 12;

}  // namespace sort::tuning
PPRIM_END_DETAIL
