// A configuration after its checks.
#pragma once

#include <cudpp.h>

#include <cstddef>
#include <cstdint>

namespace pprim::cudpp {

struct item_type {
  std::size_t bytes = sizeof(unsigned);
  bool is_signed = false;
  bool is_floating = false;
};

/// What the algorithm does not use keeps its default.
struct settings {
  CUDPPAlgorithm algorithm = CUDPP_ALGORITHM_INVALID;
  item_type item;
  CUDPPOperator op = CUDPP_ADD;
  bool backward = false;
  bool exclusive = false;
  bool keys_only = false;
};

/// Reads only the fields that the algorithm uses. Throws for an illegal configuration.
settings settings_of(const CUDPPConfiguration& config);

/// Calls `use` with a zero of the unsigned integer that is as wide as an item.
template <class Use>
auto with_word(const item_type& item, Use use) {
  switch (item.bytes) {
    case 1:
      return use(std::uint8_t{});
    case 2:
      return use(std::uint16_t{});
    case 4:
      return use(std::uint32_t{});
    default:
      return use(std::uint64_t{});
  }
}

/// The same, but with `float` or `double` for those. Signed integers share the kernels of unsigned ones.
template <class Use>
auto with_number(const item_type& item, Use use) {
  if (!item.is_floating) return with_word(item, use);
  return item.bytes == sizeof(float) ? use(float{}) : use(double{});
}

}  // namespace pprim::cudpp
