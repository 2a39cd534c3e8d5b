// The sort engine's entry: any layout and any iterators, on one lease.
#pragma once

#include <thrustx/detail/sort/bounds.cuh>
#include <thrustx/detail/sort/engine.cuh>
#include <thrustx/detail/sort/staging.cuh>

PPRIM_BEGIN_DETAIL
namespace sort {

template <class Layout>
inline constexpr bool is_one_array_v = std::is_same_v<Layout, layout::whole>;
template <class Count>
inline constexpr bool is_one_array_v<layout::counted<Count>> = true;

/// Refuses what a segmented sort does not take.
template <class Layout, class Keys, class Order>
constexpr bool checked_descending() {
  static_assert(layout::is_list_v<Layout>, "pprim's sorts take no head_flags or backward layout");
  static_assert(is_radix_sortable_v<value_of<Keys>, Order>,
                "this sort takes only what pprim::is_radix_sortable_v accepts");
  return is_descending_v<Order>;
}

/// Lays out all of a call's scratch.
template <class Bounds, class Arrays>
footprint<typename Arrays::types> lay_out(const device_info& device, Bounds& bounds, Arrays& arrays,
                                          bool is_segmented, void* scratch) {
  carver memory(scratch);
  bounds.take(memory);
  arrays.take(memory, bounds.list.array_size);
  return {device, bounds.list, is_segmented, memory};
}

/// Runs a sort to the end of the call.
template <class Layout, class Arrays>
void run(const call_context& call, const Layout& layout, Arrays arrays, typename Arrays::types::codec codec) {
  using types = typename Arrays::types;
  using engine_type = std::conditional_t<is_one_array_v<Layout>, array_engine<types>, segments_engine<types>>;
  if (layout.array_size() == 0) return scratch_lease(call, {}).finish();

  auto bounds = bounds_of(layout);
  const footprint<types> measured =
      sort::lay_out(call.device, bounds, arrays, engine_type::is_segmented, nullptr);
  engine_type engine(call.device, bounds.list, measured);
  bounds.load(call.device);
  const auto stage = [&]([[maybe_unused]] bool is_after) {
    if constexpr (Arrays::is_staged) {
      const launcher<staging_kernel<Arrays>> staging(call.device);
      staging.launch_early({bounds.list, arrays, is_after}, staging.blocks_for(layout.array_size()), 0,
                           call.stream);
    }
  };

  scratch_lease lease(call, measured.need());
  const footprint<types> scratch =
      measured.bytes == 0
          ? measured
          : sort::lay_out(call.device, bounds, arrays, engine_type::is_segmented, lease.bytes());
  bounds.launch(call);
  do {
    stage(false);  // writes only scratch, so its kernel is loaded in time
    engine.launch(
        {call.device, call.stream, call.wait, bounds.list, codec, arrays.words(), scratch, lease.counters()});
    stage(true);
  } while (arrays.next_round());
  lease.finish();
  engine.finish();
}

/// `values` may be `no_values`.
template <class Layout, class Keys, class Values>
void within(const call_context& call, const Layout& layout, Keys keys, Values values, bool descending) {
  const auto codec = make_codec<value_of<Keys>>(descending);
  if constexpr (std::is_same_v<Values, no_values>) {
    sort::run(call, layout, arrays_of(detail::unwrap(keys), values), codec);
  } else {
    sort::run(call, layout, arrays_of(detail::unwrap(keys), detail::unwrap(values)), codec);
  }
}

template <class Keys, class Values>
void whole(const call_context& call, std::size_t n, Keys keys, Values values, bool descending) {
  sort::within(call, layout::whole{n}, keys, values, descending);
}

template <class Layout, class Keys, class Indices>
void indices_within(const call_context& call, const Layout& layout, Keys keys, Indices indices,
                    bool descending) {
  using arrays = sorted_indices<decltype(detail::unwrap_input(keys)),
                                written_indices<decltype(detail::unwrap(indices))>>;
  sort::run(call, layout, arrays{{detail::unwrap_input(keys)}, {detail::unwrap(indices)}},
            make_codec<value_of<Keys>>(descending));
}

}  // namespace sort
PPRIM_END_DETAIL
