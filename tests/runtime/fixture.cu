#include "fixture.hpp"

#include <thrustx/detail/gpu/launcher.cuh>

#include <atomic>
#include <cstdint>

namespace runtime {
namespace {

using pprim::detail::u32;
using pprim::detail::u64;
namespace hw = pprim::detail::hw;

// Simulated kernels can write host memory.
const char* broken_promise = nullptr;
std::atomic<int> finished{0};

void expect(bool holds, const char* otherwise) {
  if (!holds && broken_promise == nullptr) broken_promise = otherwise;
}

struct probe_kernel {
  static constexpr int threads = 32;
  static constexpr int min_blocks = 1;
  static constexpr int epoch_shift = 34;

  scratch_need need;
  u32* counters;
  u64* words;
  std::byte* bytes;
  u32 epoch;
  u32 signature;  // of this call; never 0
  bool is_first;

  PPRIM_DEVICE void operator()() const {
    if (hw::thread_index() != 0) return;
    for (std::size_t i = 0; i < need.counters; ++i) {
      expect(counters[i] == (is_first ? 0 : signature), "a counter was dirty");
      counters[i] = is_first ? signature : 0;
    }
    const u64 tagged = u64{epoch} << epoch_shift | signature;
    for (std::size_t i = 0; i < need.tagged_words; ++i) {
      expect(is_first ? words[i] >> epoch_shift != epoch : words[i] == tagged, "a word had the wrong tag");
      words[i] = tagged;
    }
    if (need.bytes != 0) {
      for (std::byte* end : {bytes, bytes + need.bytes - 1}) {
        expect(is_first || *end == static_cast<std::byte>(signature), "the bytes were overwritten");
        *end = static_cast<std::byte>(signature);
      }
    }
    if (!is_first) ++finished;
  }
};

bool is_aligned(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer) % 256 == 0; }

}  // namespace

void runtime_test::SetUp() {
  simulator::use_card(simulator::sm_90);
  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  simulator::begin_test(std::string(test.test_suite_name()) + "." + test.name());
  simulator::set_pace(simulator::pace::late);
  broken_promise = nullptr;
  finished = 0;
}

void runtime_test::TearDown() {
  EXPECT_EQ(cudaGetLastError(), cudaSuccess) << "an error was left pending";
  for (const int device : {1, 0}) {
    check(cudaSetDevice(device));
    check(cudaDeviceSynchronize());
  }
  EXPECT_STREQ(broken_promise, nullptr);
}

lent probe(const pprim::detail::call_context& call, const scratch_need& need) {
  static std::atomic<u32> calls{0};
  const pprim::detail::launcher<probe_kernel> launcher(call.device);
  pprim::detail::scratch_lease lease(call, need);
  EXPECT_TRUE(is_aligned(lease.counters()) && is_aligned(lease.tagged_words()) && is_aligned(lease.bytes()));
  EXPECT_TRUE(lease.epoch() >= 1 && lease.epoch() < u32{1} << 30) << lease.epoch();
  probe_kernel kernel{need, lease.counters(), lease.tagged_words(), lease.bytes(), lease.epoch(), ++calls,
                      true};
  launcher.launch(kernel, 1, 0, call.stream);
  kernel.is_first = false;
  launcher.launch_early(kernel, 1, 0, call.stream);
  lease.finish();
  return {kernel.counters, kernel.bytes, kernel.epoch};
}

int finished_probes() { return finished; }

void leave_free(std::size_t bytes) {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  simulator::limit_memory(total - free + bytes);
}

testing::AssertionResult contains(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << '"' << text << "\" lacks \"" << part << '"';
}

testing::AssertionResult nothing_leaked_since(const simulator::resource_counts& before) {
  const auto describe = [](const simulator::resource_counts& counts) {
    return (testing::Message() << counts.allocations << " allocations, " << counts.driver_bytes << " bytes, "
                               << counts.memory_pools << " pools, " << counts.streams << " streams, "
                               << counts.events << " events")
        .GetString();
  };
  const std::string now = describe(simulator::resources());
  if (now == describe(before)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "before: " << describe(before) << "; now: " << now;
}

}  // namespace runtime
