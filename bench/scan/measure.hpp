// Times one scan beside its four peers.
#pragma once

#include "harness/row.hpp"
#include "scan/data.hpp"

namespace bench {

speed_result measure_scan(const scan_input& input, policy_kind policy, std::size_t n,
                          const speed_target& target);

}  // namespace bench
