// Sorts the edges of a graph over all GPUs of this machine, and finds where each edge's payload will start in
// one file. Each GPU has a thread; with a process for each, only the making of the communicator differs.
#include "../example_support.hpp"

#include <thrustx/distributed.cuh>

#include <thrust/device_vector.h>

#include <algorithm>
#include <future>
#include <random>
#include <vector>

namespace {

struct summary {
  int first_source;
  int last_source;
  long long first_offset;
  long long own_bytes;
  long long all_bytes;
};

summary sort_edges(ncclComm_t comm, int rank) {
  example::check(cudaSetDevice(rank));

  // The parts need not be equal.
  std::vector<int> random_sources(1'000'000 + (1'000 * rank));
  std::mt19937 random(rank);
  for (int& source : random_sources) source = static_cast<int>(random() % 100'000);
  std::vector<int> random_sizes = random_sources;
  for (int& size : random_sizes) size %= 64;
  thrust::device_vector<int> sources = random_sources;
  thrust::device_vector<int> sizes = random_sizes;
  thrust::device_vector<long long> offsets(sizes.size());

  pprim::distributed::sort_by_key(pprim::par, comm, sources.begin(), sources.end(), sizes.begin());
  pprim::distributed::exclusive_scan(pprim::par, comm, sizes.begin(), sizes.end(), offsets.begin(), 0LL);
  const long long all_bytes = pprim::distributed::reduce(pprim::par, comm, sizes.begin(), sizes.end(), 0LL);

  thrust::copy(sources.begin(), sources.end(), random_sources.begin());
  example::require(std::is_sorted(random_sources.begin(), random_sources.end()), "a part is not sorted");
  return {sources.front(), sources.back(), offsets.front(), offsets.back() + sizes.back() - offsets.front(),
          all_bytes};
}

void run_on_all_gpus(cudaStream_t /*unused*/) {
  int gpus = 0;
  example::check(cudaGetDeviceCount(&gpus));
  std::vector<ncclComm_t> comms(gpus);
  example::require(ncclCommInitAll(comms.data(), gpus, nullptr) == ncclSuccess, "NCCL did not start");

  std::vector<std::future<summary>> ranks(gpus);
  for (int rank = 0; rank < gpus; ++rank)
    ranks[rank] = std::async(std::launch::async, sort_edges, comms[rank], rank);

  summary before{};
  for (int rank = 0; rank < gpus; ++rank) {
    const summary own = ranks[rank].get();
    std::printf("GPU %d has the sources %d to %d, from byte %lld of %lld\n", rank, own.first_source,
                own.last_source, own.first_offset, own.all_bytes);
    example::require(own.first_source >= before.last_source, "the parts are out of order");
    example::require(own.first_offset == before.first_offset + before.own_bytes, "the offsets leave a gap");
    before = own;
  }
  example::require(before.first_offset + before.own_bytes == before.all_bytes, "the total is wrong");
  for (ncclComm_t comm : comms) ncclCommDestroy(comm);
}

}  // namespace

int main() { return example::run(run_on_all_gpus); }
