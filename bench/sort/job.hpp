// A sort, described without templates, and the three libraries that can run it.
#pragma once

#include "harness/policy_choice.hpp"

#include <array>

namespace bench {

/// Sorts by key, with 32-bit values, unless the name says otherwise.
enum class sort_kind {
  pairs_u8,
  pairs_u16,
  pairs_u32,
  pairs_u64,
  pairs_u128,
  pairs_f32,
  pairs_f64,
  keys_u32,
  keys_u64,
  wide_values_u8,
  wide_values_u32,
  descending_u32,
};

struct named_sort_kind {
  const char* name;
  sort_kind kind;
};

/// In the order of the enumerators.
inline constexpr std::array<named_sort_kind, 12> named_sort_kinds{{
    {"8", sort_kind::pairs_u8},
    {"16", sort_kind::pairs_u16},
    {"32", sort_kind::pairs_u32},
    {"64", sort_kind::pairs_u64},
    {"128", sort_kind::pairs_u128},
    {"f32", sort_kind::pairs_f32},
    {"f64", sort_kind::pairs_f64},
    {"32_keys_alone", sort_kind::keys_u32},
    {"64_keys_alone", sort_kind::keys_u64},
    {"8_values_128", sort_kind::wide_values_u8},
    {"32_values_64", sort_kind::wide_values_u32},
    {"32_descending", sort_kind::descending_u32},
}};

inline const char* name_of(sort_kind kind) { return named_sort_kinds[static_cast<std::size_t>(kind)].name; }

struct sort_job {
  sort_kind kind = sort_kind::pairs_u32;
  std::size_t n = 0;
  void* keys = nullptr;
  void* values = nullptr;
  void* spare_keys = nullptr;  // the other halves of CUB's double buffers
  void* spare_values = nullptr;
};

void pprim_sort(const sort_job& job, const policy_choice& choice);
void thrust_sort(const sort_job& job, const policy_choice& choice);

/// Returns whether the result lies in the spare arrays.
bool cub_sort(const sort_job& job, void* storage, std::size_t& bytes, cudaStream_t stream);

/// The types of a sort. `Value` is void for keys alone.
template <class Key, class Value, bool Descending = false>
struct sort_types {
  using key = Key;
  using value = Value;
  static constexpr bool descending = Descending;
};

/// Calls `use` with the sort_types of `kind`.
template <class Use>
auto with_sort_types(sort_kind kind, Use use) {
  switch (kind) {
    case sort_kind::pairs_u8:
      return use(sort_types<u8, u32>{});
    case sort_kind::pairs_u16:
      return use(sort_types<u16, u32>{});
    case sort_kind::pairs_u64:
      return use(sort_types<u64, u32>{});
    case sort_kind::pairs_u128:
      return use(sort_types<u128, u32>{});
    case sort_kind::pairs_f32:
      return use(sort_types<float, u32>{});
    case sort_kind::pairs_f64:
      return use(sort_types<double, u32>{});
    case sort_kind::keys_u32:
      return use(sort_types<u32, void>{});
    case sort_kind::keys_u64:
      return use(sort_types<u64, void>{});
    case sort_kind::wide_values_u8:
      return use(sort_types<u8, u128>{});
    case sort_kind::wide_values_u32:
      return use(sort_types<u32, u64>{});
    case sort_kind::descending_u32:
      return use(sort_types<u32, u32, true>{});
    case sort_kind::pairs_u32:
      break;
  }
  return use(sort_types<u32, u32>{});
}

}  // namespace bench
