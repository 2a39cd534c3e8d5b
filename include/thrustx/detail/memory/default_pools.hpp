// One pool for each device in the whole process.
#pragma once

#include <thrustx/detail/memory/pool_state.hpp>

#include <charconv>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <string_view>

namespace pprim::detail {
inline namespace PPRIM_VERSION_NAMESPACE {

/// Reads `PPRIM_POOL_LIMIT`: a number of bytes, or of kibi-, mebi- or gibibytes with a K, M or G behind it.
inline std::size_t limit_from_environment() {
  const char* const variable = std::getenv("PPRIM_POOL_LIMIT");
  const std::string_view text = variable != nullptr ? variable : "";
  if (text.empty()) return no_limit;
  std::size_t count = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), count);
  const std::string_view unit = text.substr(static_cast<std::size_t>(parsed.ptr - text.data()));
  int shift = 0;
  for (const std::string_view known : {"", "K", "M", "G"}) {
    if (parsed.ec == std::errc() && unit == known && count <= no_limit >> shift) return count << shift;
    shift += 10;
  }
  throw std::invalid_argument("pprim: PPRIM_POOL_LIMIT is '" + std::string(text) +
                              "', and not a size such as 1000000, 512M or 2G");
}

/// They are never destroyed, so that exit handlers can use them.
PPRIM_EXPORTED inline registry<pool_state>& default_pool_states() {
  static registry<pool_state> by_device;
  return by_device;
}

inline pool_state& default_pool_state(int ordinal) {
  return default_pool_states().find_or_add(static_cast<u64>(ordinal),
                                           [&] { return pool_state(ordinal, limit_from_environment()); });
}

}  // namespace PPRIM_VERSION_NAMESPACE
}  // namespace pprim::detail
