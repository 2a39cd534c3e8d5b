// Finds data races in shared memory, whether or not they spoil a result: two threads of a block touch the
// same byte with no barrier between, one of them writes, and not both are atomic. Within a warp, `sync_warp`
// is a barrier too; a shuffle or a ballot is none, as CUDA orders no memory by them.
//
// Like FastTrack (Flanagan and Freund, 2009), it keeps only the last write and the last read of each word.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace simulator {

struct memory_access {
  const void* address;
  std::size_t bytes;
  bool writes;
  bool is_atomic;
  const void* code;  // the return address, for the report
};

/// For one place of a resident block. Time is the number of barriers so far, and goes on from block to block.
class race_detector {
 public:
  void cover(const std::byte* shared, std::size_t bytes);
  void pass_block_barrier() { block_barrier_ = ++now_; }
  void pass_warp_barrier(int warp) { warp_barriers_[warp] = ++now_; }

  /// Both end the run if the access races. Only `record` holds it against later ones.
  void check(int thread, const memory_access& access);
  void record(int thread, const memory_access& access);

 private:
  enum class spread : std::uint8_t { one_thread, one_warp, several_warps };

  /// Reads, or atomics, that no barrier parts count as one access by all their threads. It is small, as
  /// the detector's time goes to cache misses.
  struct past_access {
    std::uint32_t time;
    std::int32_t code;  // relative to the detector's own
    std::uint16_t thread;
    spread by;
    std::uint8_t bytes;  // a bit for each of the word's
    bool is_atomic;
  };
  struct word_history {
    past_access write;
    past_access read;
  };

  template <bool Records>
  void visit(int thread, const memory_access& access);
  [[nodiscard]] bool comes_before(const past_access& past, int thread) const;
  void report(const past_access& past, bool wrote, const memory_access& access) const;

  const std::byte* shared_ = nullptr;
  std::vector<word_history> words_;
  std::uint32_t now_ = 0;
  std::uint32_t block_barrier_ = 0;
  std::array<std::uint32_t, 32> warp_barriers_{};
};

/// Guarded by the runtime's lock.
inline bool are_races_tolerated = false;

/// The shared memory of the running block, in which instrumented loads and stores go to its detector. It is
/// empty during an atomic, and on all other host threads.
struct watched_memory {
  std::uintptr_t begin;
  std::size_t bytes;
};
inline thread_local watched_memory watched{};

}  // namespace simulator
