// How a test makes, steers and observes the communicators of <nccl.h>.
#pragma once

#include <nccl.h>

#include <cstddef>
#include <functional>

namespace simulator {

/// Runs `body` on a thread for each rank. A non-blocking communicator starts each operation only once it has
/// been asked for its state twice. It is a fault if the ranks' calls do not match.
void run_ranks(int ranks, bool blocking, const std::function<void(ncclComm_t)>& body);

struct traffic {
  std::size_t collectives;  // a group counts as one
  std::size_t given_bytes;  // to ncclAllReduce and ncclAllGather
  std::size_t sent_bytes;   // by ncclSend
};
/// One rank's, since it last asked.
traffic take_traffic(ncclComm_t comm);

/// This rank's collective at `index` from now on never ends, as when a peer has died: it blocks its stream,
/// and the communicator's state becomes `ncclRemoteError` a little later.
void lose_peer(ncclComm_t comm, std::size_t index);
/// Frees that stream, as `ncclCommAbort` does.
void abort_collectives(ncclComm_t comm);

}  // namespace simulator
