// Buffers and vectors: who may have their memory when, and how much the pool holds for them.

#include "fixture.hpp"

#include <support/random.hpp>

#include <cuda/stream_ref>

#include <cmath>
#include <cstdint>
#include <deque>
#include <limits>
#include <optional>
#include <thread>
#include <vector>

namespace runtime {
namespace {

using byte_buffer = pprim::buffer<char>;

class arrays : public runtime_test {};

/// Queues a write to all of it, which the sanitizer reports if the memory has gone back to the driver by
/// then.
const void* touch(byte_buffer&& items) {
  check(cudaMemsetAsync(items.data(), 1, items.size(), items.stream()));
  return items.data();
}

TEST_F(arrays, a_buffer_is_an_aligned_range_that_moves) {
  static_assert(!std::is_copy_constructible_v<byte_buffer> && std::is_nothrow_move_assignable_v<byte_buffer>);
  pprim::pool memory(0);
  const support::stream stream;
  pprim::buffer<int> items(1000, cuda::stream_ref(stream.get()), memory);
  int* const data = items.data();
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(data) % 256, 0U);
  EXPECT_EQ(items.begin(), thrust::device_ptr<int>(data));
  EXPECT_EQ(items.end() - items.begin(), 1000);
  EXPECT_EQ(memory.stats().in_use, 4096U);

  pprim::buffer<int> other(10, nullptr, memory);
  EXPECT_EQ(other.stream(), cudaStreamLegacy);
  other = std::move(items);
  EXPECT_EQ(other.data(), data);
  EXPECT_EQ(other.stream(), stream.get());
  EXPECT_EQ(memory.stats().in_use, 4096U);
  other = pprim::buffer<int>(0, stream.get(), memory);
  EXPECT_TRUE(other.empty());
  EXPECT_EQ(memory.stats().in_use, 0U);
  EXPECT_EQ(memory.stats().peak, 4096U + 256);
}

TEST_F(arrays, warm_buffers_neither_wait_nor_allocate) {
  pprim::pool memory(0);
  const support::stream stream;
  const simulator::stream_gate gate(stream.get());
  const auto job = [&] {
    const byte_buffer first(10'000, stream.get(), memory);
    touch({10'500, stream.get(), memory});
    touch({70, stream.get(), memory});
  };
  job();
  EXPECT_EQ(simulator::counts().host_waits, 0U);
  simulator::clear_records();
  job();
  EXPECT_EQ(simulator::counts().pool_allocations + simulator::counts().host_waits, 0U);
}

TEST_F(arrays, memory_passes_to_another_stream_only_after_its_work) {
  pprim::pool memory(0);
  std::optional<support::stream> first(std::in_place);
  cudaStream_t handle = first->get();
  simulator::stream_gate gate(handle);
  const void* const data = touch({1000, handle, memory});
  first.emplace();
  ASSERT_EQ(first->get(), handle);
  const byte_buffer meanwhile(1000, handle, memory);
  EXPECT_NE(meanwhile.data(), data);
  memory.trim();
  gate.open();
  check(cudaDeviceSynchronize());
  EXPECT_EQ(touch({1000, handle, memory}), data);
}

TEST_F(arrays, a_vector_is_ready_for_any_stream_and_its_release_waits) {
  pprim::default_pool().trim();
  const support::stream stream;
  const void* const busy = touch({4000, stream.get()});
  const void* data = nullptr;
  {
    pprim::vector<int> items(1000, 7);  // the simulator's Thrust fills it at once, on the host
    data = items.data().get();
    EXPECT_NE(data, busy);
    EXPECT_EQ(pprim::default_pool().stats().in_use, 4096U);
    check(cudaMemsetAsync(items.data().get(), 0, 4000, stream.get()));
    check(cudaSetDevice(1));
  }
  EXPECT_EQ(simulator::resources().queued_operations, 0U);
  check(cudaSetDevice(0));
  simulator::clear_records();
  pprim::vector<int> items(1000, 7);
  EXPECT_EQ(items.data().get(), data);
  EXPECT_EQ(simulator::counts().pool_allocations, 0U);
  items.resize(3000, 9);
  const pprim::vector<int> copy = items;
  EXPECT_EQ(copy.front() + copy.back(), 16);
}

TEST_F(arrays, a_live_array_leaves_calls_warm) {
  pprim::pool memory(0);
  probe(pprim::par(memory), common_need);
  const byte_buffer items(common_need.bytes, nullptr, memory);
  const std::size_t misses = memory.stats().misses;
  probe(pprim::par(memory), common_need);
  EXPECT_EQ(memory.stats().misses, misses);
}

TEST_F(arrays, ever_changing_sizes_stay_within_the_bound) {
  pprim::pool memory(0);
  const std::deque<support::stream> streams(2);
  for (std::size_t size = 8 * mebibyte; size < 50 * mebibyte; size += size / 7)
    touch({size, streams[0].get(), memory});
  support::random_words random(simulator::seed());
  std::vector<byte_buffer> live(3);
  for (int step = 0; step < 60; ++step) {
    const auto size = static_cast<std::size_t>(std::exp2(21 + 3 * random.fraction()));
    live[random.below(live.size())] = byte_buffer(size, streams[random.below(2)].get(), memory);
    if (step % 4 != 0) continue;
    check(cudaDeviceSynchronize());
    ASSERT_LE(memory.stats().held, 2 * memory.stats().peak + 128 * mebibyte) << "step " << step;
  }
}

TEST_F(arrays, many_arrays_and_streams_leave_little_behind) {
  simulator::set_pace(simulator::pace::seeded);
  pprim::pool memory(0);
  const auto before = simulator::resources();
  const auto work = [&](std::size_t thread) {
    for (std::size_t i = 0; i < 300; ++i) {
      const support::stream brief;
      std::deque<byte_buffer> several;
      for (std::size_t k = 0; k < (i == 7 ? 200 : 2); ++k)
        several.emplace_back(1 + i * 97 + thread, brief.get(), memory);
      if (i % 64 == thread) memory.trim();
    }
  };
  std::thread other(work, 1);
  work(2);
  other.join();
  check(cudaDeviceSynchronize());
  touch({1, nullptr, memory});
  EXPECT_LE(simulator::resources().allocations - before.allocations, pprim::detail::block_cache::max_cached);
}

TEST_F(arrays, freed_arrays_are_idle_memory_under_the_limit) {
  for (const std::size_t limit : {std::size_t{0}, 6 * mebibyte, 128 * mebibyte}) {
    pprim::pool memory(0);
    memory.set_limit(limit);
    {
      std::deque<byte_buffer> several;
      for (int i = 0; i < 5; ++i) several.emplace_back(limit / 4 + mebibyte, nullptr, memory);
    }
    probe(pprim::par(memory), {3, 100, limit / 2 + mebibyte});
    EXPECT_LE(memory.stats().held, limit);
    memory.trim();
    EXPECT_EQ(memory.stats().held, 0U);
  }
}

TEST_F(arrays, a_size_that_overflows_or_does_not_fit_loses_nothing) {
  pprim::pool memory(0);
  const void* const cached = touch({6 * mebibyte, nullptr, memory});
  for (const std::size_t size :
       {std::numeric_limits<std::size_t>::max(), std::size_t{1} << 61, std::size_t{1} << 40}) {
    EXPECT_THROW(pprim::buffer<double>(size, nullptr, memory), std::bad_alloc);
    EXPECT_THROW(pprim::allocator<double>().allocate(size), std::bad_alloc);
  }
  EXPECT_EQ(touch({6 * mebibyte, nullptr, memory}), cached);
  leave_free(2 * mebibyte);
  touch({8 * mebibyte, nullptr, memory});  // the cached one makes way
  EXPECT_TRUE(contains(message_of<std::bad_alloc>([&] {
                         touch({9 * mebibyte, nullptr, memory});
                       }),
                       "9437184"));
  EXPECT_EQ(memory.stats().in_use, 0U);
}

TEST_F(arrays, freed_arrays_make_way_for_a_call) {
  pprim::pool memory(0);
  touch({10 * mebibyte, nullptr, memory});
  leave_free(0);
  probe(pprim::par_nosync(memory), {0, 0, 10 * mebibyte});
  EXPECT_EQ(memory.stats().held, 10 * mebibyte);
}

TEST_F(arrays, one_made_in_a_capture_belongs_to_the_graph) {
  pprim::pool memory(0);
  const support::stream stream;
  const support::graph graph(stream, [&] { touch({1000, stream.get(), memory}); });
  EXPECT_EQ(simulator::counts().graph_allocations, 1U);
  EXPECT_EQ(memory.stats().peak + memory.stats().held, 0U);
  for (int replay = 0; replay < 2; ++replay) graph.replay(stream);
  stream.wait();
}

TEST_F(arrays, one_destroyed_in_a_capture_goes_back_after_it) {
  for (const bool stream_returns : {true, false}) {
    pprim::pool memory(0);
    const auto before = simulator::resources();
    std::optional<support::stream> stream(std::in_place);
    std::optional<byte_buffer> items(std::in_place, 1000, stream->get(), memory);
    check(cudaMemsetAsync(items->data(), 1, 1000, stream->get()));
    const void* const data = items->data();
    const support::graph graph(*stream, [&] {
      items.reset();
      memory.trim();
      const support::stream other;
      EXPECT_NE(touch({1000, other.get(), memory}), data);
    });
    if (stream_returns) {
      EXPECT_EQ(touch({1000, stream->get(), memory}), data);
      check(cudaDeviceSynchronize());
    }
    stream.reset();
    memory.trim();
    EXPECT_EQ(memory.stats().held, 0U);
    EXPECT_EQ(simulator::resources().streams, before.streams);
  }
}

TEST_F(arrays, they_outlast_a_reset_and_the_pool_waits_for_their_work) {
  const auto before = simulator::resources();
  {
    pprim::pool memory(0);
    touch({1000, nullptr, memory});
    std::optional<byte_buffer> alive(std::in_place, 5000, nullptr, memory);
    check(cudaDeviceReset());
    alive.reset();
    simulator::clear_records();
    for (const std::size_t size : {1000, 5000}) touch({size, nullptr, memory});
    EXPECT_EQ(simulator::counts().pool_allocations, 0U);
  }
  EXPECT_EQ(simulator::resources().queued_operations, 0U);
  EXPECT_TRUE(nothing_leaked_since(before));
}

TEST_F(arrays, a_buffer_is_made_on_its_device_and_destroyed_from_any) {
  pprim::pool memory(0);
  std::optional<byte_buffer> items(std::in_place, 1000, nullptr, memory);
  const void* const data = items->data();
  check(cudaSetDevice(1));
  EXPECT_THROW(byte_buffer(1, nullptr, memory), thrust::system_error);
  items.reset();
  check(cudaSetDevice(0));
  EXPECT_EQ(touch({1000, nullptr, memory}), data);
}

TEST_F(arrays, without_memory_pools_each_allocates) {
  simulator::card old = simulator::sm_75;
  old.has_memory_pools = false;
  simulator::use_card(old);
  const auto before = simulator::resources();
  pprim::pool memory(0);
  touch({1000, nullptr, memory});
  EXPECT_EQ(memory.stats().misses, 1U);
  EXPECT_TRUE(nothing_leaked_since(before));
}

}  // namespace
}  // namespace runtime
