// Holds each row's result against its target, for Google Benchmark's output and for the final table.
#pragma once

#include "harness/row.hpp"

#include <benchmark/benchmark.h>

#include <cstdio>
#include <string>
#include <vector>

namespace bench {

class report {
 public:
  /// Runs the row, gives its figures to `state` as counters, and keeps its line of the table. A row that
  /// the card has no room for is skipped.
  void run(const row& measured, benchmark::State& state);

  void print(std::FILE* out) const;

  /// Whether a row threw or gave a wrong result. A missed target is no failure.
  bool has_failures() const;

 private:
  enum class verdict { met, missed, skipped, failed };

  struct line {
    std::string name;
    std::string figures;
    verdict outcome;
    double speedup = 0.0;  // 0 in rows that have none
  };

  static line judge(const std::string& name, const speed_result& result, benchmark::State& state);
  static line judge(const std::string& name, const memory_result& result, benchmark::State& state);
  void print_summary(std::FILE* out) const;

  std::vector<line> lines_;
};

}  // namespace bench
