// Measures pprim beside Thrust and CUB on the current device, and holds it against its targets.
#include "harness/card.hpp"
#include "harness/report.hpp"
#include "harness/row.hpp"
#include "search/search.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <exception>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace {

void print_help() {
  std::puts(
      "Measures pprim beside Thrust and CUB.\n"
      "  --full                      sweeps all sizes, types and key shapes\n"
      "  --search=SECONDS [--seed=N] draws and mutates random cases, and reports the slowest\n"
      "  --case=sort.17.4            measures one such case\n"
      "  --benchmark_filter=^scan/   selects rows by name; --benchmark_list_tests lists them\n"
      "A row chooses its own number of calls, so --benchmark_min_time has no effect.\n");
  benchmark::PrintDefaultHelp();
}

bool take_flag(int& argc, char** argv, std::string_view flag) {
  const auto kept = static_cast<int>(std::remove(argv + 1, argv + argc, flag) - argv);
  const bool found = kept != argc;
  argc = kept;
  return found;
}

// Takes `--name=value` for the prefix `--name=`.
std::optional<std::string> take_value(int& argc, char** argv, std::string_view prefix) {
  char** const found = std::find_if(
      argv + 1, argv + argc, [&](std::string_view flag) { return flag.substr(0, prefix.size()) == prefix; });
  if (found == argv + argc) return std::nullopt;
  const std::string flag = *found;
  take_flag(argc, argv, flag);
  return flag.substr(prefix.size());
}

bench::u32 number_in(const std::string& text) {
  bench::u32 number = 0;
  const auto read = std::from_chars(text.data(), text.data() + text.size(), number);
  if (read.ec != std::errc() || read.ptr != text.data() + text.size())
    throw std::invalid_argument("'" + text + "' is no whole number from 0 to 2^32 - 1");
  return number;
}

// Passes the reports on. Google Benchmark asks for the context only when rows are about to run, so listing
// them needs no GPU.
class card_reporter : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& context) override {
    const bench::card& card = bench::this_card();
    benchmark::AddCustomContext("card", card.description);
    benchmark::AddCustomContext("code_path", card.code_path);
    benchmark::AddCustomContext("copy_gb_per_second", std::to_string(card.copy_rate / 1000));
    return display_->ReportContext(context);
  }
  void ReportRuns(const std::vector<Run>& runs) override { display_->ReportRuns(runs); }
  void Finalize() override { display_->Finalize(); }

  bool writes_json_or_csv() const { return dynamic_cast<benchmark::ConsoleReporter*>(display_) == nullptr; }

 private:
  benchmark::BenchmarkReporter* display_ = benchmark::CreateDefaultDisplayReporter();
};

int run(int argc, char** argv) {
  benchmark::Initialize(&argc, argv, print_help);
  const bool full = take_flag(argc, argv, "--full");
  const auto search = take_value(argc, argv, "--search=");
  const auto seed = take_value(argc, argv, "--seed=");
  const auto one_case = take_value(argc, argv, "--case=");
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  if ((search && one_case) || (full && (search || one_case)) || (seed && !search))
    throw std::invalid_argument("give one of --full, --search and --case, and --seed only with --search");

  bench::row_list chosen;
  if (search) {
    const std::chrono::seconds time(number_in(*search));
    const bench::u32 first_seed = number_in(seed.value_or("1"));
    bench::this_card();  // brings its clocks up
    chosen = bench::search_for_losses(time, first_seed);
  } else {
    chosen = one_case ? bench::row_list{bench::drawn_row(*one_case)} : bench::row_group::all_rows(full);
  }

  bench::report report;
  for (const bench::row& row : chosen) {
    const auto measure = [&report, row](benchmark::State& state) { report.run(row, state); };
    benchmark::RegisterBenchmark(row.name.c_str(), measure)
        ->Iterations(1)
        ->UseManualTime()
        ->Unit(benchmark::kMicrosecond);
  }
  card_reporter display;
  const std::size_t rows = benchmark::RunSpecifiedBenchmarks(&display);
  benchmark::Shutdown();
  report.print(display.writes_json_or_csv() ? stderr : stdout);
  return rows == 0 || report.has_failures() ? 1 : 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run(argc, argv);
  } catch (const std::invalid_argument& error) {
    std::fprintf(stderr, "%s: %s\n", argv[0], error.what());
    return 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "The benchmark needs a working CUDA GPU: %s\n", error.what());
    return 1;
  }
}
