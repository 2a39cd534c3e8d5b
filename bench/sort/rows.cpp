// The rows sort/<types>/<shape>/<pairs>.
#include "harness/contenders.hpp"
#include "harness/row.hpp"
#include "sort/data.hpp"

#include <array>
#include <string>
#include <vector>

namespace bench {
namespace {

struct named_shape {
  const char* name;
  key_shape shape;
};

constexpr named_shape uniform{"uniform", key_shape::uniform};

constexpr std::array<named_shape, 20> other_shapes{{
    {"below_2p20", key_shape::below_2p20},
    {"cells", key_shape::cells},
    {"morton", key_shape::morton},
    {"normal", key_shape::normal},
    {"two_fields", key_shape::two_fields},
    {"zipf", key_shape::zipf},
    {"zipf_hashed", key_shape::zipf_hashed},
    {"distinct_16", key_shape::distinct_16},
    {"and_of_4", key_shape::and_of_4},
    {"clustered", key_shape::clustered},
    {"marked", key_shape::marked},
    {"text", key_shape::text},
    {"sorted", key_shape::sorted},
    {"displaced", key_shape::displaced},
    {"reversed", key_shape::reversed},
    {"equal_but_one", key_shape::equal_but_one},
    {"giant_bucket", key_shape::giant_bucket},
    {"top_outlier", key_shape::top_outlier},
    {"periodic", key_shape::periodic},
    {"any_width", key_shape::any_width},
}};

struct sort_case {
  const char* name;
  sort_kind kind;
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
  return is_uniform ? by_width(1.25, 2.4) : by_width(1.0, 1.3);
}

speed_target target_of(const sort_case& measured, const sort_format& format, key_shape shape, std::size_t n) {
  if (shape >= key_shape::equal_but_one) return {0.5};
  const bool is_common = format.key_bytes >= 4 && format.value_bytes == 4 && !format.descending;
  if (!is_common || measured.policy != policy_kind::par) return {1.0};
  return {speedup_for_pairs(shape, format.key_bytes == 8, n)};
}

// Floating-point keys stand in for the integers of their width.
sort_kind kind_for(sort_kind kind, key_shape shape) {
  if (shape != key_shape::normal) return kind;
  return kind == sort_kind::pairs_u64 ? sort_kind::pairs_f64 : sort_kind::pairs_f32;
}

speed_result measure(const sort_case& measured, key_shape shape, std::size_t n) {
  const sort_data data(kind_for(measured.kind, shape), shape, n);
  const sort_job& job = data.job();
  const auto by_pprim = [&](const policy_choice& choice) { pprim_sort(job, choice); };
  const auto by_thrust = [&](const policy_choice& choice) { thrust_sort(job, choice); };

  bool in_spare = false;
  const auto collect = [&] {
    if (in_spare) data.copy_back(job);
    in_spare = false;
  };
  const auto by_cub = [&](void* storage, std::size_t& bytes) {
    in_spare = cub_sort(job, storage, bytes, main_stream());
    // CUB's single pass over 8-bit keys cannot end where it began, so there the copy back counts.
    if (data.format().key_bytes == 1) collect();
  };
  return {compare(data.work(), pprim_contender(by_pprim, measured.policy),
                  four_peers(cub_contender(by_cub, collect), by_thrust)),
          target_of(measured, data.format(), shape, n)};
}

void add_rows(row_list& rows, bool full) {
  const auto add = [&](const sort_case& measured, named_shape keys, const std::vector<std::size_t>& usual) {
    for (const std::size_t n : sizes(usual, full, 1000, 250'000'000)) {
      rows.push_back({std::string("sort/") + measured.name + "/" + keys.name + "/" + std::to_string(n),
                      [measured, keys, n] { return measure(measured, keys.shape, n); }});
    }
  };
  const std::vector<std::size_t> every_range = {
      300,     1500,      4000,      4864,      6000,      20'000,     60'000,     100'000,     250'000,
      600'000, 1'000'000, 2'000'000, 2'500'000, 7'000'000, 20'000'000, 60'000'000, 250'000'000, 560'000'000};
  const std::vector<std::size_t> some = {4000, 60'000, 250'000, 1'000'000, 5'000'000, 60'000'000};
  const std::vector<std::size_t> more = {4000,      60'000,     250'000,    1'000'000,
                                         5'000'000, 60'000'000, 250'000'000};
  const std::vector<std::size_t> few = {4000, 60'000, 1'000'000, 60'000'000};

  for (const sort_case& pairs : {sort_case{"32", sort_kind::pairs_u32}, {"64", sort_kind::pairs_u64}}) {
    add(pairs, uniform, every_range);
    for (const named_shape& keys : other_shapes)
      add(pairs, keys, keys.shape >= key_shape::equal_but_one ? few : more);
  }
  add({"8", sort_kind::pairs_u8}, uniform, some);
  add({"16", sort_kind::pairs_u16}, uniform, some);
  add({"32_keys_alone", sort_kind::keys_u32}, uniform, some);
  add({"64_keys_alone", sort_kind::keys_u64}, uniform, some);
  add({"32_values_64", sort_kind::wide_values_u32}, uniform, some);
  add({"32_descending", sort_kind::descending_u32}, uniform, some);
  add({"32_allocator", sort_kind::pairs_u32, policy_kind::with_arena}, uniform, few);
}

const row_group group(add_rows);

}  // namespace
}  // namespace bench
