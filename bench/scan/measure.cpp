#include "scan/measure.hpp"

#include "harness/contenders.hpp"

namespace bench {

speed_result measure_scan(const scan_input& input, policy_kind policy, std::size_t n,
                          const speed_target& target) {
  const scan_data data(input, n);
  const scan_job& job = data.job();
  const auto by_pprim = [&](const policy_choice& choice) { pprim_scan(job, choice); };
  const auto by_thrust = [&](const policy_choice& choice) { thrust_scan(job, choice); };
  const auto by_cub = [&](void* storage, std::size_t& bytes) {
    cub_scan(job, storage, bytes, main_stream());
  };
  return {
      compare(data.work(), pprim_contender(by_pprim, policy), four_peers(cub_contender(by_cub), by_thrust)),
      target, data.bytes_moved()};
}

}  // namespace bench
