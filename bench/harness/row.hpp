// A row is one line of the final table, and one benchmark to Google Benchmark.
//
// A file adds rows by defining a `row_group`. Nothing else need know of it:
//
//   void add_rows(row_list& rows, bool full) { rows.push_back({"group/what/size", [] { return ...; }}); }
//   const row_group group(add_rows);
#pragma once

#include "harness/measure.hpp"

#include <functional>
#include <string>
#include <variant>
#include <vector>

namespace bench {

/// Met if either part is. A part that is 0 is absent.
struct speed_target {
  double speedup = 0.0;             // over the best peer
  double copy_fraction = 0.0;       // of the speed of a copy of the same bytes
  double extra_microseconds = 0.0;  // allowed on top of the time that `speedup` allows

  /// The time that `speedup` allows.
  double allowed_by(double peer_time) const {
    return speedup > 0 ? peer_time / speedup + extra_microseconds : 0;
  }
};

/// What every input must reach.
inline constexpr speed_target no_cliff{0.95};

struct speed_result {
  comparison times;
  speed_target target;
  std::size_t bytes_moved = 0;  // read and written; 0 where the speed of a copy says nothing
};

struct memory_result {
  std::size_t bytes = 0;
  std::size_t allowed_bytes = 0;
};

using row_result = std::variant<speed_result, memory_result>;

struct row {
  std::string name;
  std::function<row_result()> run;
};

using row_list = std::vector<row>;

class row_group {
 public:
  /// `full` asks for the whole sweep.
  using adder = void (*)(row_list& rows, bool full);

  explicit row_group(adder add_rows) noexcept;

  /// The rows of every group in the program.
  static row_list all_rows(bool full);
};

/// `usual`, and for the full sweep also sizes from `smallest` to `largest` in steps of about 1.5.
std::vector<std::size_t> sizes(std::vector<std::size_t> usual, bool full, std::size_t smallest,
                               std::size_t largest);

}  // namespace bench
