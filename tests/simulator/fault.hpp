// Ends a run in which the code under test broke a rule.
#pragma once

#include <string>

namespace simulator {

/// Prints the complaint and how to reproduce it, and aborts.
[[noreturn]] void fault(const std::string& complaint);

/// Prints how to reproduce the run, whenever a sanitizer ends it.
void report_seed_on_sanitizer_error();

}  // namespace simulator
