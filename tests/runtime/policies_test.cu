// What a policy passes on to pprim's kernels and to Thrust's own algorithms.

#include "fixture.hpp"

#include <support/device_array.hpp>

#include <thrust/adjacent_difference.h>
#include <thrust/mr/allocator.h>
#include <thrust/mr/memory_resource.h>

#include <cuda/stream_ref>

#include <map>
#include <vector>

namespace runtime {
namespace {

using pprim::detail::context_of;

class policies : public runtime_test {};

struct ledger {
  std::map<void*, std::size_t> lent;
  int allocations = 0;
  int probes_finished_at_return = -1;
};

/// Stream-ordered, and its memory is misaligned on purpose.
struct odd_allocator {
  using value_type = char;
  ledger* book;
  cudaStream_t stream;

  [[nodiscard]] char* allocate(std::size_t bytes) const {
    char* data = nullptr;
    check(cudaMallocAsync(reinterpret_cast<void**>(&data), bytes + 1, stream));
    ++book->allocations;
    book->lent[data + 1] = bytes;
    return data + 1;
  }

  void deallocate(char* data, std::size_t bytes) const {
    EXPECT_EQ(book->lent.at(data), bytes);
    book->lent.erase(data);
    book->probes_finished_at_return = finished_probes();
    check(cudaFreeAsync(data - 1, stream));
  }
};

struct empty_allocator {
  using value_type = char;
  static char* allocate(std::size_t /*bytes*/) { return nullptr; }
  static void deallocate(char* /*data*/, std::size_t /*bytes*/) { ADD_FAILURE(); }
};

struct odd_resource final : thrust::mr::memory_resource<> {
  explicit odd_resource(odd_allocator allocator) : source(allocator) {}
  void* do_allocate(std::size_t bytes, std::size_t /*alignment*/) override {
    return source.allocate(bytes + 15) + 15;
  }
  void do_deallocate(void* data, std::size_t bytes, std::size_t /*alignment*/) override {
    source.deallocate(static_cast<char*>(data) - 15, bytes + 15);
  }
  odd_allocator source;
};

template <class Policy>
void expect_settings(const Policy& policy, cudaStream_t stream, bool waits) {
  EXPECT_EQ(context_of(policy).stream, stream);
  EXPECT_EQ(context_of(policy).wait, waits);
}

template <class Policy>
void expect_all_forms_keep(const Policy& policy, bool waits) {
  const support::stream owned;
  cudaStream_t stream = owned.get();
  pprim::pool memory(0);
  const odd_allocator allocator{nullptr, stream};
  expect_settings(policy, cudaStreamLegacy, waits);
  expect_settings(policy.on(nullptr), cudaStreamLegacy, waits);
  expect_settings(policy.on(cuda::stream_ref(stream)), stream, waits);
  const auto in_either_order = [&](auto&& source) {
    expect_settings(policy(source), cudaStreamLegacy, waits);
    expect_settings(policy(source).on(cuda::stream_ref(stream)), stream, waits);
    expect_settings(policy.on(stream)(source), stream, waits);
  };
  in_either_order(memory);
  in_either_order(allocator);
  in_either_order(pprim::workspace{});
}

TEST_F(policies, every_form_keeps_the_stream_and_the_choice_to_wait) {
  expect_all_forms_keep(pprim::par, true);
  expect_all_forms_keep(pprim::par_nosync, false);
  expect_settings(thrust::cuda::par, cudaStreamLegacy, true);
  expect_settings(thrust::cuda::par_nosync.on(cudaStreamPerThread), cudaStreamPerThread, false);
}

TEST_F(policies, have_names_for_members_and_parameters) {
  const support::stream stream;
  pprim::pool memory(0);
  static_assert(std::is_same_v<decltype(pprim::par.on(stream.get())), pprim::policy>);
  static_assert(std::is_same_v<decltype(pprim::par_nosync(memory)), pprim::nosync_policy>);
  static_assert(!std::is_convertible_v<decltype(pprim::par), pprim::nosync_policy>);
  expect_settings<pprim::policy>(pprim::par, cudaStreamLegacy, true);
  expect_settings<pprim::nosync_policy>(pprim::par_nosync, cudaStreamLegacy, false);
  expect_settings(pprim::nosync_policy(stream.get()), stream.get(), false);
}

namespace library {

struct on_stream : pprim::execution_policy<on_stream> {
  explicit on_stream(cudaStream_t chosen) : stream(chosen) {}
  friend cudaStream_t get_stream(const on_stream& policy) { return policy.stream; }
  friend bool must_perform_optional_stream_synchronization(const on_stream& /*policy*/) { return false; }
  cudaStream_t stream;
};

struct with_malloc : pprim::execution_policy<with_malloc> {
  explicit with_malloc(odd_allocator chosen) : source(chosen) {}
  friend void* malloc(with_malloc& policy, std::size_t bytes) { return policy.source.allocate(bytes); }
  template <class Pointer>
  friend void free(with_malloc& policy, Pointer pointer) {
    auto* data = reinterpret_cast<char*>(pointer.get());
    policy.source.deallocate(data, policy.source.book->lent.at(data));
  }
  odd_allocator source;
};

}  // namespace library

TEST_F(policies, a_library_policy_gets_our_kernels_and_the_default_pool) {
  const support::stream stream;
  const library::on_stream policy(stream.get());
  expect_settings(policy, stream.get(), false);
  const support::device_array<int> data(std::vector<int>(100'000, 1));
  probe(policy, small_need);
  simulator::clear_records();
  thrust::inclusive_scan(policy, data.begin(), data.end(), data.begin());
  thrust::return_temporary_buffer(policy, thrust::get_temporary_buffer<int>(policy, 9).first, 9);
  EXPECT_TRUE(simulator::launched("pprim"));
  EXPECT_EQ(simulator::counts().driver_allocations + simulator::counts().memsets, 0U);
  stream.wait();
  EXPECT_EQ(data.read().back(), 100'000);
}

TEST_F(policies, a_library_policy_keeps_its_own_memory) {
  ledger book;
  const odd_allocator allocator{&book, nullptr};
  probe(library::with_malloc(allocator), small_need);
  probe(thrust::detail::execute_with_allocator<odd_allocator, pprim::execution_policy>(allocator),
        small_need);
  EXPECT_EQ(book.allocations, 2);
  EXPECT_TRUE(book.lent.empty());
}

TEST_F(policies, a_derived_class_keeps_the_pool_and_reaches_our_kernels) {
  pprim::pool memory(0);
  using base = decltype(pprim::par(memory));
  struct derived : base {
    explicit derived(const base& settings) : base(settings) {}
  };
  const support::device_array<int> data(std::vector<int>(100'000, 1));
  thrust::inclusive_scan(derived(pprim::par(memory)), data.begin(), data.end(), data.begin());
  EXPECT_EQ(data.read().back(), 100'000);
  EXPECT_TRUE(simulator::launched("pprim"));
  EXPECT_GT(memory.stats().peak, 0U);
}

TEST_F(policies, an_allocator_supplies_all_scratch_in_one_piece) {
  const support::stream stream;
  ledger book;
  odd_allocator allocator{&book, stream.get()};
  const odd_allocator& constant = allocator;
  odd_resource resource(allocator);
  for (const scratch_need& need : {small_need, many_words_need}) {
    probe(pprim::par(allocator).on(stream.get()), need);
    probe(pprim::par(constant).on(stream.get()), need);
    probe(pprim::par(odd_allocator(allocator)).on(stream.get()), need);
    probe(pprim::par(&resource).on(stream.get()), need);
    probe(thrust::cuda::par(allocator).on(stream.get()), need);
  }
  EXPECT_EQ(book.allocations, 10);
  EXPECT_EQ(simulator::counts().pool_allocations, 10U);
  EXPECT_TRUE(book.lent.empty());
}

TEST_F(policies, an_allocator_gets_its_memory_back_after_the_wait_if_there_is_one) {
  const support::stream stream;
  ledger book;
  const odd_allocator allocator{&book, stream.get()};
  probe(pprim::par(allocator).on(stream.get()), small_need);
  EXPECT_EQ(book.probes_finished_at_return, 1);
  const simulator::stream_gate gate(stream.get());
  probe(pprim::par_nosync(allocator).on(stream.get()), small_need);
  EXPECT_TRUE(book.lent.empty());
}

TEST_F(policies, an_allocator_gets_its_memory_back_after_a_failure) {
  ledger book;
  const odd_allocator allocator{&book, nullptr};
  for (const char* call : {"cudaMemsetAsync", "cudaLaunchKernelExC", "cudaStreamSynchronize"}) {
    simulator::fail_calls_to(call, cudaErrorUnknown);
    EXPECT_THROW(probe(pprim::par(allocator), small_need), thrust::system_error) << call;
    EXPECT_TRUE(book.lent.empty()) << call;
  }
}

TEST_F(policies, an_allocator_that_returns_null_is_a_lack_of_memory) {
  EXPECT_THROW(probe(pprim::par(empty_allocator{}), small_need), std::bad_alloc);
}

TEST_F(policies, stock_thrust_allocates_in_each_call) {
  const auto before = simulator::resources();
  probe(thrust::cuda::par, small_need);
  EXPECT_EQ(simulator::counts().driver_allocations, 1U);
  EXPECT_EQ(simulator::resources().driver_bytes, before.driver_bytes);
}

TEST_F(policies, a_workspace_of_the_stated_size_serves_at_any_alignment) {
  for (const scratch_need& need : {block_need, small_need, many_words_need}) {
    for (const std::size_t offset : {0, 1, 128, 255}) {
      const std::size_t bytes = pprim::detail::workspace_bytes(need);
      const support::device_array<char> space(bytes, {offset});
      simulator::clear_records();
      for (int use = 0; use < 2; ++use) probe(pprim::par(pprim::workspace{space.begin(), bytes}), need);
      EXPECT_EQ(simulator::counts().driver_allocations + simulator::counts().pool_allocations, 0U);
    }
  }
}

TEST_F(policies, a_workspace_that_is_too_small_says_what_would_do) {
  const std::size_t bytes = pprim::detail::workspace_bytes(small_need);
  const support::device_array<char> space(bytes, {1});
  simulator::clear_records();
  for (const pprim::workspace small :
       {pprim::workspace{space.begin(), bytes - 1}, {space.begin(), 7}, {nullptr, bytes}, {}}) {
    const auto call = [&] { probe(pprim::par(small), small_need); };
    EXPECT_TRUE(contains(message_of<std::bad_alloc>(call), " " + std::to_string(bytes) + " bytes"));
  }
  EXPECT_EQ(simulator::launches().size() + simulator::counts().memsets, 0U);
  probe(pprim::par(pprim::workspace{}), {});
}

TEST_F(policies, a_graph_on_a_workspace_allocates_nothing) {
  const support::stream stream;
  const support::device_array<char> space(pprim::detail::workspace_bytes(small_need));
  const auto policy = pprim::par_nosync(pprim::workspace{space.begin(), space.size()}).on(stream.get());
  const support::graph graph(stream, [&] { probe(policy, small_need); });
  for (int replay = 0; replay < 2; ++replay) graph.replay(stream);
  stream.wait();
  EXPECT_EQ(finished_probes(), 2);
  EXPECT_EQ(simulator::counts().graph_allocations, 0U);
}

/// Three temporaries live through a call of pprim's own, and go back out of turn.
template <class Policy>
void expect_temporaries_stay_apart(const Policy& policy) {
  constexpr std::ptrdiff_t bytes = 1000;
  std::vector<thrust::pointer<char, Policy>> buffers;
  for (const int fill : {0, 1, 2}) {
    buffers.push_back(thrust::get_temporary_buffer<char>(policy, bytes).first);
    check(cudaMemsetAsync(buffers.back().get(), fill, bytes, nullptr));
  }
  probe(policy, {3, 10, 700});
  for (const int fill : {1, 2, 0}) {
    const char* data = buffers[fill].get();
    EXPECT_EQ(std::vector<char>(data, data + bytes), std::vector<char>(bytes, static_cast<char>(fill)));
    thrust::return_temporary_buffer(policy, buffers[fill], bytes);
  }
}

TEST_F(policies, several_temporaries_live_at_once) {
  pprim::pool memory(0);
  const support::device_array<char> space(5000, {3});
  const auto in_workspace = pprim::par(pprim::workspace{space.begin(), space.size()});
  for (int round = 0; round < 3; ++round) {
    expect_temporaries_stay_apart(pprim::par(memory));
    expect_temporaries_stay_apart(in_workspace);
  }
  EXPECT_EQ(memory.stats().in_use, 0U);
  EXPECT_THROW(thrust::get_temporary_buffer<int>(in_workspace, 1250), std::bad_alloc);
}

TEST_F(policies, an_empty_temporary_takes_nothing) {
  const auto policy = pprim::par(pprim::workspace{});
  const auto buffer = thrust::get_temporary_buffer<int>(policy, 0);
  EXPECT_EQ(buffer.second, 0);
  thrust::return_temporary_buffer(policy, buffer.first, 0);
}

TEST_F(policies, other_algorithms_run_on_our_stream_and_memory) {
  pprim::pool memory(0);
  const support::stream stream;
  const support::device_array<int> data(std::vector<int>{3, -1, 2, -1});
  const auto policy = pprim::par_nosync(memory).on(stream.get());
  simulator::stream_gate gate(stream.get());
  thrust::adjacent_difference(policy, data.begin(), data.end(), data.begin());
  EXPECT_TRUE(holds(data, {3, -1, 2, -1}));
  EXPECT_GT(memory.stats().peak, 0U);
  memory.trim();  // the queued call's temporary has to stay
  gate.open();
  simulator::clear_records();
  thrust::adjacent_difference(policy, data.begin(), data.end(), data.begin());
  stream.wait();
  EXPECT_EQ(simulator::counts().driver_allocations + simulator::counts().pool_allocations, 0U);
  EXPECT_TRUE(holds(data, {3, -7, 7, -6}));
}

}  // namespace
}  // namespace runtime
