// Ranks on the real NCCL: the program forks into `PPRIM_RANKS` processes, each of which runs all tests.
//
// NCCL refuses two ranks of one host on one card. So where cards are too few, each process names a host of
// its own, and they talk over loopback. That shows results, never speed.
#include "ranks.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <stdexcept>

namespace support {
namespace {

constexpr unsigned time_limit_seconds = 300;

class nccl_ranks : public testing::Environment {
 public:
  static inline member self{};

  void SetUp() override {
    const char* const wanted = std::getenv("PPRIM_RANKS");
    self.ranks = wanted != nullptr ? std::stoi(wanted) : 2;
    void* const shared =
        mmap(nullptr, sizeof(meeting), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    ASSERT_NE(shared, MAP_FAILED);
    meeting& place = *new (shared) meeting();

    // Before the first CUDA call, which a child could not follow.
    ASSERT_EQ(std::fflush(nullptr), 0);
    for (int rank = 1; rank < self.ranks && self.rank == 0; ++rank) {
      const pid_t child = fork();
      ASSERT_GE(child, 0);
      if (child == 0) self.rank = rank;
    }
    if (self.rank > 0) prctl(PR_SET_PDEATHSIG, SIGKILL);
    alarm(time_limit_seconds);

    int devices = 0;
    if (cudaGetDeviceCount(&devices) == cudaSuccess) join(place, devices);
  }

  void TearDown() override {
    if (self.comm != nullptr) {
      settle(ncclCommFinalize(self.comm));
      settle(ncclCommDestroy(self.comm));
    }
    for (int status = 0; wait(&status) > 0;) EXPECT_EQ(status, 0) << "another rank failed";
  }

 private:
  struct meeting {
    ncclUniqueId id;
    std::atomic<bool> has_id;
  };

  static void settle(ncclResult_t result) {
    while (result == ncclInProgress && ncclCommGetAsyncError(self.comm, &result) == ncclSuccess) usleep(1000);
    if (result != ncclSuccess) throw std::runtime_error(ncclGetErrorString(result));
  }

  static void join(meeting& place, int devices) {
    if (devices < self.ranks) setenv("NCCL_HOSTID", ("rank" + std::to_string(self.rank)).c_str(), 1);
    setenv("NCCL_SOCKET_IFNAME", "lo", 1);
    setenv("NCCL_IB_DISABLE", "1", 1);
    setenv("NCCL_RAS_ENABLE", "0", 1);  // or each process listens on one fixed port
    check(cudaSetDevice(self.rank % devices));
    if (self.rank == 0) {
      settle(ncclGetUniqueId(&place.id));
      place.has_id = true;
    }
    while (!place.has_id) usleep(1000);
    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    config.blocking = self.ranks == 3 ? 0 : 1;
    settle(ncclCommInitRankConfig(&self.comm, self.ranks, place.id, self.rank, &config));
  }
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization, cert-err58-cpp): as each TEST registers itself
[[maybe_unused]] const testing::Environment* const environment =
    testing::AddGlobalTestEnvironment(new nccl_ranks);

}  // namespace

void on_all_ranks(const std::function<void(const member&)>& body) {
  const stream own;
  member self = nccl_ranks::self;
  self.stream = own.get();
  SCOPED_TRACE(testing::Message() << "rank " << self.rank << " of " << self.ranks);
  body(self);
}

}  // namespace support
