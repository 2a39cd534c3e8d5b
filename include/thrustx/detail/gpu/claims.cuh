// Lets a block begin with the piece of work that has its own index, and learn only later whether that piece
// is its own. Unlike a ticket, this costs no round trip at the start.
//
// A block that finds a piece unclaimed claims and does it, so none depends on a block that has not started.
#pragma once

#include <thrustx/detail/gpu/hardware.cuh>

PPRIM_BEGIN_DETAIL

/// A word for each piece. A claim is the call's tag, which is not 0 and which no word holds before.
class claims {
 public:
  PPRIM_DEVICE claims(u64* words, u64 tag) : words_(words), tag_(tag) {}

  // These two are for one thread, and return the piece's word as it was. A thread waits for the round trip
  // only when it tests that word.

  [[nodiscard]] PPRIM_DEVICE u64 ask_for(u32 piece) const {
    return hw::atomic_exchange(words_ + piece, tag_);
  }
  [[nodiscard]] PPRIM_DEVICE u64 look_at(u32 piece) const { return hw::peek(words_ + piece); }

  [[nodiscard]] PPRIM_DEVICE bool is_claim(u64 word) const { return word == tag_; }

  /// Whether this thread is the first of the call to ask for the piece.
  [[nodiscard]] PPRIM_DEVICE bool claim(u32 piece) const { return !is_claim(ask_for(piece)); }

 private:
  u64* words_;
  u64 tag_;
};

PPRIM_END_DETAIL
