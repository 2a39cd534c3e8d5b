// NCCL, for ranks that are threads. An operation waits for its stream, and then passes messages on the host.
#include <simulator/nccl.hpp>
#include <simulator/simulator.hpp>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "fault.hpp"

namespace {

using simulator::fault;

struct message {
  std::string_view call;
  std::vector<std::byte> bytes;
};

struct network {
  int ranks = 0;
  bool blocking = true;
  std::mutex mutex;
  std::condition_variable has_news;
  std::map<std::pair<int, int>, std::deque<message>> on_the_way;  // by sender and receiver
};

}  // namespace

struct ncclComm {
  network* peers = nullptr;
  int rank = 0;
  simulator::traffic seen{};
  std::function<void()> pending;
  int polls = 0;  // since the last operation
  std::optional<std::size_t> until_loss;
  std::optional<simulator::stream_gate> stuck;
};

namespace {

struct open_group {
  ncclComm_t comm = nullptr;
  cudaStream_t stream = nullptr;
  std::vector<std::function<void()>> sends;
  std::vector<std::function<void()>> receives;
};
thread_local std::optional<open_group> group;

std::size_t bytes_of(std::size_t count, ncclDataType_t type) { return type == ncclInt64 ? 8 * count : count; }

std::string between(int sender, int receiver) {
  return ", from rank " + std::to_string(sender) + " to rank " + std::to_string(receiver);
}

void send(ncclComm_t comm, std::string_view call, int peer, const void* from, std::size_t size) {
  const auto* const bytes = static_cast<const std::byte*>(from);
  const std::lock_guard<std::mutex> lock(comm->peers->mutex);
  comm->peers->on_the_way[{comm->rank, peer}].push_back({call, {bytes, bytes + size}});
  comm->peers->has_news.notify_all();
}

void receive(ncclComm_t comm, std::string_view call, int peer, void* to, std::size_t size) {
  std::unique_lock<std::mutex> lock(comm->peers->mutex);
  std::deque<message>& queue = comm->peers->on_the_way[{peer, comm->rank}];
  if (!comm->peers->has_news.wait_for(lock, std::chrono::minutes(2), [&] { return !queue.empty(); }))
    fault("a message never came" + between(peer, comm->rank));
  if (queue.front().call != call || queue.front().bytes.size() != size)
    fault("the NCCL calls do not match" + between(peer, comm->rank));
  std::memcpy(to, queue.front().bytes.data(), size);
  queue.pop_front();
}

ncclResult_t start(ncclComm_t comm, cudaStream_t stream, std::function<void()> transfer) {
  if (group) fault("a collective inside a group");
  if (comm->pending) fault("an NCCL call while another is in progress");
  ++comm->seen.collectives;
  if (comm->stuck) return ncclSuccess;  // it waits in the stream, behind the one that never ends
  comm->polls = 0;
  if (comm->until_loss && (*comm->until_loss)-- == 0) {
    comm->stuck.emplace(stream);
    return ncclSuccess;
  }
  comm->pending = [stream, transfer = std::move(transfer)] {
    if (cudaStreamSynchronize(stream) == cudaSuccess) transfer();
  };
  if (!comm->peers->blocking) return ncclInProgress;
  std::exchange(comm->pending, nullptr)();
  return ncclSuccess;
}

void gather(ncclComm_t comm, std::string_view call, const void* from, void* to, std::size_t size) {
  comm->seen.given_bytes += size;
  for (int peer = 0; peer < comm->peers->ranks; ++peer) send(comm, call, peer, from, size);
  for (int peer = 0; peer < comm->peers->ranks; ++peer)
    receive(comm, call, peer, static_cast<std::byte*>(to) + (peer * size), size);
}

open_group& join_group(ncclComm_t comm, cudaStream_t stream) {
  if (!group) fault("ncclSend or ncclRecv outside a group may wait for ever");
  group->comm = comm;
  group->stream = stream;
  return *group;
}

}  // namespace

const char* ncclGetErrorString(ncclResult_t result) {
  return result == ncclRemoteError ? "remote process exited" : "invalid argument";
}

const char* ncclGetLastError(ncclComm_t /*comm*/) { return ""; }

ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t* state) {
  if (comm == nullptr) return ncclInvalidArgument;
  const bool is_due = ++comm->polls >= 2;
  if (comm->pending && is_due) std::exchange(comm->pending, nullptr)();
  *state = comm->pending ? ncclInProgress : ncclSuccess;
  if (comm->stuck && is_due) *state = ncclRemoteError;
  return ncclSuccess;
}

ncclResult_t ncclCommCount(ncclComm_t comm, int* count) {
  *count = comm->peers->ranks;
  return ncclSuccess;
}

ncclResult_t ncclCommUserRank(ncclComm_t comm, int* rank) {
  *rank = comm->rank;
  return ncclSuccess;
}

ncclResult_t ncclAllReduce(const void* from, void* to, std::size_t count, ncclDataType_t type, ncclRedOp_t op,
                           ncclComm_t comm, cudaStream_t stream) {
  if (type != ncclInt64) return ncclInvalidArgument;
  return start(comm, stream, [=] {
    std::vector<std::int64_t> all(count * comm->peers->ranks);
    gather(comm, "ncclAllReduce", from, all.data(), bytes_of(count, type));
    for (std::size_t i = count; i < all.size(); ++i)
      all[i % count] = op == ncclSum ? all[i % count] + all[i] : std::max(all[i % count], all[i]);
    std::memcpy(to, all.data(), bytes_of(count, type));
  });
}

ncclResult_t ncclAllGather(const void* from, void* to, std::size_t count, ncclDataType_t type,
                           ncclComm_t comm, cudaStream_t stream) {
  return start(comm, stream, [=] { gather(comm, "ncclAllGather", from, to, bytes_of(count, type)); });
}

ncclResult_t ncclGroupStart() {
  if (group) fault("a group was left open");
  group.emplace();
  return ncclSuccess;
}

ncclResult_t ncclSend(const void* from, std::size_t count, ncclDataType_t type, int peer, ncclComm_t comm,
                      cudaStream_t stream) {
  comm->seen.sent_bytes += bytes_of(count, type);
  join_group(comm, stream).sends.emplace_back([=] {
    send(comm, "ncclSend", peer, from, bytes_of(count, type));
  });
  return ncclSuccess;
}

ncclResult_t ncclRecv(void* to, std::size_t count, ncclDataType_t type, int peer, ncclComm_t comm,
                      cudaStream_t stream) {
  join_group(comm, stream).receives.emplace_back([=] {
    receive(comm, "ncclSend", peer, to, bytes_of(count, type));
  });
  return ncclSuccess;
}

ncclResult_t ncclGroupEnd() {
  const std::optional<open_group> ended = std::exchange(group, std::nullopt);
  if (!ended || ended->comm == nullptr) return ncclSuccess;
  return start(ended->comm, ended->stream, [sends = ended->sends, receives = ended->receives] {
    for (const auto& each : sends) each();
    for (const auto& each : receives) each();
  });
}

namespace simulator {

void run_ranks(int ranks, bool blocking, const std::function<void(ncclComm_t)>& body) {
  network peers;
  peers.ranks = ranks;
  peers.blocking = blocking;
  std::vector<std::thread> threads;
  threads.reserve(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    threads.emplace_back([&, rank] {
      ncclComm comm;
      comm.peers = &peers;
      comm.rank = rank;
      body(&comm);
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (const auto& [ends, queue] : peers.on_the_way) {
    if (!queue.empty()) fault("a message was never received" + between(ends.first, ends.second));
  }
}

traffic take_traffic(ncclComm_t comm) { return std::exchange(comm->seen, {}); }
void lose_peer(ncclComm_t comm, std::size_t index) { comm->until_loss = index; }
void abort_collectives(ncclComm_t comm) { comm->stuck.reset(); }

}  // namespace simulator
