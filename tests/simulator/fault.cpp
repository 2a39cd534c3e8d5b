#include "fault.hpp"

#include <simulator/simulator.hpp>

#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "sanitizer.hpp"

namespace simulator {
namespace {

void report_seed() {
  std::fprintf(stderr, "simulator: reproduce with PPRIM_SEED=%s\n", std::to_string(seed()).c_str());
}

std::uint64_t read_seed() {
  const char* text = std::getenv("PPRIM_SEED");
  if (text == nullptr) return 1;
  const char* end = text + std::strlen(text);
  std::uint64_t value = 0;
  const auto [stop, error] = std::from_chars(text, end, value);
  if (error != std::errc{} || stop != end) {
    std::fprintf(stderr, "simulator: PPRIM_SEED must be a decimal number below 2^64, not '%s'\n", text);
    std::_Exit(EXIT_FAILURE);
  }
  return value;
}

}  // namespace

std::uint64_t seed() {
  static const std::uint64_t value = read_seed();
  return value;
}

void fault(const std::string& complaint) {
  std::fflush(stdout);
  std::fprintf(stderr, "simulator: %s\n", complaint.c_str());
  report_seed();
  std::abort();
}

void report_seed_on_sanitizer_error() {
  if (&__sanitizer_set_death_callback != nullptr) __sanitizer_set_death_callback(report_seed);
}

}  // namespace simulator

// Where UBSan only traps, AddressSanitizer reports the place.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" const char* __asan_default_options() { return "handle_sigill=1"; }
