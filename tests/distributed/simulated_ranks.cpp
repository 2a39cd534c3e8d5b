#include "ranks.hpp"

#include <simulator/nccl.hpp>

namespace support {

void on_ranks(int ranks, const std::function<void(const member&)>& body) {
  simulator::run_ranks(ranks, /*blocking=*/ranks != 3, [&](ncclComm_t comm) {
    member self{comm, 0, ranks, nullptr};
    ncclCommUserRank(comm, &self.rank);
    check(cudaSetDevice(self.rank % simulator::device_count));
    const stream own;
    self.stream = own.get();
    SCOPED_TRACE(testing::Message() << "rank " << self.rank << " of " << ranks);
    EXPECT_NO_THROW(body(self));
  });
}

// The two cards share the numbers out, to save time.
void on_all_ranks(const std::function<void(const member&)>& body) {
  const bool is_new_card = simulator::current_card().ptx_version >= 90;
  on_ranks(is_new_card ? 1 : 2, body);
  on_ranks(is_new_card ? 3 : 8, body);
}

}  // namespace support
