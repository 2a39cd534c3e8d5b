// Scans, reductions, compactions and sparse products, for every datatype, operator and direction.
#include "plans.hpp"

#include <array>

namespace cudpp_tests {
namespace {

PPRIM_CARD_SUITE(cudpp_scans);

constexpr std::array operators{CUDPP_ADD, CUDPP_MULTIPLY, CUDPP_MIN, CUDPP_MAX};
constexpr unsigned backward_exclusive = CUDPP_OPTION_BACKWARD | CUDPP_OPTION_EXCLUSIVE;
constexpr std::array<unsigned, 4> scan_options{
    CUDPP_OPTION_FORWARD | CUDPP_OPTION_INCLUSIVE, CUDPP_OPTION_FORWARD | CUDPP_OPTION_EXCLUSIVE,
    CUDPP_OPTION_BACKWARD | CUDPP_OPTION_INCLUSIVE, backward_exclusive};

/// Items outside the segments stay as they are in `out`.
template <class T>
std::vector<T> scanned(const support::segments& parts, const std::vector<T>& in, const std::vector<T>& out,
                       CUDPPOperator op, unsigned options) {
  const reference_operator<T> apply{op};
  const bool exclusive = (options & CUDPP_OPTION_EXCLUSIVE) != 0;
  return reference::scan<T>(parts, in, out,
                            exclusive ? reference::scan_kind::exclusive : reference::scan_kind::inclusive,
                            exclusive ? std::optional<T>(apply.identity()) : std::nullopt, apply,
                            (options & CUDPP_OPTION_BACKWARD) != 0 ? reference::direction::backward
                                                                   : reference::direction::forward);
}

/// All three scans of `n` items, from plans that are larger than that.
template <class T>
void check_scans(CUDPPDatatype datatype, CUDPPOperator op, unsigned options, std::size_t n, bool in_place) {
  SCOPED_TRACE("operator " + std::to_string(op) + ", options " + std::to_string(options));
  const std::vector<T> items = items_for<T>(op, n, options);
  const std::vector<T> before = in_place ? items : support::dirty_items<T>(n);
  const device_array<T> in(items);
  device_array<T> out(n, {1});
  const T* const source = in_place ? out.begin() : in.begin();
  const auto expect = [&](const char* name, const support::segments& parts,
                          const std::function<CUDPPResult()>& call) {
    out.write(before);
    must(call());
    EXPECT_TRUE(holds(out, scanned(parts, items, before, op, options))) << name;
  };

  const std::size_t pitch = n / 3;
  const std::size_t length = pitch - 5;
  const handle rows(config_of(CUDPP_SCAN, datatype, options, op), n + 1, 4, pitch);
  expect("scan", support::whole(n), [&] { return cudppScan(rows, out.begin(), source, n); });
  expect("rows", {{0, length}, {pitch, pitch + length}, {2 * pitch, 2 * pitch + length}},
         [&] { return cudppMultiScan(rows, out.begin(), source, length, 3); });

  const std::vector<unsigned> heads = flags_for(n, 20, 2);
  const device_array<unsigned> flags(heads);
  const handle segmented(config_of(CUDPP_SEGMENTED_SCAN, datatype, options, op), n);
  expect("segments", support::split_at(n, [&](std::size_t i) { return heads[i] != 0; }),
         [&] { return cudppSegmentedScan(segmented, out.begin(), source, flags.begin(), n); });
}

TEST_P(cudpp_scans, every_datatype_operator_and_option) {
  for_each_datatype([](auto zero, CUDPPDatatype datatype) {
    for (const CUDPPOperator op : operators) {
      for (const unsigned options : scan_options)
        check_scans<decltype(zero)>(datatype, op, options, 150, false);
    }
  });
}

TEST_P(cudpp_scans, many_blocks_in_place) {
  for_each_datatype([](auto zero, CUDPPDatatype datatype) {
    check_scans<decltype(zero)>(datatype, operators[datatype % 4], scan_options[datatype / 2 % 4], large,
                                true);
  });
}

TEST_P(cudpp_scans, no_options_mean_forward_and_inclusive) {
  const device_array<int> items({1, 2, 3, 4});
  must(cudppScan(handle(config_of(CUDPP_SCAN, CUDPP_INT), 4, 0, 0), items.begin(), items.begin(), 4));
  EXPECT_TRUE(holds(items, {1, 3, 6, 10}));
}

TEST_P(cudpp_scans, a_flag_marks_the_leftmost_item_backward_too) {
  const device_array<int> items({1, 2, 3, 4});
  const device_array<unsigned> flags({1, 0, 1, 0});
  const handle plan(config_of(CUDPP_SEGMENTED_SCAN, CUDPP_INT, backward_exclusive), 4);
  must(cudppSegmentedScan(plan, items.begin(), items.begin(), flags.begin(), 4));
  EXPECT_TRUE(holds(items, {2, 0, 4, 0}));
}

TEST_P(cudpp_scans, a_plan_holds_all_its_rows) {
  constexpr std::size_t length = 100;
  const std::size_t rows = large / length;
  const std::vector<unsigned> items = items_for<unsigned>(CUDPP_ADD, rows * length, 1);
  const device_array<unsigned> array(items);
  const handle plan(config_of(CUDPP_SCAN), length, rows, length);
  must(cudppMultiScan(plan, array.begin(), array.begin(), length, rows));
  const support::segments parts =
      support::split_at(items.size(), [](std::size_t i) { return i % length == 0; });
  EXPECT_TRUE(holds(array, reference::inclusive_scan(parts, items)));
}

TEST_P(cudpp_scans, a_nan_loses_against_any_number) {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  const device_array<float> in({2, nan, 1, nan, 3});
  const device_array<float> out(5);
  must(cudppScan(handle(config_of(CUDPP_SCAN, CUDPP_FLOAT, 0, CUDPP_MIN), 5), out.begin(), in.begin(), 5));
  EXPECT_TRUE(holds(out, {2, 2, 1, 1, 1}));
  must(cudppScan(handle(config_of(CUDPP_SCAN, CUDPP_FLOAT, 0, CUDPP_MAX), 5), out.begin(), in.begin(), 5));
  EXPECT_TRUE(holds(out, {2, 2, 2, 2, 3}));
}

TEST_P(cudpp_scans, reductions) {
  for_each_datatype([](auto zero, CUDPPDatatype datatype) {
    using item = decltype(zero);
    for (const CUDPPOperator op : operators) {
      const std::size_t most = op == operators[datatype % 4] ? large : 77;
      const std::vector<item> items = items_for<item>(op, most, 3);
      const device_array<item> in(items);
      const device_array<item> out(1);
      const handle plan(config_of(CUDPP_REDUCE, datatype, 0, op), most);
      const reference_operator<item> apply{op};
      for (const std::size_t n : {most, std::size_t{0}}) {
        must(cudppReduce(plan, out.begin(), in.begin(), n));
        EXPECT_TRUE(holds(out, reference::reduce(support::whole(n), items, apply.identity(), apply)))
            << "operator " << op << ", n " << n;
      }
    }
  });
}

TEST_P(cudpp_scans, compactions) {
  for_each_datatype([](auto zero, CUDPPDatatype datatype) {
    using item = decltype(zero);
    const std::size_t most = std::is_unsigned_v<item> ? large : 500;
    const std::vector<item> items = support::random_bits<item>(most, 4);
    const std::vector<unsigned> keep = flags_for(most, 3, 5);
    const device_array<item> in(items);
    const device_array<unsigned> flags(keep);
    for (const unsigned direction : {CUDPP_OPTION_FORWARD, CUDPP_OPTION_BACKWARD}) {
      std::vector<item> kept = reference::compact(most - 1, items, keep);
      if (direction == CUDPP_OPTION_BACKWARD) std::reverse(kept.begin(), kept.end());
      const device_array<item> out(kept.size());
      const device_array<std::size_t> count(1);
      const handle plan(config_of(CUDPP_COMPACT, datatype, direction), most);
      must(cudppCompact(plan, out.begin(), count.begin(), in.begin(), flags.begin(), most - 1));
      EXPECT_TRUE(holds(out, kept)) << "direction " << direction;
      EXPECT_EQ(count.read()[0], kept.size());
    }
  });
}

TEST_P(cudpp_scans, sparse_products_are_added_to_y) {
  for_each_datatype([](auto zero, CUDPPDatatype datatype) {
    using item = decltype(zero);
    constexpr std::size_t width = 50;
    const std::size_t nonzeros = datatype == CUDPP_FLOAT || datatype == CUDPP_INT ? large : 700;
    const std::vector<item> values = items_for<item>(CUDPP_ADD, nonzeros, 6);
    const std::vector<unsigned> columns = support::random_below<unsigned>(nonzeros, width, 7);
    // Some rows are empty, the last one among them, and the first few nonzeros are in none.
    std::vector<unsigned> starts = support::random_below<unsigned>(nonzeros / 3, nonzeros - 4, 8);
    for (unsigned& start : starts) start += 4;
    starts.back() = static_cast<unsigned>(nonzeros);
    std::sort(starts.begin(), starts.end());
    const std::vector<item> factors = items_for<item>(CUDPP_ADD, width, 9);
    std::vector<item> sums = items_for<item>(CUDPP_ADD, starts.size(), 10);

    const device_array<item> x(factors);
    const device_array<item> y(sums);
    must(cudppSparseMatrixVectorMultiply(handle(datatype, values, starts, columns), y.begin(), x.begin()));

    for (std::size_t row = 0; row + 1 < starts.size(); ++row) {
      for (std::size_t i = starts[row]; i < starts[row + 1]; ++i) {
        const item product = reference_operator<item>{CUDPP_MULTIPLY}(values[i], factors[columns[i]]);
        sums[row] = reference_operator<item>{CUDPP_ADD}(sums[row], product);
      }
    }
    EXPECT_TRUE(holds(y, sums));
  });
}

TEST_P(cudpp_scans, the_last_row_of_a_matrix_ends_with_the_nonzeros) {
  const std::array values{2, 3, 4};
  const std::array starts{0U, 1U};
  const std::array columns{1U, 0U, 1U};
  CUDPPHandle matrix = 0;  // made in the spelling of version 1.1
  must(cudppSparseMatrix(&matrix, config_of(CUDPP_SPMVMULT, CUDPP_INT), 3, 2, values.data(), starts.data(),
                         columns.data()));
  const device_array<int> x(std::vector{10, 100});
  const device_array<int> y(std::vector{1, 2});
  must(cudppSparseMatrixVectorMultiply(matrix, y.begin(), x.begin()));
  must(cudppSparseMatrixVectorMultiply(matrix, y.begin(), x.begin()));
  must(cudppDestroySparseMatrix(matrix));
  EXPECT_TRUE(holds(y, {401, 862}));
}

}  // namespace
}  // namespace cudpp_tests
