// The rows sort/<types>/<shape>/<pairs>.
#include "harness/row.hpp"
#include "sort/measure.hpp"

#include <string>
#include <vector>

namespace bench {
namespace {

struct sort_case {
  sort_kind kind;
  const char* suffix = "";
  policy_kind policy = policy_kind::par;
};

double speedup_for_pairs(key_shape shape, bool wide_keys, std::size_t n) {
  const auto by_width = [wide_keys](double narrow, double wide) { return wide_keys ? wide : narrow; };
  const bool is_uniform = shape == key_shape::uniform;
  if (n <= 4864) return 1.3;
  if (n <= 100'000) return is_uniform ? by_width(3, 4) : by_width(1.8, 2.5);
  if (n <= 2'000'000) return is_uniform ? by_width(1.5, 2.8) : by_width(1.2, 1.6);
  if (shape == key_shape::sorted) return 5;
  if (shape == key_shape::below_2p20) return by_width(1.15, 2);
  if (!is_uniform) return by_width(1.1, 1.35);
  return n <= 350'000'000 ? by_width(1.45, 2.5) : by_width(1.2, 2.1);
}

speed_target target_of(const sort_case& measured, const sort_format& format, key_shape shape, std::size_t n) {
  if (shape >= key_shape::equal_but_one) return {0.8};
  const bool is_common =
      (format.key_bytes == 4 || format.key_bytes == 8) && format.value_bytes == 4 && !format.descending;
  if (!is_common || measured.policy != policy_kind::par) return {1.0};
  return {speedup_for_pairs(shape, format.key_bytes == 8, n)};
}

// Floating-point keys stand in for the integers of their width.
sort_kind kind_for(sort_kind kind, key_shape shape) {
  if (shape != key_shape::normal) return kind;
  return kind == sort_kind::pairs_u64 ? sort_kind::pairs_f64 : sort_kind::pairs_f32;
}

speed_result measure(const sort_case& measured, key_shape shape, std::size_t n) {
  const sort_data data(kind_for(measured.kind, shape), {shape}, n);
  return {compare_sort(data, measured.policy), target_of(measured, data.format(), shape, n)};
}

void add_rows(row_list& rows, bool full) {
  const auto name = [](const sort_case& measured, const char* keys, std::size_t n) {
    return std::string("sort/") + name_of(measured.kind) + measured.suffix + "/" + keys + "/" +
           std::to_string(n);
  };
  const auto add = [&](const sort_case& measured, key_shape shape, const std::vector<std::size_t>& usual) {
    for (const std::size_t n : sizes(usual, full, 1000, 250'000'000))
      rows.push_back({name(measured, name_of(shape), n), [=] { return measure(measured, shape, n); }});
  };
  // Where a method guesses from the keys, these make it guess wrong.
  const auto add_mix = [&](const sort_case& measured, const char* keys, const key_mix& mix,
                           const std::vector<std::size_t>& usual) {
    for (const std::size_t n : sizes(usual, full, 1000, 250'000'000)) {
      rows.push_back(
          {name(measured, keys, n), [=] {
             return speed_result{compare_sort(sort_data(measured.kind, mix, n), measured.policy), no_cliff};
           }});
    }
  };
  const std::vector<std::size_t> every_range = {
      300,     1500,      4000,      4864,      6000,      20'000,     60'000,     100'000,     250'000,
      600'000, 1'000'000, 2'000'000, 2'500'000, 7'000'000, 20'000'000, 60'000'000, 250'000'000, 560'000'000};
  const std::vector<std::size_t> some = {4000, 60'000, 250'000, 1'000'000, 5'000'000, 60'000'000};
  const std::vector<std::size_t> more = {4000,      60'000,     250'000,    1'000'000,
                                         5'000'000, 25'000'000, 60'000'000, 250'000'000};
  const std::vector<std::size_t> few = {4000, 60'000, 1'000'000, 60'000'000};

  constexpr key_shape uniform = key_shape::uniform;
  for (const sort_kind pairs : {sort_kind::pairs_u32, sort_kind::pairs_u64}) {
    for (const named_shape& keys : named_shapes)
      add({pairs}, keys.shape,
          keys.shape == uniform                    ? every_range
          : keys.shape >= key_shape::equal_but_one ? few
                                                   : more);
    add_mix({pairs}, "strays", {uniform, 4, false, 0, 64}, {4000, 60'000, 1'000'000, 5'000'000, 60'000'000});
    add_mix({pairs}, "rare_strays", {uniform, 1, false, 0, 650}, {5'000'000, 25'000'000, 60'000'000});
  }
  for (const sort_kind kind : {sort_kind::pairs_u8, sort_kind::pairs_u16, sort_kind::pairs_u128,
                               sort_kind::keys_u32, sort_kind::keys_u64, sort_kind::wide_values_u8,
                               sort_kind::wide_values_u32, sort_kind::descending_u32})
    add({kind}, uniform, some);
  add({sort_kind::pairs_u128}, key_shape::any_width, few);
  add({sort_kind::pairs_u32, "_allocator", policy_kind::with_arena}, uniform, few);
  const sort_case nosync{sort_kind::pairs_u32, "_nosync", policy_kind::par_nosync};
  add(nosync, uniform, few);
  add_mix(nosync, "sawtooth", {key_shape::sorted, 32, true, 0, 200, key_shape::clustered}, few);
}

const row_group group(add_rows);

}  // namespace
}  // namespace bench
