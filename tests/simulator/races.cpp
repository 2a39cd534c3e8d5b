#include "races.hpp"

#include <algorithm>
#include <string>

#include "sanitizer.hpp"
#include "scheduler.hpp"

namespace simulator {
namespace {

constexpr std::size_t word_bytes = 4;

/// The call that returns to `code`, with the functions that it was inlined into.
std::string source_of(const void* code) {
  std::array<char, 2048> frames{};
  if (&__sanitizer_symbolize_pc != nullptr)
    __sanitizer_symbolize_pc(code, "%s:%l", frames.data(), frames.size() - 2);
  std::string lines;
  for (const char* frame = frames.data(); *frame != '\0'; frame += std::char_traits<char>::length(frame) + 1)
    lines += std::string("\n    ") + frame;
  return lines;
}

const char* own_code() { return reinterpret_cast<const char*>(&source_of); }

[[gnu::noinline]] void record_plain(const void* address, std::size_t bytes, bool writes, const void* code) {
  running_lane->owner->owner->races.record(running_lane->position.thread_index,
                                           {address, bytes, writes, false, code});
}

void watch(const void* address, std::size_t bytes, bool writes, const void* code) {
  if (reinterpret_cast<std::uintptr_t>(address) - watched.begin < watched.bytes)
    record_plain(address, bytes, writes, code);
}

}  // namespace

void race_detector::cover(const std::byte* shared, std::size_t bytes) {
  if (now_ > INT32_MAX) *this = {};
  shared_ = shared;
  words_.resize(std::max(words_.size(), (bytes + word_bytes - 1) / word_bytes));
}

bool race_detector::comes_before(const past_access& past, int thread) const {
  if (past.time < block_barrier_) return true;
  const int warp = thread / warp_lanes;
  if (past.by == spread::several_warps || past.thread / warp_lanes != warp) return false;
  return past.time < warp_barriers_[warp] || (past.by == spread::one_thread && past.thread == thread);
}

template <bool Records>
void race_detector::visit(int thread, const memory_access& access) {
  const auto begin = static_cast<std::size_t>(static_cast<const std::byte*>(access.address) - shared_);
  const std::size_t end = std::min(begin + access.bytes, words_.size() * word_bytes);
  for (std::size_t first = begin / word_bytes * word_bytes; first < end; first += word_bytes) {
    const auto bytes = static_cast<std::uint8_t>((1U << std::min(end - first, word_bytes)) -
                                                 (1U << (std::max(begin, first) - first)));
    const auto races_with = [&](const past_access& past) {
      return !comes_before(past, thread) && (past.bytes & bytes) != 0 &&
             !(past.is_atomic && access.is_atomic);
    };
    word_history& word = words_[first / word_bytes];
    if (races_with(word.write)) report(word.write, true, access);
    if (access.writes && races_with(word.read)) report(word.read, false, access);
    if (!Records) continue;

    past_access& past = access.writes ? word.write : word.read;
    spread by = spread::one_thread;
    if (!comes_before(past, thread) && past.bytes == bytes && past.is_atomic == access.is_atomic) {
      const bool is_one_warp =
          past.by != spread::several_warps && past.thread / warp_lanes == thread / warp_lanes;
      by = is_one_warp ? spread::one_warp : spread::several_warps;
    }
    past = {now_,
            static_cast<std::int32_t>(static_cast<const char*>(access.code) - own_code()),
            static_cast<std::uint16_t>(thread),
            by,
            bytes,
            access.is_atomic};
  }
}

void race_detector::check(int thread, const memory_access& access) { visit<false>(thread, access); }
void race_detector::record(int thread, const memory_access& access) { visit<true>(thread, access); }

void race_detector::report(const past_access& past, bool wrote, const memory_access& access) const {
  if (are_races_tolerated) return;
  kernel_fault(
      "a data race at byte " + std::to_string(static_cast<const std::byte*>(access.address) - shared_) +
      " of shared memory\n  a " + (wrote ? "write" : "read") + " by thread " + std::to_string(past.thread) +
      (past.by == spread::one_thread ? "" : " and others") + source_of(own_code() + past.code) +
      "\n  and, with no barrier between, a " + (access.writes ? "write" : "read") + source_of(access.code));
}

}  // namespace simulator

// AddressSanitizer's instrumentation calls a function before each load and store, and the linker's --wrap
// sends those calls here. See cmake/simulator.cmake. NOLINTBEGIN(bugprone-reserved-identifier)
#define WATCH(access, bytes, writes)                                                \
  extern "C" [[gnu::weak]] void __real___asan_##access##bytes(const void* address); \
  extern "C" void __wrap___asan_##access##bytes(const void* address) {              \
    simulator::watch(address, bytes, writes, __builtin_return_address(0));          \
    __real___asan_##access##bytes(address);                                         \
  }
#define WATCH_ALL_SIZES(access, writes)                                                            \
  WATCH(access, 1, writes)                                                                         \
  WATCH(access, 2, writes)                                                                         \
  WATCH(access, 4, writes)                                                                         \
  WATCH(access, 8, writes)                                                                         \
  WATCH(access, 16, writes)                                                                        \
  extern "C" [[gnu::weak]] void __real___asan_##access##N(const void* address, std::size_t bytes); \
  extern "C" void __wrap___asan_##access##N(const void* address, std::size_t bytes) {              \
    simulator::watch(address, bytes, writes, __builtin_return_address(0));                         \
    __real___asan_##access##N(address, bytes);                                                     \
  }

WATCH_ALL_SIZES(load, false)
WATCH_ALL_SIZES(store, true)
// NOLINTEND(bugprone-reserved-identifier)
