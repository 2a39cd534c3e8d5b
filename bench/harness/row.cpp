#include "harness/row.hpp"

#include <algorithm>

namespace bench {
namespace {

std::vector<row_group::adder>& adders() {
  static std::vector<row_group::adder> registered;
  return registered;
}

}  // namespace

row_group::row_group(adder add_rows) noexcept { adders().push_back(add_rows); }

row_list row_group::all_rows(bool full) {
  row_list rows;
  for (const adder add_rows : adders()) add_rows(rows, full);
  return rows;
}

std::vector<std::size_t> sizes(std::vector<std::size_t> usual, bool full, std::size_t smallest,
                               std::size_t largest) {
  if (!full) return usual;
  for (std::size_t decade = 1; decade * 10 <= largest; decade *= 10) {
    for (const std::size_t step : {10, 15, 22, 33, 47, 68}) {
      const std::size_t size = decade * step;
      if (size >= smallest && size <= largest) usual.push_back(size);
    }
  }
  std::sort(usual.begin(), usual.end());
  usual.erase(std::unique(usual.begin(), usual.end()), usual.end());
  return usual;
}

}  // namespace bench
