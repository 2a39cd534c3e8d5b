// The radix sort, the merge sort, and the spellings of versions 1.1 and 2.0.
#include "plans.hpp"

namespace cudpp_tests {
namespace {

PPRIM_CARD_SUITE(cudpp_sorts);

using order = std::vector<std::size_t>;
using sort_call = std::function<CUDPPResult(void* keys, void* values, std::size_t n)>;

/// Keys of both signs with many ties. Floating-point ones have both zeros.
template <class Key>
std::vector<Key> keys_with_ties(std::size_t n) {
  std::vector<Key> distinct = support::random_bits<Key>(n / 3 + 2, 1);
  distinct[0] = 0;
  distinct[1] = -distinct[0];
  std::vector<Key> keys = reference::gather(support::random_below<unsigned>(n, distinct.size(), 2), distinct);
  if (n >= 2) std::copy_n(distinct.begin(), 2, keys.begin());
  return keys;
}

template <class Key>
order ascending(const std::vector<Key>& keys) {
  return reference::sorted_order(support::whole(keys.size()), keys, false);
}

order reversed(const order& forward) { return {forward.rbegin(), forward.rend()}; }

template <class Key>
void expect_sort(const char* name, const std::vector<Key>& keys, const order& expected, bool values_move,
                 const sort_call& call) {
  const std::vector<unsigned> values = support::random_bits<unsigned>(keys.size(), 3);
  const device_array<Key> device_keys(keys);
  const device_array<unsigned> device_values(values);
  must(call(device_keys.begin(), device_values.begin(), keys.size()));
  EXPECT_TRUE(holds(device_keys, reference::gather(expected, keys))) << name;
  EXPECT_TRUE(holds(device_values, values_move ? reference::gather(expected, values) : values)) << name;
}

sort_call radix(CUDPPDatatype datatype, unsigned options) {
  return [=](void* keys, void* values, std::size_t n) {
    return cudppRadixSort(handle(config_of(CUDPP_SORT_RADIX, datatype, options), n), keys, values, n);
  };
}

sort_call merge(CUDPPDatatype datatype, unsigned options, bool passes_values) {
  return [=](void* keys, void* values, std::size_t n) {
    const handle plan(config_of(CUDPP_SORT_MERGE, datatype, options), n);
    return cudppMergeSort(plan, keys, passes_values ? values : nullptr, n);
  };
}

sort_call version_1_1(CUDPPDatatype datatype, unsigned options, int key_bits) {
  return [=](void* keys, void* values, std::size_t n) {
    CUDPPHandle plan = 0;
    must(cudppPlan(&plan, config_of(CUDPP_SORT_RADIX, datatype, options), n, 1, 0));
    must(cudppSort(plan, keys, values, key_bits, n));
    return cudppDestroyPlan(plan);
  };
}

TEST_P(cudpp_sorts, every_datatype_and_option) {
  for_each_datatype([](auto zero, CUDPPDatatype datatype) {
    const auto keys = keys_with_ties<decltype(zero)>(201);
    const order up = ascending(keys);
    const order down = reversed(up);
    constexpr unsigned alone = CUDPP_OPTION_KEYS_ONLY;
    constexpr unsigned pairs = CUDPP_OPTION_KEY_VALUE_PAIRS;
    expect_sort("pairs", keys, up, true, radix(datatype, pairs | CUDPP_OPTION_FORWARD));
    expect_sort("keys", keys, up, false, radix(datatype, alone | pairs));
    expect_sort("pairs, backward", keys, down, true, radix(datatype, CUDPP_OPTION_BACKWARD));
    expect_sort("keys, backward", keys, down, false, radix(datatype, alone | CUDPP_OPTION_BACKWARD));
    expect_sort("merge", keys, up, true, merge(datatype, alone | CUDPP_OPTION_BACKWARD, true));
    expect_sort("merge, keys", keys, up, false, merge(datatype, pairs, false));
  });
}

TEST_P(cudpp_sorts, many_blocks) {
  for_each_datatype([](auto zero, CUDPPDatatype datatype) {
    // The signed integers share their kernels and their scratch with the unsigned ones.
    if constexpr (std::is_unsigned_v<decltype(zero)> || std::is_floating_point_v<decltype(zero)>) {
      const auto keys = keys_with_ties<decltype(zero)>(support::sized(12'000, 100'000));
      const order up = ascending(keys);
      expect_sort("pairs", keys, reversed(up), true, radix(datatype, CUDPP_OPTION_BACKWARD));
      expect_sort("keys", keys, up, false, radix(datatype, CUDPP_OPTION_KEYS_ONLY));
    }
  });
}

TEST_P(cudpp_sorts, one_plan_serves_every_size) {
  const std::size_t most = support::sized(70'000, 2'000'000);
  const handle plan(config_of(CUDPP_SORT_RADIX, CUDPP_UINT, CUDPP_OPTION_BACKWARD), most);
  for (const std::size_t n : {most, most / 10, std::size_t{2}, std::size_t{1}, std::size_t{0}}) {
    const std::vector<unsigned> keys = keys_with_ties<unsigned>(n);
    expect_sort(
        "the name in version 2.0", keys, reversed(ascending(keys)), true,
        [&](void* first, void* values, std::size_t count) { return cudppSort(plan, first, values, count); });
  }
}

template <class Key>
order ascending_by_low_bits(const std::vector<Key>& keys, int bits) {
  std::vector<std::uint64_t> low(keys.begin(), keys.end());
  for (std::uint64_t& key : low) key %= std::uint64_t{1} << bits;
  return ascending(low);
}

TEST_P(cudpp_sorts, version_1_1_ascends_by_the_low_bits) {
  for_each_datatype([](auto zero, CUDPPDatatype datatype) {
    const auto keys = keys_with_ties<decltype(zero)>(1025);
    const sort_call sort = version_1_1(datatype, CUDPP_OPTION_BACKWARD, 3);
    if constexpr (std::is_integral_v<decltype(zero)>) {
      expect_sort("3 bits count as 4", keys, ascending_by_low_bits(keys, 4), true, sort);
    } else {
      expect_sort("the whole key", keys, ascending(keys), true, sort);
    }
  });
}

TEST_P(cudpp_sorts, version_1_1_at_its_limits) {
  const std::vector<int> few = keys_with_ties<int>(1024);
  expect_sort("up to 1,024 items", few, ascending(few), true, version_1_1(CUDPP_INT, 0, 4));
  const std::vector<int> keys = keys_with_ties<int>(1500);
  expect_sort("no bits", keys, ascending_by_low_bits(keys, 0), true, version_1_1(CUDPP_INT, 0, 0));
  expect_sort("28 bits", keys, ascending_by_low_bits(keys, 28), true, version_1_1(CUDPP_INT, 0, 28));
  expect_sort("29 bits", keys, ascending(keys), true, version_1_1(CUDPP_INT, 0, 29));
  expect_sort("too many bits", keys, ascending(keys), true,
              version_1_1(CUDPP_INT, 0, std::numeric_limits<int>::max()));
  const std::vector<unsigned> many = keys_with_ties<unsigned>(large);
  expect_sort("keys alone", many, ascending_by_low_bits(many, 20), false,
              version_1_1(CUDPP_UINT, CUDPP_OPTION_KEYS_ONLY, 17));
}

}  // namespace
}  // namespace cudpp_tests
