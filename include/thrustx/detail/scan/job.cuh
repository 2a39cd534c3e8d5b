// What the scan kernel asks of a job. A job says what scanning and storing a tile mean.
//
//   op                       adds two sums
//   overwrites_input()       host: whether a tile may store over what another tile loads
//   open()                   all threads: returns the traversal
//   request(tile)            one thread: may start loading
//   prefetch(tile)           one thread, if the carry counts: a while before the request
//   scan(warp_tile)          each warp that has items: returns their carry in the last lane
//   store(warp_tile, carry)  each such warp, with the carry of all items before
//   report(count)            one thread, if the carry counts: takes the count of all items
//   finish(count)            all threads, if `has_second_pass`: after all tiles have been stored
//
// A job that `can_be_short` offers the same steps for a thread's items in registers:
//
//   load(thread_tile)                            returns them
//   scan(thread_tile, items)                     returns their carry
//   store(thread_tile, items, carry, exchange)   `exchange` is shared memory for the warp's items
//   loads_plainly                                whether `load` runs none of the caller's code
#pragma once

#include <thrustx/detail/call/scratch_plan.hpp>
#include <thrustx/detail/scan/carry.cuh>
#include <thrustx/detail/scan/tile.cuh>

PPRIM_BEGIN_DETAIL
namespace scan {

/// The base of every job. Its constants, which a job may hide, decide the tiles and the scratch.
template <class Carry, class Columns>
struct job_traits {
  using carry = Carry;     // what goes from tile to tile
  using staged = Columns;  // what a tile holds in shared memory

  static constexpr int most_per_thread = warp_size;  // a thread's flags fit one word
  static constexpr int warp_words = 1;               // the size of `warp_tile::words`
  static constexpr bool has_list = false;            // whether it uses `warp_tile::list`
  static constexpr bool knows_length = false;        // whether the host knows the traversal's length
  static constexpr bool is_wide = false;             // whether it stages wide items
  static constexpr bool can_be_short = false;
  static constexpr bool has_second_pass = false;

  /// For scratch of the job's own.
  static void lay_out(scratch_plan& /*scratch*/) {}
};

}  // namespace scan
PPRIM_END_DETAIL
