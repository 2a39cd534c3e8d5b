#include "search/search.hpp"

#include "search/hill_climb.hpp"

#include <cstdio>
#include <map>
#include <new>

namespace bench {
namespace {

std::map<std::string, case_family::drawer>& families() {
  static std::map<std::string, case_family::drawer> registered;
  return registered;
}

row row_of(const lineage& origin) {
  const auto family = families().find(origin.family);
  if (family == families().end())
    throw std::invalid_argument("this program has no cases of the family '" + origin.family + "'");
  genes choose(origin);
  row drawn = family->second(choose);
  drawn.name = origin.family + "/" + origin.name() + "/" + drawn.name;
  return drawn;
}

// By the time that the target allows, so that counted calls compare with the others.
double ratio_of(const speed_result& result) {
  return result.target.allowed_by(result.times.best_peer().microseconds) / result.times.ours.microseconds;
}

}  // namespace

case_family::case_family(const char* name, drawer draw) noexcept { families()[name] = draw; }

row drawn_row(const std::string& name) { return row_of(lineage::named(name)); }

row_list search_for_losses(std::chrono::seconds time, u32 seed) {
  std::vector<std::string> names;
  for (const auto& family : families()) names.push_back(family.first);
  if (names.empty()) throw std::invalid_argument("this program has no cases to search");

  hill_climb climb(names, seed);
  std::size_t measured = 0;
  for (const auto end = std::chrono::steady_clock::now() + time; std::chrono::steady_clock::now() < end;) {
    const lineage origin = climb.next();
    const row drawn = row_of(origin);
    try {
      climb.record({origin, ratio_of(std::get<speed_result>(drawn.run()))});
      ++measured;
    } catch (const std::bad_alloc&) {
      std::fprintf(stderr, "Skipped, for too little device memory: %s\n", drawn.name.c_str());
    } catch (const std::runtime_error& error) {
      // The failure may not repeat, and after a fault on the device all further cases would fail.
      return {{drawn.name,
               [what = std::string(error.what())]() -> row_result { throw std::runtime_error(what); }}};
    }
  }
  std::fprintf(stderr, "Searched %zu cases. The slowest are measured again.\n", measured);
  row_list rows;
  for (const finding& each : climb.slowest()) rows.push_back(row_of(each.origin));
  return rows;
}

}  // namespace bench
