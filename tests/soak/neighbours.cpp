#include "neighbours.hpp"

#include "device_work.hpp"

#include <algorithm>
#include <chrono>
#include <mutex>
#include <thread>

namespace soak {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;

/// Allocates until about `left` bytes are free, or others have taken the rest.
std::vector<device_memory<void>> fill_card(std::size_t left) {
  std::vector<device_memory<void>> pieces;
  while (true) {
    std::size_t free = 0;
    std::size_t total = 0;
    support::check(cudaMemGetInfo(&free, &total));
    if (free < left + (4 * mebibyte)) return pieces;
    void* piece = nullptr;
    const cudaError_t status = cudaMalloc(&piece, std::max((free - left) / 2, 4 * mebibyte));
    if (status == cudaErrorMemoryAllocation) {
      static_cast<void>(cudaGetLastError());
      return pieces;
    }
    support::check(status);
    pieces.emplace_back(piece);
  }
}

}  // namespace

void run_other_kernel(support::random_words& random, u32 most_items, const support::stream& stream) {
  // It then takes about as long as the longest calls.
  occupy_card(random.next(), 1 + (most_items / 512), stream.get());
  stream.wait();
  std::this_thread::sleep_for(std::chrono::microseconds(random.below(1000)));
}

void cause_shortage(support::random_words& random, u32 most_items, shared_card& card) {
  std::this_thread::sleep_for(std::chrono::milliseconds(1000 + random.below(1000)));
  ++card.shortage_edges;
  {
    const std::lock_guard<std::shared_mutex> lock(card.no_shortage);
    // Pools that kept their memory would not notice.
    pprim::default_pool().trim();
    card.pool.trim();
    const auto pieces = fill_card((16 * mebibyte) + random.below(u64{16} * most_items));
    std::this_thread::sleep_for(std::chrono::milliseconds(random.below(1000)));
  }
  ++card.shortage_edges;
}

}  // namespace soak
