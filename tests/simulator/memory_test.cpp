// Simulated memory is dirty, bounded, counted, and open only between its allocation and its release.

#include <utility>

#include "self_test.hpp"

namespace self_test {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

class simulated_memory : public fixture {
 protected:
  void SetUp() override {
    fixture::SetUp();
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, 0};
    EXPECT_OK(cudaMemPoolCreate(&pool, &properties));
    set_threshold(~std::uint64_t{0});
  }

  void TearDown() override {
    EXPECT_OK(cudaMemPoolDestroy(pool));
    fixture::TearDown();
  }

  void set_threshold(std::uint64_t bytes) {
    EXPECT_OK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &bytes));
  }

  char* take(std::size_t bytes, cudaStream_t stream) {
    char* memory = nullptr;
    EXPECT_OK(cudaMallocFromPoolAsync(&memory, bytes, pool, stream));
    return memory;
  }

  std::uint64_t reserved() {
    std::uint64_t bytes = 0;
    EXPECT_OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &bytes));
    return bytes;
  }

  cudaMemPool_t pool = nullptr;
};

TEST_F(simulated_memory, holds_noise_or_what_was_last_released) {
  const auto holds_leftovers = [] {
    u64* word = nullptr;
    EXPECT_OK(cudaMalloc(&word, sizeof(u64)));
    const u64 found = std::exchange(*word, 42);
    EXPECT_NE(found, 0U);
    EXPECT_OK(cudaFree(word));
    return found == 42;
  };
  const int leftovers = occurrences(holds_leftovers);
  EXPECT_GT(leftovers, tries / 4);
  EXPECT_LT(leftovers, tries * 3 / 4);
}

TEST_F(simulated_memory, has_exact_bounds) {
  char* memory = take(256, nullptr);
  run<32>(1, 0, [=] { memory[255] = 0; });
  EXPECT_BAD_ACCESS(run<32>(1, 0, [=] { memory[256] = 0; }));
  EXPECT_OK(cudaFreeAsync(memory, nullptr));
  EXPECT_DEATH(cudaFreeAsync(memory, nullptr), "not allocated");
}

TEST_F(simulated_memory, is_open_only_in_stream_order) {
  simulator::set_pace(simulator::pace::late);
  cudaStream_t owner = new_stream();
  cudaStream_t other = new_stream();
  char* memory = take(64, owner);
  const auto use_in = [=](cudaStream_t stream) {
    EXPECT_OK(queue(stream, [=] { *memory = 0; }));
    EXPECT_OK(cudaStreamSynchronize(stream));
  };
  EXPECT_BAD_ACCESS(use_in(other));
  use_in(owner);
  EXPECT_OK(queue(owner, [=] { *memory = 0; }));
  EXPECT_OK(cudaFreeAsync(memory, owner));
  EXPECT_BAD_ACCESS(use_in(owner));
}

TEST_F(simulated_memory, a_pool_reuses_in_stream_order_and_shrinks_on_request) {
  simulator::set_pace(simulator::pace::late);
  cudaStream_t first = new_stream();
  cudaStream_t second = new_stream();
  for (int round = 0; round < 3; ++round) EXPECT_OK(cudaFreeAsync(take(4 * mebibyte, first), first));
  EXPECT_EQ(reserved(), 4 * mebibyte);
  EXPECT_OK(cudaFreeAsync(take(4 * mebibyte, second), second));
  EXPECT_OK(cudaMemPoolTrimTo(pool, 0));
  EXPECT_EQ(reserved(), 8 * mebibyte);

  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT_OK(cudaFreeAsync(take(8 * mebibyte, second), second));
  EXPECT_EQ(simulator::counts().driver_allocations, 2U);
  EXPECT_EQ(simulator::counts().pool_allocations, 5U);

  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT_OK(cudaMemPoolTrimTo(pool, 6 * mebibyte));
  EXPECT_EQ(reserved(), 6 * mebibyte);
  set_threshold(0);
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT_EQ(reserved(), 0U);
}

TEST_F(simulated_memory, runs_out_at_the_limit) {
  simulator::limit_memory(simulator::resources().driver_bytes + 3 * mebibyte);
  char* pooled = take(1, nullptr);
  void* more = nullptr;
  EXPECT_EQ(cudaMalloc(&more, 2 * mebibyte), cudaErrorMemoryAllocation);
  EXPECT_EQ(cudaMallocFromPoolAsync(&more, 2 * mebibyte, pool, nullptr), cudaErrorMemoryAllocation);
  EXPECT_EQ(cudaMallocFromPoolAsync(&more, ~std::size_t{0}, pool, nullptr), cudaErrorMemoryAllocation);
  EXPECT_OK(cudaMalloc(&more, mebibyte));
  EXPECT_OK(cudaFreeAsync(pooled, nullptr));
}

TEST_F(simulated_memory, a_reset_releases_plain_memory_but_not_a_pools) {
  const simulator::resource_counts before = simulator::resources();
  char* plain = nullptr;
  EXPECT_OK(cudaMalloc(&plain, 100));
  char* pooled = take(10, nullptr);
  EXPECT_EQ(simulator::resources().allocated_bytes, before.allocated_bytes + 110);
  EXPECT_OK(cudaDeviceReset());
  EXPECT_EQ(simulator::resources().allocated_bytes, before.allocated_bytes + 10);
  run<32>(1, 0, [=] { *pooled = 0; });
  EXPECT_OK(cudaFree(pooled));
  EXPECT_EQ(simulator::resources().allocations, before.allocations);
  EXPECT_BAD_ACCESS(run<32>(1, 0, [=] { *plain = 0; }));
}

TEST_F(simulated_memory, copies_from_pageable_memory_are_staged_and_copies_to_it_wait) {
  simulator::set_pace(simulator::pace::late);
  cudaStream_t stream = new_stream();
  char* memory = take(4, stream);
  std::string text = "abcd";
  EXPECT_OK(cudaMemcpyAsync(memory, text.data(), 4, cudaMemcpyHostToDevice, stream));
  text = "????";
  EXPECT_OK(cudaMemsetAsync(memory + 1, '-', 2, stream));
  EXPECT_EQ(simulator::counts().host_waits, 0U);
  EXPECT_OK(cudaMemcpyAsync(text.data(), memory, 4, cudaMemcpyDeviceToHost, stream));
  EXPECT_EQ(text, "a--d");
  EXPECT_OK(cudaFreeAsync(memory, stream));
}

TEST_F(simulated_memory, a_card_may_lack_pools) {
  simulator::card old = simulator::sm_75;
  old.has_memory_pools = false;
  simulator::use_card(old, 1);
  EXPECT_OK(cudaSetDevice(1));
  void* memory = nullptr;
  EXPECT_EQ(cudaMallocAsync(&memory, 1, nullptr), cudaErrorNotSupported);
}

}  // namespace
}  // namespace self_test
