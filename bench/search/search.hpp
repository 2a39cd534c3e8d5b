// The search for inputs on which pprim loses. A file adds to it by defining a `case_family`.
#pragma once

#include "harness/row.hpp"
#include "search/genes.hpp"

#include <chrono>
#include <string>

namespace bench {

/// Of a drawn case. A name repeats its case only as long as this stays.
inline constexpr std::size_t fewest_drawn_items = 100;
inline constexpr std::size_t most_drawn_items = 100'000'000;

class case_family {
 public:
  /// Returns a row of speed, whose name describes the case.
  using drawer = row (*)(genes& choose);

  case_family(const char* name, drawer draw) noexcept;
};

/// The case of that name, as a row. Throws std::invalid_argument if there is none.
row drawn_row(const std::string& name);

/// Measures cases for so long, and returns the slowest as rows. If one fails, it returns that alone.
row_list search_for_losses(std::chrono::seconds time, u32 seed);

}  // namespace bench
