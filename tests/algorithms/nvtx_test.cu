// What a profiler sees of each call. This test is the NVTX tool, so it leaves a real card to real tools.
#ifdef PPRIM_SIMULATOR

#include "items.hpp"
#include "sort_instances.hpp"

#include <support/device_array.hpp>

#include <nvtx3/nvToolsExt.h>

#include <stdexcept>
#include <string>

namespace support {
namespace {

using pprim::detail::u32;

/// Reads "domain:name(" for each range that began, and ")" for each that ended.
thread_local std::string* timeline = nullptr;

nvtxDomainHandle_t create_domain(const char* name) {
  return reinterpret_cast<nvtxDomainHandle_t>(const_cast<char*>(name));
}

int push_range(nvtxDomainHandle_t domain, const nvtxEventAttributes_t* event) {
  if (timeline != nullptr) {
    *timeline += std::string(reinterpret_cast<const char*>(domain)) + ":" + event->message.ascii + "(";
  }
  return 0;
}

int pop_range(nvtxDomainHandle_t /*domain*/) {
  if (timeline != nullptr) *timeline += ")";
  return 0;
}

int attach(NvtxGetExportTableFunc_t export_table) {
  NvtxFunctionTable hooks = nullptr;
  unsigned size = 0;
  static_cast<const NvtxExportTableCallbacks*>(export_table(NVTX_ETID_CALLBACKS))
      ->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &hooks, &size);
  *hooks[NVTX_CBID_CORE2_DomainCreateA] = reinterpret_cast<NvtxFunctionPointer>(create_domain);
  *hooks[NVTX_CBID_CORE2_DomainRangePushEx] = reinterpret_cast<NvtxFunctionPointer>(push_range);
  *hooks[NVTX_CBID_CORE2_DomainRangePop] = reinterpret_cast<NvtxFunctionPointer>(pop_range);
  return 1;
}

// NVTX looks for a tool once, in the program's first call.
[[gnu::constructor]] void offer_tool() { InitializeInjectionNvtx2_fnptr = attach; }

template <class Call>
std::string ranges_of(Call call) {
  std::string seen;
  timeline = &seen;
  EXPECT_NO_THROW(call());
  timeline = nullptr;
  return seen;
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): the first two arguments are names
#define EXPECT_RANGE(space, name, ...) \
  EXPECT_EQ(ranges_of([&] { space::name(pprim::par, __VA_ARGS__); }), "pprim:" #name "()")

class nvtx : public testing::Test {
 protected:
  static constexpr std::size_t n = 8;
  device_array<u32> key_array{n};
  device_array<u32> value_array{n};
  u32* keys = key_array.begin();
  u32* values = value_array.begin();
};

TEST_F(nvtx, names_thrusts_calls_that_run_our_kernels) {
  const cuda::std::plus<> plus;
  const cuda::std::negate<> negate;
  EXPECT_RANGE(thrust, inclusive_scan, keys, keys + n, values);
  EXPECT_RANGE(thrust, inclusive_scan, keys, keys + n, values, 1U, plus);
  EXPECT_RANGE(thrust, exclusive_scan, keys, keys + n, values);
  EXPECT_RANGE(thrust, transform_inclusive_scan, keys, keys + n, values, negate, plus);
  EXPECT_RANGE(thrust, transform_inclusive_scan, keys, keys + n, values, negate, 1U, plus);
  EXPECT_RANGE(thrust, transform_exclusive_scan, keys, keys + n, values, negate, 1U, plus);
  EXPECT_RANGE(thrust, inclusive_scan_by_key, keys, keys + n, values, values);
  EXPECT_RANGE(thrust, exclusive_scan_by_key, keys, keys + n, values, values);
  EXPECT_RANGE(thrust, sort, keys, keys + n);
  EXPECT_RANGE(thrust, stable_sort, keys, keys + n);
  EXPECT_RANGE(thrust, sort_by_key, keys, keys + n, values);
  EXPECT_RANGE(thrust, stable_sort_by_key, keys, keys + n, values);
}

TEST_F(nvtx, names_reductions_selections_and_searches) {
  EXPECT_RANGE(thrust, reduce, keys, keys + n);
  EXPECT_RANGE(thrust, count, keys, keys + n, 1U);
  EXPECT_RANGE(thrust, remove, keys, keys + n, 1U);
  EXPECT_RANGE(thrust, remove_copy, keys, keys + n, values, 1U);
  EXPECT_RANGE(thrust, unique, keys, keys + n);
  EXPECT_RANGE(thrust, unique_copy, keys, keys + n, values);
  EXPECT_RANGE(thrust, lower_bound, keys, keys + 1, values, values + n, values);
}

TEST_F(nvtx, names_the_segmented_calls) {
  const auto rows = pprim::rows(2, n / 2, n / 2);
  const device_array<u32> count(1);
  EXPECT_RANGE(pprim, segmented_inclusive_scan, rows, keys, values);
  EXPECT_RANGE(pprim, segmented_exclusive_scan, rows, keys, values);
  EXPECT_RANGE(pprim, segmented_reduce, rows, keys, values);
  EXPECT_RANGE(pprim, segmented_sort, rows, keys);
  EXPECT_RANGE(pprim, segmented_sort_by_key, rows, keys, values);
  EXPECT_RANGE(pprim, segmented_argsort, rows, keys, values);
  EXPECT_RANGE(pprim, argsort, keys, keys + n, values);
  EXPECT_RANGE(pprim, compact, n, keys, values, keys, count.begin());
}

TEST_F(nvtx, shows_no_range_for_a_call_that_thrust_serves) {
  const device_array<record<u64, 113>> large(3);
  const auto all = [](const record<u64, 113>& /*item*/) { return true; };
  EXPECT_EQ(ranges_of([&] { thrust::remove_if(pprim::par, large.begin(), large.end(), all); }), "");
}

TEST_F(nvtx, ends_the_range_of_a_call_that_throws) {
  const auto refused = [&] {
    EXPECT_THROW(pprim::argsort(pprim::par, keys + n, keys, values), std::invalid_argument);
  };
  EXPECT_EQ(ranges_of(refused), "pprim:argsort()");
}

}  // namespace
}  // namespace support

#endif
