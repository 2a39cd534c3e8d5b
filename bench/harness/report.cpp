#include "harness/report.hpp"

#include "harness/card.hpp"

#include <algorithm>
#include <array>
#include <exception>
#include <map>
#include <new>

namespace bench {
namespace {

template <class... Arguments>
std::string format(const char* pattern, Arguments... arguments) {
  std::array<char, 256> text{};
  std::snprintf(text.data(), text.size(), pattern, arguments...);
  return text.data();
}

std::string describe(const speed_target& target) {
  if (target.extra_microseconds > 0) {
    return format("%.3g * peer + %.3g us", 1 / target.speedup, target.extra_microseconds);
  }
  if (target.copy_fraction == 0) return format("%.3gx", target.speedup);
  if (target.speedup == 0) return format("%.3g copy", target.copy_fraction);
  return format("%.3gx or %.3g copy", target.speedup, target.copy_fraction);
}

double allowed_time(const speed_target& target, double peer_time, double copy_time) {
  const double by_copy = target.copy_fraction > 0 ? copy_time / target.copy_fraction : 0;
  return std::max(target.allowed_by(peer_time), by_copy);
}

}  // namespace

report::line report::judge(const std::string& name, const speed_result& result, benchmark::State& state) {
  const double ours = result.times.ours.microseconds;
  const timing& peer = result.times.best_peer();
  const double speedup = peer.microseconds / ours;
  const double copy_time = static_cast<double>(result.bytes_moved) / this_card().copy_rate;
  const double allowed = allowed_time(result.target, peer.microseconds, copy_time);
  const std::string target = describe(result.target);

  state.SetIterationTime(ours * 1e-6);
  state.SetLabel(target);
  for (const timing& each : result.times.peers) state.counters[each.name + "_us"] = each.microseconds;
  state.counters["peer_us"] = peer.microseconds;
  state.counters["speedup"] = speedup;
  state.counters["allowed_us"] = allowed;
  if (copy_time > 0) state.counters["copy_fraction"] = copy_time / ours;

  const std::string of_copy = result.target.copy_fraction > 0 ? format("%.3f", copy_time / ours) : "";
  return {name,
          format("%9.1f %9.1f %-13s %6.2f %5s  %s", ours, peer.microseconds, peer.name.c_str(), speedup,
                 of_copy.c_str(), target.c_str()),
          ours <= allowed ? verdict::met : verdict::missed, speedup};
}

report::line report::judge(const std::string& name, const memory_result& result, benchmark::State& state) {
  const auto bytes = static_cast<double>(result.bytes);
  const auto allowed = static_cast<double>(result.allowed_bytes);
  state.counters["bytes"] = bytes;
  state.counters["allowed_bytes"] = allowed;
  return {name, format("%9.0f KiB, at most %.0f KiB", bytes / 1024, allowed / 1024),
          result.bytes <= result.allowed_bytes ? verdict::met : verdict::missed};
}

void report::run(const row& measured, benchmark::State& state) {
  while (state.KeepRunning()) {
    try {
      const row_result result = measured.run();
      lines_.push_back(
          std::visit([&](const auto& each) { return judge(measured.name, each, state); }, result));
      state.counters["target_met"] = lines_.back().outcome == verdict::met ? 1 : 0;
    } catch (const std::bad_alloc&) {
      lines_.push_back({measured.name, "skipped: too little device memory", verdict::skipped});
      state.SkipWithError(lines_.back().figures.c_str());
    } catch (const std::exception& error) {
      lines_.push_back({measured.name, std::string("FAILED: ") + error.what(), verdict::failed});
      state.SkipWithError(lines_.back().figures.c_str());
    }
  }
}

bool report::has_failures() const {
  return std::any_of(lines_.begin(), lines_.end(),
                     [](const line& each) { return each.outcome == verdict::failed; });
}

void report::print(std::FILE* out) const {
  if (lines_.empty()) return;
  int width = 0;
  for (const line& each : lines_) width = std::max(width, static_cast<int>(each.name.size()));
  std::fprintf(out, "\n%-*s %9s %9s %-13s %6s %5s  %s\n", width, "row", "pprim us", "peer us", "best peer",
               "ratio", "copy", "target");
  for (const line& each : lines_) {
    std::fprintf(out, "%-*s %s%s\n", width, each.name.c_str(), each.figures.c_str(),
                 each.outcome == verdict::missed ? "  MISSED" : "");
  }
  std::fprintf(out, "\nCard: %s\nCode: %s\nCopy: %.0f GB/s, read and written\n\n",
               this_card().description.c_str(), this_card().code_path.c_str(), this_card().copy_rate / 1000);
  print_summary(out);
}

void report::print_summary(std::FILE* out) const {
  struct tally {
    std::map<verdict, int> rows;
    std::vector<double> speedups;
  };
  std::map<std::string, tally> groups;
  for (const line& each : lines_) {
    tally& group = groups[each.name.substr(0, each.name.find('/'))];
    ++group.rows[each.outcome];
    if (each.speedup > 0) group.speedups.push_back(each.speedup);
  }
  std::fprintf(out, "%-9s %5s %6s %7s %6s   %s\n", "targets", "met", "missed", "skipped", "failed",
               "ratio: lowest, median, highest");
  for (auto& [name, group] : groups) {
    std::fprintf(out, "%-9s %5d %6d %7d %6d", name.c_str(), group.rows[verdict::met],
                 group.rows[verdict::missed], group.rows[verdict::skipped], group.rows[verdict::failed]);
    std::vector<double>& speedups = group.speedups;
    std::sort(speedups.begin(), speedups.end());
    if (!speedups.empty()) {
      std::fprintf(out, "   %13.2f %7.2f %8.2f", speedups.front(), speedups[speedups.size() / 2],
                   speedups.back());
    }
    std::fprintf(out, "\n");
  }
}

}  // namespace bench
