// What is refused, with which result, and what is accepted although it looks wrong.
#include "plans.hpp"

#include <array>

namespace cudpp_tests {
namespace {

PPRIM_CARD_SUITE(cudpp_errors);

constexpr CUDPPResult illegal = CUDPP_ERROR_ILLEGAL_CONFIGURATION;
constexpr CUDPPResult invalid_handle = CUDPP_ERROR_INVALID_HANDLE;
constexpr unsigned both_directions = CUDPP_OPTION_FORWARD | CUDPP_OPTION_BACKWARD;
constexpr unsigned both_kinds = CUDPP_OPTION_INCLUSIVE | CUDPP_OPTION_EXCLUSIVE;
constexpr std::size_t size = 8;

/// Also checks the handle: it is CUDPP_INVALID_HANDLE exactly after a failure.
CUDPPResult result_of_making(const std::function<CUDPPResult(CUDPPHandle*)>& make) {
  CUDPPHandle made = 0;
  const CUDPPResult result = make(&made);
  EXPECT_EQ(made == CUDPP_INVALID_HANDLE, result != CUDPP_SUCCESS);
  if (result == CUDPP_SUCCESS) must(cudppDestroyPlan(made));
  return result;
}

CUDPPResult planned(const CUDPPConfiguration& config, std::size_t n = size, std::size_t rows = 1,
                    std::size_t pitch = 0) {
  return result_of_making(
      [&](CUDPPHandle* plan) { return cudppPlan(handle(), plan, config, n, rows, pitch); });
}

/// As a field that a C caller left uninitialised.
template <class Field>
CUDPPConfiguration with_garbage(CUDPPConfiguration config, Field CUDPPConfiguration::*field) {
  std::memset(&(config.*field), 0xEE, sizeof(Field));
  return config;
}

TEST_P(cudpp_errors, contradictory_options) {
  for (const CUDPPAlgorithm algorithm : {CUDPP_SCAN, CUDPP_SEGMENTED_SCAN, CUDPP_COMPACT, CUDPP_SORT_RADIX}) {
    EXPECT_EQ(planned(config_of(algorithm, CUDPP_INT, both_directions)), illegal) << algorithm;
    const bool is_scan = algorithm == CUDPP_SCAN || algorithm == CUDPP_SEGMENTED_SCAN;
    EXPECT_EQ(planned(config_of(algorithm, CUDPP_INT, both_kinds)), is_scan ? illegal : CUDPP_SUCCESS)
        << algorithm;
    EXPECT_EQ(planned(config_of(algorithm, CUDPP_INT, ~(both_directions | both_kinds))), CUDPP_SUCCESS);
  }
  for (const CUDPPAlgorithm algorithm : {CUDPP_REDUCE, CUDPP_SORT_MERGE, CUDPP_RAND_MD5}) {
    EXPECT_EQ(planned(config_of(algorithm, CUDPP_INT, ~0U)), CUDPP_SUCCESS) << algorithm;
  }
}

TEST_P(cudpp_errors, only_the_fields_that_an_algorithm_uses_are_checked) {
  for (const CUDPPAlgorithm algorithm : {CUDPP_SCAN, CUDPP_SEGMENTED_SCAN, CUDPP_COMPACT, CUDPP_REDUCE,
                                         CUDPP_SORT_RADIX, CUDPP_SORT_MERGE, CUDPP_RAND_MD5}) {
    SCOPED_TRACE(algorithm);
    const CUDPPConfiguration good = config_of(algorithm);
    const CUDPPResult for_type = algorithm == CUDPP_RAND_MD5 ? CUDPP_SUCCESS : illegal;
    EXPECT_EQ(planned(config_of(algorithm, CUDPP_DATATYPE_INVALID)), for_type);
    EXPECT_EQ(planned(with_garbage(good, &CUDPPConfiguration::datatype)), for_type);
    const CUDPPResult for_op = algorithm <= CUDPP_SEGMENTED_SCAN ? illegal : CUDPP_SUCCESS;
    EXPECT_EQ(planned(config_of(algorithm, CUDPP_INT, 0, CUDPP_OPERATOR_INVALID)), for_op);
    EXPECT_EQ(planned(with_garbage(good, &CUDPPConfiguration::op)), for_op);
    EXPECT_EQ(planned(with_garbage(good, &CUDPPConfiguration::bucket_mapper)), CUDPP_SUCCESS);
    EXPECT_EQ(planned(good, size, 2, size), algorithm == CUDPP_COMPACT ? illegal : CUDPP_SUCCESS);
    EXPECT_EQ(planned(good, size, 0, SIZE_MAX), CUDPP_SUCCESS);
  }
}

TEST_P(cudpp_errors, a_reduction_takes_an_operator_out_of_range_for_a_sum) {
  const device_array<unsigned> in({2, 3, 4});
  const device_array<unsigned> out(1);
  const handle plan(with_garbage(config_of(CUDPP_REDUCE), &CUDPPConfiguration::op), 3);
  must(cudppReduce(plan, out.begin(), in.begin(), 3));
  EXPECT_EQ(out.read()[0], 9U);
}

TEST_P(cudpp_errors, algorithms_that_are_not_offered) {
  for (const CUDPPAlgorithm algorithm :
       {CUDPP_SORT_STRING, CUDPP_SPMVMULT, CUDPP_TRIDIAGONAL, CUDPP_COMPRESS, CUDPP_LISTRANK, CUDPP_BWT,
        CUDPP_MTF, CUDPP_SA, CUDPP_MULTISPLIT, CUDPP_ALGORITHM_INVALID}) {
    EXPECT_EQ(planned(config_of(algorithm)), illegal) << algorithm;
  }
  EXPECT_EQ(planned(with_garbage(config_of(CUDPP_SCAN), &CUDPPConfiguration::algorithm)), illegal);
}

TEST_P(cudpp_errors, bad_matrices) {
  const std::array<unsigned, 3> three{0, 1, 2};
  const unsigned* const some = three.data();
  const auto made = [](const CUDPPConfiguration& config, std::size_t nonzeros, std::size_t rows,
                       const unsigned* values, const unsigned* starts, const unsigned* columns) {
    return result_of_making([&](CUDPPHandle* matrix) {
      return cudppSparseMatrix(handle(), matrix, config, nonzeros, rows, values, starts, columns);
    });
  };
  const CUDPPConfiguration good =
      with_garbage(config_of(CUDPP_SPMVMULT, CUDPP_UINT, ~0U), &CUDPPConfiguration::op);
  EXPECT_EQ(made(good, 3, 3, some, some, some), CUDPP_SUCCESS);
  EXPECT_EQ(made(config_of(CUDPP_SCAN), 3, 3, some, some, some), illegal);
  EXPECT_EQ(made(config_of(CUDPP_SPMVMULT, CUDPP_DATATYPE_INVALID), 3, 3, some, some, some), illegal);
  EXPECT_EQ(made(good, 0, 1, some, some, some), illegal);
  EXPECT_EQ(made(good, 3, 0, some, some, some), illegal);
  EXPECT_EQ(made(good, 3, 3, some, std::array{0U, 2U, 1U}.data(), some), illegal);
  EXPECT_EQ(made(good, 3, 3, some, std::array{0U, 2U, 4U}.data(), some), illegal);
  EXPECT_EQ(made(good, 3, 3, nullptr, some, some), illegal);
  EXPECT_EQ(made(good, 3, 3, some, nullptr, some), illegal);
  EXPECT_EQ(made(good, 3, 3, some, some, nullptr), illegal);
  EXPECT_EQ(made(good, SIZE_MAX, 3, some, some, some), CUDPP_ERROR_INSUFFICIENT_RESOURCES);
}

TEST_P(cudpp_errors, no_memory) {
  constexpr CUDPPResult no_memory = CUDPP_ERROR_INSUFFICIENT_RESOURCES;
  for (const CUDPPAlgorithm algorithm :
       {CUDPP_SCAN, CUDPP_SEGMENTED_SCAN, CUDPP_COMPACT, CUDPP_REDUCE, CUDPP_SORT_RADIX, CUDPP_SORT_MERGE}) {
    for (const std::size_t n : {std::size_t{1} << 50, std::size_t{1} << 58, SIZE_MAX}) {
      EXPECT_EQ(planned(config_of(algorithm), n), no_memory) << algorithm << ", " << n;
    }
  }
  EXPECT_EQ(planned(config_of(CUDPP_SCAN), 1, std::size_t{1} << 32, std::size_t{1} << 32), no_memory);
  EXPECT_EQ(planned(config_of(CUDPP_SORT_RADIX), large), CUDPP_SUCCESS);
}

TEST_P(cudpp_errors, nowhere_to_put_a_handle) {
  const unsigned zero = 0;
  EXPECT_EQ(cudppCreate(nullptr), illegal);
  EXPECT_EQ(cudppPlan(handle(), nullptr, config_of(CUDPP_SCAN), size, 1, 0), illegal);
  EXPECT_EQ(cudppSparseMatrix(handle(), nullptr, config_of(CUDPP_SPMVMULT), 1, 1, &zero, &zero, &zero),
            illegal);
}

using pointers = std::array<void*, 4>;

/// A function that works on data, with all that its arguments need in common.
struct function {
  const char* name;
  CUDPPAlgorithm algorithm;
  std::size_t needed_pointers;
  CUDPPResult (*call)(CUDPPHandle, const pointers&, std::size_t n);
};

unsigned* flags(void* array) { return static_cast<unsigned*>(array); }

const std::array<function, 11> functions{{
    {"scan", CUDPP_SCAN, 2, [](auto plan, auto& p, auto n) { return cudppScan(plan, p[0], p[1], n); }},
    {"multi", CUDPP_SCAN, 2,
     [](auto plan, auto& p, auto n) { return cudppMultiScan(plan, p[0], p[1], n, 1); }},
    {"segmented", CUDPP_SEGMENTED_SCAN, 3,
     [](auto plan, auto& p, auto n) { return cudppSegmentedScan(plan, p[0], p[1], flags(p[2]), n); }},
    {"compact", CUDPP_COMPACT, 4,
     [](auto plan, auto& p, auto n) {
       return cudppCompact(plan, p[0], static_cast<std::size_t*>(p[3]), p[1], flags(p[2]), n);
     }},
    {"reduce", CUDPP_REDUCE, 2, [](auto plan, auto& p, auto n) { return cudppReduce(plan, p[0], p[1], n); }},
    {"radix", CUDPP_SORT_RADIX, 2,
     [](auto plan, auto& p, auto n) { return cudppRadixSort(plan, p[0], p[1], n); }},
    {"2.0", CUDPP_SORT_RADIX, 2, [](auto plan, auto& p, auto n) { return cudppSort(plan, p[0], p[1], n); }},
    {"1.1", CUDPP_SORT_RADIX, 2,
     [](auto plan, auto& p, auto n) { return cudppSort(plan, p[0], p[1], 32, n); }},
    {"merge", CUDPP_SORT_MERGE, 1,
     [](auto plan, auto& p, auto n) { return cudppMergeSort(plan, p[0], p[1], n); }},
    {"rand", CUDPP_RAND_MD5, 1, [](auto plan, auto& p, auto n) { return cudppRand(plan, p[0], n); }},
    {"product", CUDPP_SPMVMULT, 2,
     [](auto plan, auto& p, auto /*n*/) { return cudppSparseMatrixVectorMultiply(plan, p[0], p[1]); }},
}};

handle plan_for(CUDPPAlgorithm algorithm, std::size_t n = size) {
  if (algorithm == CUDPP_SPMVMULT) return {CUDPP_UINT, std::vector{1U}, {0}, {0}};
  return {config_of(algorithm), n};
}

/// Four arrays, which fail the test if they have changed by its end.
class untouched_arrays {
 public:
  untouched_arrays() = default;
  ~untouched_arrays() { EXPECT_TRUE(holds(memory_, items_)); }
  untouched_arrays(const untouched_arrays&) = delete;
  untouched_arrays& operator=(const untouched_arrays&) = delete;

  [[nodiscard]] pointers get() const {
    return {memory_.begin(), memory_.begin() + 32, memory_.begin() + 64, memory_.begin() + 96};
  }

 private:
  std::vector<unsigned> items_ = support::random_bits<unsigned>(128, 1);
  device_array<unsigned> memory_{items_};
};

TEST_P(cudpp_errors, handles_that_name_no_plan) {
  const untouched_arrays arrays;
  const CUDPPHandle destroyed = plan_for(CUDPP_SCAN);
  const handle successor = plan_for(CUDPP_SCAN);
  const handle library;
  const auto address = reinterpret_cast<CUDPPHandle>(&arrays);
  for (const CUDPPHandle bad :
       std::vector<CUDPPHandle>{CUDPP_INVALID_HANDLE, 0, 1, address, destroyed, library}) {
    SCOPED_TRACE(bad);
    for (const function& each : functions)
      EXPECT_EQ(each.call(bad, arrays.get(), size), invalid_handle) << each.name;
    EXPECT_EQ(cudppRandSeed(bad, 1), invalid_handle);
    EXPECT_EQ(cudppSetStream(bad, nullptr), invalid_handle);
    EXPECT_EQ(cudppDestroyPlan(bad), invalid_handle);
    EXPECT_EQ(cudppDestroySparseMatrix(bad), invalid_handle);
  }
}

TEST_P(cudpp_errors, handles_that_name_no_library) {
  const CUDPPHandle destroyed = handle();
  const handle plan = plan_for(CUDPP_SCAN);
  const unsigned zero = 0;
  for (const CUDPPHandle bad : std::vector<CUDPPHandle>{CUDPP_INVALID_HANDLE, 0, destroyed, plan}) {
    SCOPED_TRACE(bad);
    const auto make_plan = [&](CUDPPHandle* made) {
      return cudppPlan(bad, made, config_of(CUDPP_SCAN), 1, 1, 0);
    };
    const auto make_matrix = [&](CUDPPHandle* made) {
      return cudppSparseMatrix(bad, made, config_of(CUDPP_SPMVMULT), 1, 1, &zero, &zero, &zero);
    };
    EXPECT_EQ(result_of_making(make_plan), invalid_handle);
    EXPECT_EQ(result_of_making(make_matrix), invalid_handle);
  }
  EXPECT_EQ(cudppDestroy(destroyed), invalid_handle);
  EXPECT_EQ(cudppDestroy(CUDPP_INVALID_HANDLE), invalid_handle);
}

TEST_P(cudpp_errors, a_plan_for_another_algorithm) {
  const untouched_arrays arrays;
  for (const function& owner : functions) {
    SCOPED_TRACE(owner.name);
    const handle plan = plan_for(owner.algorithm);
    for (const function& each : functions) {
      if (each.algorithm == owner.algorithm) continue;
      EXPECT_EQ(each.call(plan, arrays.get(), size), CUDPP_ERROR_INVALID_PLAN) << each.name;
    }
    EXPECT_EQ(cudppRandSeed(plan, 1),
              owner.algorithm == CUDPP_RAND_MD5 ? CUDPP_SUCCESS : CUDPP_ERROR_INVALID_PLAN);
  }
  EXPECT_EQ(cudppDestroySparseMatrix(plan_for(CUDPP_SCAN)), CUDPP_ERROR_INVALID_PLAN);
}

TEST_P(cudpp_errors, too_many_items_and_bad_pointers) {
  const untouched_arrays arrays;
  for (const function& each : functions) {
    SCOPED_TRACE(each.name);
    const handle plan = plan_for(each.algorithm);
    if (each.algorithm != CUDPP_SPMVMULT) {
      EXPECT_EQ(each.call(plan, arrays.get(), size + 1), illegal);
    }
    for (std::size_t i = 0; i < each.needed_pointers; ++i) {
      pointers bad = arrays.get();
      bad[i] = static_cast<char*>(bad[i]) + 2;
      EXPECT_EQ(each.call(plan, bad, size), illegal) << "pointer " << i << " is misaligned";
      bad[i] = nullptr;
      EXPECT_EQ(each.call(plan, bad, size), illegal) << "pointer " << i << " is null";
    }
  }
  EXPECT_EQ(cudppSort(plan_for(CUDPP_SORT_RADIX), arrays.get()[0], arrays.get()[1], -1, size), illegal);
}

TEST_P(cudpp_errors, too_many_rows_or_too_short_a_pitch) {
  const untouched_arrays arrays;
  const pointers p = arrays.get();
  const CUDPPConfiguration config = config_of(CUDPP_SCAN);
  EXPECT_EQ(cudppMultiScan(handle(config, size, 2, size), p[0], p[1], size, 3), illegal);
  EXPECT_EQ(cudppMultiScan(handle(config, size, 0, size), p[0], p[1], size, 2), illegal);
  EXPECT_EQ(cudppMultiScan(handle(config, size, 2, size - 1), p[0], p[1], size, 2), illegal);
  EXPECT_EQ(cudppMultiScan(handle(config, size, 2, 0), p[0], p[1], size, 2), illegal);
  EXPECT_EQ(cudppMultiScan(handle(config, size, 2, size), p[0], p[1], size, 0), CUDPP_SUCCESS);
}

TEST_P(cudpp_errors, no_items_need_no_arrays) {
  const device_array<std::size_t> count(1);
  for (const function& each : functions) {
    if (each.algorithm == CUDPP_SPMVMULT) continue;
    EXPECT_EQ(each.call(plan_for(each.algorithm, 0), {nullptr, nullptr, nullptr, count.begin()}, 0),
              CUDPP_SUCCESS)
        << each.name;
  }
  EXPECT_EQ(count.read()[0], 0U);
  EXPECT_EQ(cudppCompact(plan_for(CUDPP_COMPACT), nullptr, nullptr, nullptr, nullptr, 0), illegal);
}

TEST_P(cudpp_errors, an_older_error_of_the_caller_fails_no_call) {
  const device_array<unsigned> memory(128);
  const pointers arrays{memory.begin(), memory.begin() + 32, memory.begin() + 64, memory.begin() + 96};
  for (const function& each : functions) {
    ASSERT_NE(cudaSetDevice(-1), cudaSuccess);
    EXPECT_EQ(each.call(plan_for(each.algorithm), arrays, size), CUDPP_SUCCESS) << each.name;
  }
  static_cast<void>(cudaGetLastError());
}

}  // namespace
}  // namespace cudpp_tests
