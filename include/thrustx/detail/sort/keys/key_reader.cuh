// One block's read of a range of keys, with many loads in flight.
#pragma once

#include <thrustx/detail/sort/keys/digits.cuh>
#include <thrustx/detail/sort/keys/pairs.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

/// Calls `visit(batch, valid, first)` for the keys from `begin` to `end`. `batch[i]` is the ordered form of
/// key `first + i * Threads`, for `i` below `valid`; the others repeat a key of the range.
template <int Threads, int Items, class Types, class Visit>
PPRIM_DEVICE void read_keys(const typename Types::key* keys, std::size_t begin, std::size_t end,
                            typename Types::codec codec, Visit visit) {
  for (std::size_t first = begin + hw::thread_index(); first < end; first += Threads * Items) {
    typename Types::ordered batch[Items];
    // Two copies of the visitor: the one for whole batches has nothing to check.
    if (first + (Items - 1) * Threads < end) {
      PPRIM_UNROLL()
      for (int i = 0; i < Items; ++i) batch[i] = codec((keys + first)[i * Threads]);
      visit(batch, Items, first);
    } else {
      const int valid = divide_up(static_cast<int>(end - first), Threads);
      PPRIM_UNROLL()
      for (int i = 0; i < Items; ++i) batch[i] = codec((keys + first)[i < valid ? i * Threads : 0]);
      visit(batch, valid, first);
    }
  }
}

/// What one thread has learnt of a segment's keys.
template <class Types>
struct key_findings {
  using ordered = typename Types::ordered;

  ordered first_key;
  bool unsorted;
  deciding_bits<ordered> bits{};

  /// Takes a batch of `read_keys` from a segment of `length` keys.
  template <int Threads, int Items>
  PPRIM_DEVICE void take(const ordered (&batch)[Items], int valid, std::size_t first,
                         const typename Types::key* keys, std::size_t length, typename Types::codec codec) {
    PPRIM_UNROLL()
    for (int i = 0; i < Items; ++i) bits.take(batch[i] ^ first_key);
    if (unsorted) return;
    valid = min(valid, divide_up(count_from(first + 1, length, Threads * Items), Threads));
    PPRIM_UNROLL()
    for (int i = 0; i < Items; ++i) {
      const typename Types::key next = i < valid ? (keys + first + 1)[i * Threads] : codec.last_key();
      unsorted |= codec(next) < batch[i];
    }
  }
};

}  // namespace sort
PPRIM_END_DETAIL
