// A sort, described without templates, and the three libraries that can run it.
#pragma once

#include "harness/policy_choice.hpp"

namespace bench {

/// Sorts by key, with 32-bit values, unless the name says otherwise.
enum class sort_kind {
  pairs_u8,
  pairs_u16,
  pairs_u32,
  pairs_u64,
  pairs_f32,
  pairs_f64,
  keys_u32,
  keys_u64,
  wide_values_u32,
  descending_u32,
};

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
    case sort_kind::pairs_f32:
      return use(sort_types<float, u32>{});
    case sort_kind::pairs_f64:
      return use(sort_types<double, u32>{});
    case sort_kind::keys_u32:
      return use(sort_types<u32, void>{});
    case sort_kind::keys_u64:
      return use(sort_types<u64, void>{});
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
