#include "sort/measure.hpp"

#include "harness/contenders.hpp"

namespace bench {

comparison compare_sort(const sort_data& data, policy_kind policy) {
  const sort_job& job = data.job();
  const auto by_pprim = [&](const policy_choice& choice) { pprim_sort(job, choice); };
  const auto by_thrust = [&](const policy_choice& choice) { thrust_sort(job, choice); };

  bool in_spare = false;
  const auto collect = [&] {
    if (in_spare) data.copy_back(job);
    in_spare = false;
  };
  const auto by_cub = [&](void* storage, std::size_t& bytes) {
    in_spare = cub_sort(job, storage, bytes, main_stream());
    // CUB's single pass over 8-bit keys cannot end where it began, so there the copy back counts.
    if (data.format().key_bytes == 1) collect();
  };
  return compare(data.work(), pprim_contender(by_pprim, policy),
                 four_peers(cub_contender(by_cub, collect), by_thrust));
}

}  // namespace bench
