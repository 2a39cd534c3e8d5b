// The search's cases of whole sorts.
#include "sort/cases.hpp"

#include "search/search.hpp"
#include "sort/measure.hpp"

namespace bench {

key_mix draw_keys(genes& choose, int bits) {
  const auto any_shape = [&] { return named_shapes[choose.below(named_shapes.size())].shape; };
  return {any_shape(),
          choose.none_or_up_to(100'000),
          choose.below(2) == 1,
          static_cast<int>(choose.none_or_up_to(bits - 1)),
          choose.none_or_up_to(100'000),
          any_shape()};
}

std::string describe(const key_mix& keys) {
  std::string text = name_of(keys.shape);
  if (keys.distinct != 0) text += (keys.cycles ? ",cycle_of_" : ",distinct_") + std::to_string(keys.distinct);
  if (keys.shift != 0) text += ",shift_" + std::to_string(keys.shift);
  if (keys.stray_in != 0) text += ",1_in_" + std::to_string(keys.stray_in) + "_" + name_of(keys.strays);
  return text;
}

namespace {

row draw_sort(genes& choose) {
  const named_sort_kind types = named_sort_kinds[choose.below(named_sort_kinds.size())];
  const policy_kind policy = choose.one_of({policy_kind::par, policy_kind::par_nosync});
  const std::size_t n = choose.between(fewest_drawn_items, most_drawn_items);
  const key_mix keys = draw_keys(choose, std::min(8 * format_of(types.kind).key_bytes, 64));
  return {std::string(types.name) + (policy == policy_kind::par ? "/" : "_nosync/") + describe(keys) + "/" +
              std::to_string(n),
          [=] {
            return speed_result{compare_sort(sort_data(types.kind, keys, n), policy), no_cliff};
          }};
}

const case_family family("sort", draw_sort);

}  // namespace
}  // namespace bench
