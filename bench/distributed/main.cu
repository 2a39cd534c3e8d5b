// Times the calls across all GPUs of this machine against plain calls on one part. Then it times the sort's
// local steps on one GPU, as if among many, and gives a model of the whole from those.
//
// Usage: pprim_bench_distributed [PAIRS_ON_EACH_GPU...]
#include "part.cuh"

#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

namespace bench {
namespace {

namespace across = pprim::distributed;
namespace detail = pprim::detail;

void sort_locally(const pairs& all, std::size_t begin, std::size_t end) {
  thrust::stable_sort_by_key(pprim::par, all.keys + begin, all.keys + end, all.values + begin);
}

/// `ends` has room for the first and last key of each rank.
void time_calls(ncclComm_t comm, int rank, int ranks, std::size_t size, key* ends) {
  require(cudaSetDevice(rank) == cudaSuccess, "a GPU did not start");
  const part own(size, rank);
  const pairs& all = own.all();
  value* const end = all.values + size;
  const auto prepare = [&] {
    own.fill();
    across::reduce(pprim::par, comm, end, end);  // the ranks start together
  };
  const auto print = [&](const char* call, double plain, double distributed) {
    if (rank == 0) std::printf("| %s | %d | %zu | %.0f | %.0f |\n", call, ranks, size, plain, distributed);
  };

  double plain = time_of(prepare, [&] { sort_locally(all, 0, size); });
  own.check_sorted();
  print("sort_by_key", plain, time_of(prepare, [&] {
          across::sort_by_key(pprim::par, comm, all.keys, all.keys + size, all.values);
        }));
  own.check_sorted();
  thrust::copy_n(thrust::device_pointer_cast(all.keys), 1, ends + (2L * rank));
  thrust::copy_n(thrust::device_pointer_cast(all.keys + size - 1), 1, ends + (2L * rank) + 1);

  plain = time_of(prepare, [&] { thrust::inclusive_scan(pprim::par, all.values, end, all.keys); });
  own.check_scanned(size * rank);
  print("inclusive_scan", plain,
        time_of(prepare, [&] { across::inclusive_scan(pprim::par, comm, all.values, end, all.keys); }));
  own.check_scanned(0);

  value sum = 0;
  plain = time_of(prepare, [&] { sum = thrust::reduce(pprim::par, all.values, end); });
  require(sum == static_cast<value>(part::sum_below(size * (rank + 1)) - part::sum_below(size * rank)),
          "a sum is wrong");
  print("reduce", plain, time_of(prepare, [&] { sum = across::reduce(pprim::par, comm, all.values, end); }));
  require(sum == static_cast<value>(part::sum_below(size * ranks)), "a sum is wrong");
}

/// What the model assumes of a machine. Nothing here was measured.
struct interconnect {
  int ranks;
  double gigabytes_per_second;  // that each GPU sends in an all-to-all
  double microseconds;          // of a small collective
};
constexpr interconnect nvlink{8, 300, 25};        // two thirds of the 450 GB/s of an H100's links
constexpr interconnect network{1024, 35, 1'000};  // a port of 400 Gbit/s for each GPU

void time_steps(const interconnect& machine, std::size_t size) {
  using table = detail::sort::table<key*, value*>;
  using format =
      detail::distributed::record_format<table, detail::sort::field_codec<key, detail::sort::itself>>;
  const part own(size, 0);
  const table rows{own.all().keys, own.all().values};
  thrust::device_vector<format::record> records(size);
  thrust::device_vector<format::record> spare(size);
  const detail::call_context call = detail::context_of(pprim::par);
  const auto nothing = [] {};

  const double sort = time_of([&] { own.fill(); }, [&] { sort_locally(own.all(), 0, size); });

  const detail::launcher<detail::distributed::pack_kernel<format>> packer(call.device);
  const auto all = detail::sort::bounds_of(detail::layout::whole{size}).list;
  const auto pack_all = [&] {
    packer.launch({{}, rows, all, records.data().get()}, packer.blocks_for(size), 0, call.stream);
  };
  const double pack = time_of(nothing, pack_all);

  detail::distributed::splitting<format> splitting({}, size, machine.ranks / 2, machine.ranks);
  detail::distributed::run_merge<format> merging({}, size, machine.ranks);
  splitting.load(call.device);
  merging.load(call.device);
  const auto lay_out = [&](detail::scratch_plan scratch) {
    splitting.lay_out(scratch);
    merging.lay_out(scratch);
    return scratch.need();
  };
  const auto own_memory = thrust::cuda::par;  // a lease from the pool would shut out the sorts below
  detail::scratch_lease lease(detail::context_of(own_memory), lay_out({}));
  lay_out(detail::scratch_plan(lease));

  int collectives = 3;  // the vote, the cuts and the pairs
  std::size_t counted_bytes = 0;
  const double split = time_of([&] { collectives = 3, counted_bytes = 0; },
                               [&] {
                                 splitting.enqueue(call.stream, records.data().get(),
                                                   [&](std::int64_t* /*numbers*/, std::size_t count) {
                                                     ++collectives;
                                                     counted_bytes += count * sizeof(std::int64_t);
                                                   });
                               });

  std::vector<std::size_t> bounds{0};
  for (int run = 1; run <= machine.ranks; ++run) bounds.push_back(size * run / machine.ranks);
  bounds.erase(std::unique(bounds.begin(), bounds.end()), bounds.end());
  own.fill();
  for (std::size_t run = 1; run < bounds.size(); ++run) sort_locally(own.all(), bounds[run - 1], bounds[run]);
  pack_all();
  const thrust::device_vector<format::record> runs = records;
  merging.set_runs(call.stream, bounds);
  const double merge =
      time_of([&] { records = runs; },
              [&] { merging.enqueue(call.stream, records.data().get(), spare.data().get(), rows); });
  own.check_sorted();
  lease.finish();

  const std::size_t sent_bytes = size * sizeof(format::record) / machine.ranks * (machine.ranks - 1);
  const double links = (static_cast<double>(sent_bytes) / machine.gigabytes_per_second / 1e3) +
                       (collectives * machine.microseconds);
  std::printf("| %d | %zu | %.0f | %.0f | %.0f | %.0f | %zu | %zu | %d | %.0f | %.0f |\n", machine.ranks,
              size, sort, pack, split, merge, sent_bytes, counted_bytes, collectives, links,
              sort + pack + split + merge + links);
}

void run(const std::vector<std::size_t>& sizes) {
  int ranks = 0;
  cudaDeviceProp card{};
  require(cudaGetDeviceCount(&ranks) == cudaSuccess && cudaGetDeviceProperties(&card, 0) == cudaSuccess,
          "no GPU was found");
  std::vector<ncclComm_t> comms(ranks);
  require(ncclCommInitAll(comms.data(), ranks, nullptr) == ncclSuccess, "NCCL did not start");

  std::printf("%s. Times in microseconds.\n\n", card.name);
  std::puts(
      "| Call | GPUs | Items on each | Plain call on one part | Across the GPUs |\n| --- | --- | --- | --- | "
      "--- |");
  for (const std::size_t size : sizes) {
    require(size > 0 && size <= (std::size_t{1} << 32U) / ranks, "all GPUs together take 1 to 2^32 pairs");
    std::vector<key> ends(2 * comms.size());
    std::vector<std::thread> threads(
        ranks);  // an exception in one ends the program, and so leaves none waiting
    for (int rank = 0; rank < ranks; ++rank)
      threads[rank] = std::thread(time_calls, comms[rank], rank, ranks, size, ends.data());
    for (std::thread& thread : threads) thread.join();
    require(std::is_sorted(ends.begin(), ends.end()), "the parts are out of order");
  }
  for (ncclComm_t comm : comms) ncclCommDestroy(comm);

  std::puts(
      "\n| GPUs | Pairs on each | Sort | Pack | Split | Merge | Bytes of pairs | Bytes of counts | "
      "Collectives "
      "| Links (model) | Whole (model) |\n| --- | --- | --- | --- | --- | --- | --- | --- | --- | --- | --- "
      "|");
  for (const interconnect& machine : {nvlink, network}) {
    for (const std::size_t size : sizes) time_steps(machine, size);
  }
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  try {
    std::vector<std::size_t> sizes{10'000, 1'000'000, 100'000'000};
    if (argc > 1) sizes.clear();
    for (int i = 1; i < argc; ++i) sizes.push_back(std::strtoull(argv[i], nullptr, 10));
    bench::run(sizes);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "Failed: %s\n", error.what());
    return 1;
  }
}
