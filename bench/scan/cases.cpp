// The search's cases of whole scans.
#include "scan/measure.hpp"
#include "search/search.hpp"

#include <utility>

namespace bench {
namespace {

// Two arrays of this size fit any card that the targets are set for, and a call on them stays short.
constexpr std::size_t most_bytes = std::size_t{2} << 30;

row draw_scan(genes& choose) {
  const auto [kind_name, kind] = choose.one_of<std::pair<const char*, scan_kind>>({
      {"u8", scan_kind::sum_u8},
      {"u16", scan_kind::sum_u16},
      {"u32", scan_kind::sum_u32},
      {"u64", scan_kind::sum_u64},
      {"f32", scan_kind::sum_f32},
      {"f64", scan_kind::sum_f64},
      {"by_key", scan_kind::by_key},
      {"transform", scan_kind::transformed},
      {"zip", scan_kind::zipped},
      {"struct16", scan_kind::affine_maps},
      {"struct64", scan_kind::words_16},
      {"struct128", scan_kind::words_32},
      {"struct256", scan_kind::words_64},
  });
  const auto [place_name, place] = choose.one_of<std::pair<const char*, placement>>({
      {"aligned", placement::aligned},
      {"in_place", placement::in_place},
      {"off_alignment", placement::off_alignment},
      {"output_off_alignment", placement::output_off_alignment},
  });
  const policy_kind policy = choose.one_of({policy_kind::par, policy_kind::par_nosync});
  const std::size_t n =
      std::min(choose.between(fewest_drawn_items, most_drawn_items), most_bytes / item_bytes_of(kind));
  const auto run_length = static_cast<u32>(choose.between(1, n));
  const scan_input input{kind, place, kind == scan_kind::by_key ? run_length : 0};
  const std::string runs = input.run_length != 0 ? ",runs_of_" + std::to_string(run_length) : "";
  return {std::string(kind_name) + (policy == policy_kind::par ? "/" : "_nosync/") + place_name + runs + "/" +
              std::to_string(n),
          [=] { return measure_scan(input, policy, n, no_cliff); }};
}

const case_family family("scan", draw_scan);

}  // namespace
}  // namespace bench
