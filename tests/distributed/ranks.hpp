// How a test runs on several ranks. Each rank makes the whole array from the seed, and checks its own part.
#pragma once

#include <support/card_test.hpp>

#include <nccl.h>

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

namespace support {

struct member {
  ncclComm_t comm;
  int rank;
  int ranks;
  cudaStream_t stream;
};

/// On the simulator: on threads, for several numbers of ranks. On a GPU: once, as one of the processes that
/// all run this test.
void on_all_ranks(const std::function<void(const member&)>& body);

#ifdef PPRIM_SIMULATOR
void on_ranks(int ranks, const std::function<void(const member&)>& body);
#endif

enum class split : std::uint8_t { even, uneven, all_on_first, all_on_last, none_on_odd };
inline constexpr std::array all_splits = {split::even, split::uneven, split::all_on_first, split::all_on_last,
                                          split::none_on_odd};

/// Where a rank's part of `size` items begins.
inline std::size_t part_begin(split how, std::size_t size, std::size_t rank, std::size_t ranks) {
  if (rank == 0 || rank == ranks) return rank == 0 ? 0 : size;
  switch (how) {
    case split::even:
      return size * rank / ranks;
    case split::uneven:
      return size * rank * rank * rank / (ranks * ranks * ranks);
    case split::all_on_first:
      return size;
    case split::all_on_last:
      return 0;
    case split::none_on_odd:
      return size * ((rank + 1) / 2) / ((ranks + 1) / 2);
  }
  return 0;
}

template <class T>
std::vector<T> part_of(const std::vector<T>& all, split how, const member& self) {
  const auto at = [&](int rank) {
    return all.begin() + static_cast<std::ptrdiff_t>(part_begin(how, all.size(), rank, self.ranks));
  };
  return {at(self.rank), at(self.rank + 1)};
}

}  // namespace support
