// The rows fields/<table>/<rows>, values/<types>/<pairs>, comparator/<keys>/<pairs> and
// many/comparator_sort/<length>/<pairs>, and those of their scratch.
#include "fields/data.hpp"
#include "harness/contenders.hpp"
#include "harness/own_pool.hpp"
#include "harness/row.hpp"

#include <stdexcept>
#include <string>

namespace bench {
namespace {

using shape = column_shape;

enum class difficulty { usual, skewed_first_field, hard, comparator, comparator_reads_arrays, in_segments };

struct table_case {
  std::string name;
  table_kind kind;
  std::vector<column> columns;
  difficulty level = difficulty::usual;
  policy_kind policy = policy_kind::par;
  std::size_t segment_length = 0;
};

speed_target target_of(const table_case& table, std::size_t n) {
  if (table.level == difficulty::hard) return {1.0};
  if (table.level == difficulty::in_segments) return {2.0};
  if (table.level == difficulty::comparator || table.level == difficulty::comparator_reads_arrays) {
    const bool reads_arrays = table.level == difficulty::comparator_reads_arrays;
    if (n <= 4864) return {1.2};
    if (n <= 100'000) return {reads_arrays ? 1.5 : 1.8};
    return {reads_arrays ? 1.0 : 1.3};
  }
  if (n <= 4864) return {1.5};
  if (n <= 100'000) return {2.0};
  if (n <= 2'000'000) return {1.8};
  return {table.level == difficulty::usual ? 2.5 : 1.7};
}

speed_result measure(const table_case& table, std::size_t n) {
  const table_data data(table.kind, table.columns, n, table.segment_length);
  const auto by_pprim = [&](const policy_choice& choice) { pprim_sort(data.job(), choice); };
  const auto by_thrust = [&](const policy_choice& choice) { thrust_sort(data.job(), choice); };
  return {compare(data.work(), pprim_contender(by_pprim, table.policy),
                  {thrust_contender(by_thrust, policy_kind::with_arena),
                   thrust_contender(by_thrust, policy_kind::par)}),
          target_of(table, n)};
}

memory_result scratch_of(const table_case& table, std::size_t n, std::size_t allowed_for_each_row) {
  const table_data data(table.kind, table.columns, n);
  const workload work = data.work();
  own_pool memory;
  work.prepare();
  pprim_sort(data.job(), {policy_kind::par_nosync, main_stream(), nullptr, &memory});
  if (!work.is_right()) throw std::runtime_error("wrong result from pprim");
  return {memory.pool.stats().peak, n * allowed_for_each_row + (std::size_t{64} << 20)};
}

void add_rows(row_list& rows, bool full) {
  const auto add = [&](const table_case& table, const std::vector<std::size_t>& usual) {
    for (const std::size_t n : sizes(usual, full, 300, 120'000'000))
      rows.push_back({table.name + "/" + std::to_string(n), [table, n] { return measure(table, n); }});
  };
  const auto add_scratch = [&](const std::string& name, const table_case& table, std::size_t allowed) {
    rows.push_back({"memory/" + name + "/60000000",
                    [table, allowed] { return scratch_of(table, 60'000'000, allowed); }});
  };
  const std::vector<std::size_t> every_range = {300,       3000,      6000,       16'000,
                                                18'000,    60'000,    250'000,    1'000'000,
                                                2'000'000, 3'000'000, 20'000'000, 120'000'000};
  const std::vector<std::size_t> some = {3000, 18'000, 60'000, 250'000, 1'000'000, 5'000'000, 60'000'000};
  const column values{shape::positions};
  const column ids{shape::ids};
  const column coordinates{shape::coordinates};
  const column floats{shape::reals};
  const column doubles{shape::reals, 8};

  const table_case matrix{"fields/matrix", table_kind::two_ints, {ids, ids, values}};
  const table_case voxels{
      "fields/voxels", table_kind::three_ints, {coordinates, coordinates, coordinates, values}};
  add(matrix, every_range);
  add(voxels, every_range);
  for (const table_case& table : std::vector<table_case>{
           {"fields/matrix_nosync", matrix.kind, matrix.columns, difficulty::usual, policy_kind::par_nosync},
           {"fields/sorted_rows", matrix.kind, {{shape::sorted_ids}, ids, values}},
           {"fields/skewed_rows",
            matrix.kind,
            {{shape::skewed_ids}, ids, values},
            difficulty::skewed_first_field},
           {"fields/many_ties", matrix.kind, {{shape::few_ids}, {shape::few_ids}, values}},
           {"fields/id_milliseconds", table_kind::id_and_time, {ids, {shape::milliseconds, 8}, values}},
           {"fields/id_nanoseconds", table_kind::id_and_time, {ids, {shape::nanoseconds, 8}, values}},
           {"fields/skewed_id_milliseconds",
            table_kind::id_and_time,
            {{shape::skewed_ids}, {shape::milliseconds, 8}, values},
            difficulty::skewed_first_field},
           {"fields/skewed_id_nanoseconds",
            table_kind::id_and_time,
            {{shape::skewed_ids}, {shape::nanoseconds, 8}, values},
            difficulty::skewed_first_field},
           {"fields/three_floats", table_kind::three_floats, {floats, floats, floats, values}},
           {"fields/three_doubles",
            table_kind::three_doubles,
            {doubles, doubles, doubles, values},
            difficulty::hard},
           {"fields/points_by_voxel", table_kind::points, {{shape::reals, 4, 4}}},
           {"fields/row_numbers", table_kind::row_numbers, {ids, ids, values}}}) {
    add(table, some);
  }

  const auto wide = [](const char* name, table_kind kind, int key_bytes, int value_words) {
    return table_case{std::string("values/") + name,
                      kind,
                      {{shape::random_bits, key_bytes}, {shape::positions, 4, value_words}},
                      difficulty::hard};
  };
  const table_case sixteen = wide("16_with_16_bytes", table_kind::u16_with_16, 2, 4);
  const table_case thirty_two = wide("32_with_32_bytes", table_kind::u32_with_32, 4, 8);
  for (const table_case& table : {sixteen, wide("32_with_12_bytes", table_kind::u32_with_12, 4, 3),
                                  wide("64_with_16_bytes", table_kind::u64_with_16, 8, 4), thirty_two}) {
    add(table, some);
  }

  const auto compared = [&](const char* name, table_kind kind, column keys) {
    return table_case{std::string("comparator/") + name, kind, {keys, values}, difficulty::comparator};
  };
  for (const table_case& table :
       {compared("4_bytes", table_kind::compared_4, {shape::random_bits}),
        compared("4_bytes_alone", table_kind::compared_4_alone, {shape::random_bits}),
        compared("12_bytes", table_kind::compared_12, {shape::coordinates, 4, 3}),
        compared("48_bytes", table_kind::compared_48, {shape::ids, 4, 12}),
        compared("few_distinct", table_kind::compared_4, {shape::few_ids}),
        compared("sorted", table_kind::compared_4, values),
        compared("reversed", table_kind::compared_4, {shape::reversed_positions}),
        table_case{"comparator/row_numbers",
                   table_kind::compared_rows,
                   {ids, ids, values},
                   difficulty::comparator_reads_arrays}}) {
    add(table, {100, 3000, 4300, 18'000, 60'000, 100'000, 250'000, 1'000'000, 5'000'000, 60'000'000});
  }

  for (const std::size_t length : {20, 1000, 50'000}) {
    const table_case table{"many/comparator_sort/" + std::to_string(length),
                           table_kind::segments,
                           {{shape::segment_numbers}, {shape::random_bits}, values},
                           difficulty::in_segments,
                           policy_kind::par,
                           length};
    for (const std::size_t n : {1'000'000, 20'000'000})
      rows.push_back({table.name + "/" + std::to_string(n), [table, n] { return measure(table, n); }});
  }

  // Two copies of the packed pairs and one of the rows; or else Thrust's one copy, and 15%.
  add_scratch("sort_matrix", matrix, 2 * 12 + 12);
  add_scratch("sort_voxels", voxels, 2 * 20 + 16);
  add_scratch("sort_16_with_16_bytes", sixteen, 18 * 115 / 100);
  add_scratch("sort_32_with_32_bytes", thirty_two, 36 * 115 / 100);
}

const row_group group(add_rows);

}  // namespace
}  // namespace bench
