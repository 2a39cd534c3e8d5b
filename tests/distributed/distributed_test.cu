// The calls across ranks, against one plain call on the joined array.
#include "ranks.hpp"

#include <algorithms/items.hpp>
#include <algorithms/limited_allocator.hpp>
#include <algorithms/sort_instances.hpp>
#include <support/key_shapes.hpp>
#include <support/random.hpp>
#include <support/reference.hpp>

#include <thrustx/distributed.cuh>

#include <thrust/iterator/zip_iterator.h>

#ifdef PPRIM_SIMULATOR
#include <simulator/nccl.hpp>
#endif

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

namespace support {
namespace {

PPRIM_CARD_SUITE(distributed);

/// Several tiles of a merge or a scan on the larger ranks.
std::size_t usual_size() { return sized(9'001, 300'001); }

auto policy_of(const member& self) { return pprim::par.on(self.stream); }

template <class Less>
std::vector<u32> stable_order(std::size_t size, Less less) {
  std::vector<u32> order = positions<u32>(size);
  std::stable_sort(order.begin(), order.end(), less);
  return order;
}

/// A rank's part of an array, on its device.
template <class T>
struct part : device_array<T> {
  part(const std::vector<T>& all, split how, const member& self)
      : device_array<T>(part_of(all, how, self)), how_(how), self_(self) {}

  [[nodiscard]] testing::AssertionResult is_part_of(const std::vector<T>& all) const {
    return holds<T>(*this, part_of(all, how_, self_)) << ", in split " << static_cast<int>(how_);
  }

 private:
  split how_;
  member self_;
};

template <class Order = thrust::less<u32>>
void check_pairs(const member& self, const std::vector<u32>& all, split how, Order less = {}) {
  const part<u32> keys(all, how, self);
  const part<u32> values(positions<u32>(all.size()), how, self);
  pprim::distributed::sort_by_key(policy_of(self), self.comm, keys.begin(), keys.end(), values.begin(), less);
  const std::vector<u32> order = stable_order(all.size(), [&](u32 a, u32 b) { return less(all[a], all[b]); });
  EXPECT_TRUE(keys.is_part_of(reference::gather(order, all)));
  EXPECT_TRUE(values.is_part_of(order));
}

TEST_P(distributed, sorts_pairs_stably_however_they_are_split) {
  on_all_ranks([](const member& self) {
    const std::vector<u32> keys = shaped_keys<u32>(key_shape::zipf, usual_size(), 1);
    for (const split how : all_splits) check_pairs(self, keys, how);
  });
}

TEST_P(distributed, cuts_exactly_whatever_the_keys) {
  on_all_ranks([](const member& self) {
    for (const key_shape shape : {key_shape::uniform, key_shape::all_equal, key_shape::sorted,
                                  key_shape::reversed, key_shape::extremes}) {
      SCOPED_TRACE(shape);
      check_pairs(self, shaped_keys<u32>(shape, sized(700, 2'000'003), 2), split::uneven);
    }
    check_pairs(self, shaped_keys<u32>(key_shape::extremes, 500, 3), split::even, thrust::greater<u32>());
  });
}

TEST_P(distributed, sorts_fewer_keys_than_there_are_ranks) {
  on_all_ranks([](const member& self) {
    for (std::vector<int> all : {std::vector<int>{}, std::vector<int>{5, -7, 0}}) {
      const part<int> keys(all, split::even, self);
      pprim::distributed::sort(pprim::par_nosync.on(self.stream), self.comm, keys.begin(), keys.end());
      check(cudaStreamSynchronize(self.stream));
      std::sort(all.begin(), all.end());
      EXPECT_TRUE(keys.is_part_of(all));
    }
  });
}

TEST_P(distributed, sorts_zipped_columns_whose_zeros_tie_and_keep_their_bits) {
  on_all_ranks([](const member& self) {
    const std::size_t size = sized(3'000, 100'000);
    const std::vector<short> first = random_below<short>(size, 5, 4);
    std::vector<float> second;
    for (const u32 pick : random_below<u32>(size, 4, 5))
      second.push_back(std::array{0.F, -0.F, -2.5F, 1.F}[pick]);
    const part<short> rows(first, split::uneven, self);
    const part<float> columns(second, split::uneven, self);
    const part<u32> values(positions<u32>(size), split::uneven, self);
    const auto keys = thrust::make_zip_iterator(rows.begin(), columns.begin());
    pprim::distributed::sort_by_key(policy_of(self), self.comm, keys, keys + rows.size(), values.begin());

    const std::vector<u32> order = stable_order(
        size, [&](u32 a, u32 b) { return std::tie(first[a], second[a]) < std::tie(first[b], second[b]); });
    EXPECT_TRUE(rows.is_part_of(reference::gather(order, first)));
    EXPECT_TRUE(columns.is_part_of(reference::gather(order, second)));
    EXPECT_TRUE(values.is_part_of(order));
  });
}

/// Reads a column that only the row's first rank has.
struct own_score {
  const int* scores;
  u32 first_row;

  __host__ __device__ auto operator()(u32 row) const { return pprim::descending(scores[row - first_row]); }
};

void check_rows_by_score(const member& self) {
  using wide = record<u32, 9>;
  const std::size_t size = sized(5'000, 100'000);
  const std::vector<int> all_scores = random_below<int>(size, 300, 6);
  const std::vector<wide> all_values = random_bits<wide>(size, 7);
  const part<int> scores(all_scores, split::uneven, self);
  const part<u32> rows(positions<u32>(size), split::uneven, self);
  const part<wide> values(all_values, split::uneven, self);
  const auto first_row = static_cast<u32>(part_begin(split::uneven, size, self.rank, self.ranks));
  pprim::distributed::sort_by_key(policy_of(self), self.comm, rows.begin(), rows.end(), values.begin(),
                                  pprim::by(own_score{scores.begin(), first_row}));

  const std::vector<u32> order =
      stable_order(size, [&](u32 a, u32 b) { return all_scores[a] > all_scores[b]; });
  EXPECT_TRUE(rows.is_part_of(order));
  EXPECT_TRUE(values.is_part_of(reference::gather(order, all_values)));
}

TEST_P(distributed, sorts_wide_rows_by_a_column_of_their_first_rank) { on_all_ranks(check_rows_by_score); }

void check_sums(const member& self, std::size_t size, split how) {
  const std::vector<affine> all = random_maps(size, 8);
  const affine init{3, 5};
  const segments joined = whole(size);
  const part<affine> in(all, how, self);
  const part<affine> out(all, how, self);

  EXPECT_EQ(pprim::distributed::inclusive_scan(policy_of(self), self.comm, in.begin(), in.end(), out.begin(),
                                               compose()),
            out.end());
  EXPECT_TRUE(out.is_part_of(reference::inclusive_scan(joined, all, compose())));
  const affine total =
      pprim::distributed::reduce(policy_of(self), self.comm, in.begin(), in.end(), init, compose());
  EXPECT_TRUE(same_bits(std::vector{total}, reference::reduce(joined, all, init, compose())));
  EXPECT_EQ(pprim::distributed::exclusive_scan(policy_of(self), self.comm, in.begin(), in.end(), in.begin(),
                                               init, compose()),
            in.end());
  EXPECT_TRUE(in.is_part_of(reference::exclusive_scan(joined, all, init, compose())));
}

TEST_P(distributed, scans_and_reduces_with_the_operands_in_order) {
  on_all_ranks([](const member& self) {
    for (const split how : {split::uneven, split::all_on_last, split::none_on_odd})
      check_sums(self, usual_size(), how);
    check_sums(self, 0, split::even);
  });
}

TEST_P(distributed, adds_in_the_type_of_the_init_and_repeats_bit_for_bit) {
  on_all_ranks([](const member& self) {
    std::vector<float> all;
    for (const u32 word : random_bits<u32>(usual_size(), 9))
      all.push_back(std::ldexp(static_cast<float>(word >> 8U), static_cast<int>(word % 40)));
    const part<float> in(all, split::uneven, self);
    const auto sum = [&] {
      return pprim::distributed::reduce(policy_of(self), self.comm, in.begin(), in.end(), 0.0);
    };
    const double first = sum();
    EXPECT_NEAR(first / std::accumulate(all.begin(), all.end(), 0.0), 1, 1e-10);
    EXPECT_EQ(sum(), first);
  });
}

TEST_P(distributed, all_ranks_throw_and_change_nothing_if_one_lacks_memory) {
  on_all_ranks([](const member& self) {
    limited_allocator memory;
    if (self.rank == self.ranks / 2) memory.limit = 0;
    const auto policy = pprim::par(memory).on(self.stream);
    const std::size_t size = sized(40'000, 300'000);
    const std::vector<u32> all = random_bits<u32>(size, 10);
    const std::vector<affine> all_maps = random_maps(size, 11);
    const part<u32> keys(all, split::even, self);
    const part<u32> values(all, split::even, self);
    const part<affine> maps(all_maps, split::even, self);

    EXPECT_THROW(pprim::distributed::sort_by_key(policy, self.comm, keys.begin(), keys.end(), values.begin()),
                 std::bad_alloc);
    EXPECT_THROW(pprim::distributed::inclusive_scan(policy, self.comm, maps.begin(), maps.end(), maps.begin(),
                                                    compose()),
                 std::bad_alloc);
    EXPECT_THROW(pprim::distributed::reduce(policy, self.comm, maps.begin(), maps.end(), affine{}, compose()),
                 std::bad_alloc);
    check(cudaStreamSynchronize(self.stream));
    EXPECT_TRUE(keys.is_part_of(all));
    EXPECT_TRUE(values.is_part_of(all));
    EXPECT_TRUE(maps.is_part_of(all_maps));
    check_pairs(self, random_bits<u32>(100, 12), split::even);
  });
}

TEST_P(distributed, refuses_a_capture_and_a_null_communicator) {
  on_all_ranks([](const member& self) {
    int* const none = nullptr;
    const stream captured;
    const graph empty(captured, [&] {
      EXPECT_THROW(pprim::distributed::sort(pprim::par.on(captured.get()), self.comm, none, none),
                   thrust::system_error);
    });
    EXPECT_THROW(pprim::distributed::sort(policy_of(self), nullptr, none, none), thrust::system_error);
  });
}

#ifdef PPRIM_SIMULATOR

// The ranks that are missing would have no items, and so add nothing to any count.
TEST_P(distributed, cuts_equal_keys_among_more_ranks_than_one_digit_numbers) {
  namespace detail = pprim::detail;
  using format = detail::distributed::record_format<detail::sort::table<u8*, detail::sort::no_values>,
                                                    detail::sort::field_codec<u8, detail::sort::itself>>;
  on_ranks(2, [](const member& self) {
    constexpr int ranks = 258;
    const int rank = self.rank == 0 ? 1 : 256;
    const device_array<format::record> sorted(std::vector<format::record>(10, {{7}}));
    detail::distributed::communicator comm(self.comm, self.stream);
    detail::distributed::splitting<format> splitting({}, sorted.size(), rank, ranks);
    splitting.load(detail::current_device());
    const auto policy = policy_of(self);
    detail::scratch_lease lease(detail::context_of(policy), detail::need_of(splitting));
    detail::scratch_plan scratch(lease);
    splitting.lay_out(scratch);
    const std::size_t* const found = splitting.enqueue(
        self.stream, sorted.begin(),
        [&](std::int64_t* numbers, std::size_t count) { comm.all_reduce(numbers, count, ncclSum); });
    comm.wait();

    std::vector<std::size_t> cuts(ranks + 1);
    check(cudaMemcpy(cuts.data(), found, cuts.size() * sizeof(std::size_t), cudaMemcpyDeviceToHost));
    std::vector<std::size_t> keeps_its_own(ranks + 1, sorted.size());
    std::fill_n(keeps_its_own.begin(), rank + 1, 0);
    EXPECT_EQ(cuts, keeps_its_own);
    lease.finish();
  });
}

TEST_P(distributed, sorts_in_parts_where_indices_would_overflow) {
  simulator::device::largest_narrow_count = 1'600;
  on_ranks(2, check_rows_by_score);
  simulator::device::largest_narrow_count = UINT32_MAX;
}

TEST_P(distributed, sends_each_pair_at_most_once_and_little_else) {
  on_ranks(2, [](const member& self) {
    constexpr std::size_t rounds = sizeof(u32) + 1;
    constexpr std::size_t cuts_bytes = 16;
    for (const std::size_t size : {100, 6'000}) {
      std::vector<u32> keys = positions<u32>(size);
      check_pairs(self, keys, split::even);
      EXPECT_EQ(simulator::take_traffic(self.comm).sent_bytes, cuts_bytes);

      std::reverse(keys.begin(), keys.end());
      check_pairs(self, keys, split::even);
      const simulator::traffic sort = simulator::take_traffic(self.comm);
      EXPECT_EQ(sort.sent_bytes, cuts_bytes + (size / 2 * 8));
      EXPECT_EQ(sort.collectives, 1 + rounds + 2);
      EXPECT_EQ(sort.given_bytes, 8 + (rounds * (self.ranks + 1) * 2048));

      check_sums(self, size, split::even);
      const simulator::traffic sums = simulator::take_traffic(self.comm);
      EXPECT_EQ(sums.sent_bytes, 0U);
      EXPECT_EQ(sums.collectives, 3 * 2U);
      EXPECT_EQ(sums.given_bytes, 3 * (8 + sizeof(affine) + 4));
    }
  });
}

TEST_P(distributed, takes_two_copies_of_its_part_as_scratch) {
  on_ranks(2, [](const member& self) {
    limited_allocator memory;
    const part<int> keys(std::vector<int>(40'000, 1), split::uneven, self);
    pprim::distributed::sort(pprim::par(memory).on(self.stream), self.comm, keys.begin(), keys.end());
    EXPECT_LE(memory.largest, (2 * keys.size() * sizeof(int)) + 16'384);
  });
}

/// Like `cudaFree`, it waits for the stream.
struct waiting_allocator : limited_allocator {
  cudaStream_t stream = nullptr;
  void deallocate(char* /*data*/, std::size_t /*bytes*/) const { check(cudaStreamSynchronize(stream)); }
};

// A wait for the stream that is stuck would be a fault.
TEST_P(distributed, names_an_asynchronous_error_of_any_collective_and_does_not_wait_for_it) {
  on_ranks(2, [](const member& self) {
    for (std::size_t collective = 0; collective < 8; ++collective) {
      const part<int> keys({4, 3, 2, 1}, split::even, self);
      waiting_allocator memory;
      memory.stream = self.stream;
      simulator::lose_peer(self.comm, collective);
      try {
        if (collective % 2 == 0) {
          pprim::distributed::sort(pprim::par(memory).on(self.stream), self.comm, keys.begin(), keys.end());
        } else {
          pprim::distributed::sort(policy_of(self), self.comm, keys.begin(), keys.end());
        }
        ADD_FAILURE() << "no error in collective " << collective;
      } catch (const thrust::system_error& error) {
        EXPECT_EQ(error.code().value(), ncclRemoteError);
        EXPECT_NE(std::string(error.what()).find(ncclGetErrorString(ncclRemoteError)), std::string::npos);
      }
      simulator::abort_collectives(self.comm);
      check(cudaStreamSynchronize(self.stream));
    }
  });
}

#endif

}  // namespace
}  // namespace support
