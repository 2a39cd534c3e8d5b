// The row many/streams: small arrays dealt out to streams, each sorted and then scanned.
#include "harness/contenders.hpp"
#include "harness/kernels.cuh"
#include "harness/row.hpp"
#include "many/offsets.hpp"
#include "scan/job.hpp"
#include "sort/data.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

namespace bench {
namespace {

constexpr std::size_t stream_count = 16;

u64 count_wrong_sums(const u32* sums, const u32* values, const u32* segment_of, std::size_t n) {
  return sum_over(n, [=] __device__(std::size_t i) {
    const bool is_first = i == 0 || segment_of[i] != segment_of[i - 1];
    return sums[i] == (is_first ? 0 : sums[i - 1] + values[i - 1]) ? 0 : 1;
  });
}

class many_streams {
 public:
  explicit many_streams(const std::vector<u32>& offsets)
      : data_(offsets), sums_(offsets.back() * sizeof(u32)) {
    for (std::size_t i = 0; i + 1 < offsets.size(); ++i) {
      const sort_job sort = data_.part(offsets[i], offsets[i + 1]);
      const scan_job scan{scan_kind::sum_u32, sort.n, sort.values, sums_.data<u32>() + offsets[i]};
      arrays_.push_back({sort, scan, &lanes_[i % stream_count]});

      std::size_t sort_bytes = 0;
      std::size_t scan_bytes = 0;
      cub_sort(sort, nullptr, sort_bytes, main_stream());
      cub_scan(scan, nullptr, scan_bytes, main_stream());
      cub_bytes_ = std::max({cub_bytes_, sort_bytes, scan_bytes});
    }
    for (lane& each : lanes_) each.cub_storage = buffer(cub_bytes_);
  }

  workload work() const {
    const workload sorting = data_.work();
    const auto prepare = [this, sorting] {
      sorting.prepare();
      check(cudaMemsetAsync(sums_.data(), 0x5a, sums_.size(), main_stream()));
    };
    const auto is_right = [this, sorting] {
      const auto* values = static_cast<const u32*>(data_.job().values);
      return sorting.is_right() &&
             count_wrong_sums(sums_.data<u32>(), values, data_.segment_of(), data_.job().n) == 0;
    };
    return {prepare, is_right};
  }

  contender by_pprim() { return by_policy("pprim", pprim_sort, pprim_scan, policy_kind::par_nosync); }
  contender by_thrust(policy_kind kind) {
    return by_policy(thrust_name(kind), thrust_sort, thrust_scan, kind);
  }

  contender by_cub() {
    const auto call = [this] {
      for (array& each : arrays_) {
        void* const storage = each.on->cub_storage.data();
        each.in_spare = cub_sort(each.sort, storage, cub_bytes_, each.on->stream.get());
        scan_job scan = each.scan;
        if (each.in_spare) scan.in = each.sort.spare_values;
        cub_scan(scan, storage, cub_bytes_, each.on->stream.get());
      }
      check(cudaDeviceSynchronize());
    };
    const auto collect = [this] {
      for (const array& each : arrays_) {
        if (each.in_spare) data_.copy_back(each.sort);
      }
    };
    return {"cub", call, collect};
  }

 private:
  struct lane {
    owned_stream stream = new_stream();
    arena memory;
    buffer cub_storage;
  };

  struct array {
    sort_job sort;
    scan_job scan;
    lane* on;
    bool in_spare = false;
  };

  template <class Sort, class Scan>
  contender by_policy(const char* name, Sort sort, Scan scan, policy_kind kind) {
    return {name, [this, sort, scan, kind] {
              for (const array& each : arrays_) {
                const policy_choice choice{kind, each.on->stream.get(), &each.on->memory};
                sort(each.sort, choice);
                scan(each.scan, choice);
              }
              check(cudaDeviceSynchronize());
            }};
  }

  sort_data data_;
  buffer sums_;
  std::array<lane, stream_count> lanes_;
  std::vector<array> arrays_;
  std::size_t cub_bytes_ = 0;
};

speed_result measure() {
  many_streams job(small_arrays.offsets());
  return {compare(job.work(), job.by_pprim(),
                  {job.by_cub(), job.by_thrust(policy_kind::with_arena),
                   job.by_thrust(policy_kind::par_nosync), job.by_thrust(policy_kind::par)}),
          {2.0}};
}

void add_rows(row_list& rows, bool /*full*/) {
  rows.push_back({"many/streams/" + std::to_string(small_arrays.segments), measure});
}

const row_group group(add_rows);

}  // namespace
}  // namespace bench
