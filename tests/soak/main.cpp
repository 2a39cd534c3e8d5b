// A seeded stress test. Threads make random calls on a card that is busy and at times nearly full, and each
// result is checked on the device. A seed fixes each thread's calls, but not how they interleave.

#include "watchdog.hpp"
#include "worker.hpp"

#include <algorithm>
#include <charconv>
#include <iostream>
#include <list>
#include <string_view>

namespace soak {
namespace {

using support::check;

struct options {
  u64 seconds = 10;
  u64 seed = 1;
  u64 threads = 8;
  u64 most_items = 1U << 24U;
};

options parse(const std::vector<std::string_view>& arguments) {
  const std::string usage =
      "usage: pprim_soak [--seconds=10] [--seed=1] [--threads=8 (1 to 256)] "
      "[--most-items=16777216 (1 to 2^30)]";
  options chosen;
  for (const std::string_view argument : arguments) {
    const auto read = [&](std::string_view name, u64& number) {
      if (argument.substr(0, name.size()) != name) return false;
      const char* end = argument.data() + argument.size();
      const auto result = std::from_chars(argument.data() + name.size(), end, number);
      return result.ec == std::errc() && result.ptr == end;
    };
    if (!read("--seconds=", chosen.seconds) && !read("--seed=", chosen.seed) &&
        !read("--threads=", chosen.threads) && !read("--most-items=", chosen.most_items)) {
      exit_with(2, usage);
    }
  }
  if (chosen.threads < 1 || chosen.threads > 256 || chosen.most_items < 1 || chosen.most_items > 1U << 30U) {
    exit_with(2, usage);
  }
  return chosen;
}

/// Returns the number of calls.
u64 report(const tally& counts, const shared_card& card) {
  u64 calls = 0;
  for (std::size_t i = 0; i < algorithm_names.size(); ++i) {
    std::cout << "  " << algorithm_names.at(i) << ": " << counts.calls_by_algorithm.at(i) << "\n";
    calls += counts.calls_by_algorithm.at(i);
  }
  for (std::size_t i = 0; i < route_names.size(); ++i) {
    std::cout << "  through " << route_names.at(i) << ": " << counts.calls_by_route.at(i) << "\n";
  }
  std::cout << card.shortage_edges / 2 << " shortages of memory: " << counts.calls_in_shortages
            << " calls served, " << counts.refusals << " refused with their data unchanged\n"
            << calls << " calls on " << counts.items << " items were right\n";
  return calls;
}

void run(const options& chosen) {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  const auto most_items =
      static_cast<u32>(std::clamp<u64>(free / chosen.threads / worker::bytes_per_item, 1, chosen.most_items));
  std::cout << "pprim_soak --seconds=" << chosen.seconds << " --seed=" << chosen.seed
            << " --threads=" << chosen.threads << " --most-items=" << most_items << "\n"
            << std::flush;

  shared_card card(0);
  tally counts;
  const support::stream other_stream;
  std::list<worker> workers;
  for (u64 i = 0; i < chosen.threads; ++i) workers.emplace_back(card, counts, most_items);

  support::random_words seeds(chosen.seed);
  std::atomic<bool> stop{false};
  std::list<looping_thread> threads;
  threads.emplace_back(seeds.next(), stop, [&](looping_thread& self, support::random_words& random) {
    self.begin("another kernel");
    run_other_kernel(random, most_items, other_stream);
  });
  threads.emplace_back(seeds.next(), stop, [&](looping_thread& self, support::random_words& random) {
    self.begin("a shortage of memory");
    cause_shortage(random, most_items, card);
  });
  for (worker& own : workers) {
    threads.emplace_back(seeds.next(), stop, [&](looping_thread& self, support::random_words& random) {
      const round drawn = draw_round(random.next(), most_items);
      self.begin(describe(drawn));
      own.play(drawn);
    });
  }
  watch(threads, chosen.seconds, stop);
  threads.clear();

  check(cudaDeviceSynchronize());
  if (report(counts, card) == 0) exit_with(1, "FAILED: no call was made");
  if (card.pool.stats().in_use + pprim::default_pool().stats().in_use != 0) {
    exit_with(1, "FAILED: a pool still has memory in use");
  }
}

}  // namespace
}  // namespace soak

int main(int argc, char** argv) try {
  const soak::options chosen = soak::parse({argv + 1, argv + argc});
  int devices = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&devices); status != cudaSuccess) {
    soak::exit_with(77, std::string("skipped, no GPU: ") + cudaGetErrorString(status));
  }
  soak::run(chosen);
} catch (const std::exception& failure) {
  soak::exit_with(1, std::string("FAILED: ") + failure.what());
}
