#include "rounds.hpp"

#include <support/random.hpp>

#include <algorithm>
#include <cmath>
#include <sstream>

namespace soak {
namespace {

using support::random_words;

/// From 1 to `most`, with each order of magnitude as likely as the next.
u32 draw_size(random_words& random, u32 most) {
  return std::clamp(static_cast<u32>(std::pow(most, random.fraction())), 1U, most);
}

call draw_call(random_words& random, route way) {
  call drawn{};
  drawn.what = static_cast<algorithm>(random.below(algorithm_names.size()));
  drawn.scratch = static_cast<source>(random.below(source_names.size()));
  drawn.waits = random.below(4) == 0 && way != route::graph;
  drawn.exclusive = random.below(2) == 0;
  drawn.descending = random.below(2) == 0;
  drawn.in_place = random.below(2) == 0;
  drawn.misalignment = static_cast<u32>(random.below(2) == 0 ? 0 : random.below(misalignments));
  drawn.salt = static_cast<u32>(random.next());
  return drawn;
}

}  // namespace

round draw_round(u64 seed, u32 most_items) {
  random_words random(seed);
  round drawn{};
  drawn.seed = seed;
  drawn.size = draw_size(random, most_items + 1) - 1;
  // Most of the algorithms' methods begin at larger sizes.
  if (random.below(2) == 0) drawn.size = std::max(drawn.size, draw_size(random, most_items));
  drawn.segments = drawn.size == 0 ? 0 : draw_size(random, std::min(drawn.size, most_segments));
  drawn.shape = static_cast<support::key_shape>(
      random.below(support::usual_shapes.size() + support::hurtful_shapes.size()));
  drawn.key_bits = random.below(3) == 0 ? 64 : 32;
  drawn.way = static_cast<route>(random.below(route_names.size()));
  drawn.calls.resize(1 + random.below(most_calls));
  for (call& next : drawn.calls) next = draw_call(random, drawn.way);
  return drawn;
}

std::vector<u32> draw_offsets(const round& of) {
  random_words random(~of.seed);
  const double skew = random.below(2) == 0 ? 1 : 1 + (100 * random.fraction());
  std::vector<u32> offsets(of.segments + 1);
  for (u32& offset : offsets) offset = static_cast<u32>(of.size * std::pow(random.fraction(), skew));
  std::sort(offsets.begin(), offsets.end());
  offsets.front() = 0;
  offsets.back() = of.size;
  return offsets;
}

std::string describe(const round& drawn) {
  std::ostringstream text;
  text << "round " << drawn.seed << ": " << drawn.size << " items, " << drawn.segments << " segments, "
       << drawn.shape << " keys of " << drawn.key_bits << " bits, "
       << route_names.at(static_cast<std::size_t>(drawn.way));
  for (std::size_t i = 0; i < drawn.calls.size(); ++i) {
    text << "\n  call " << i << ": " << describe(drawn.calls[i]);
  }
  return text.str();
}

std::string describe(const call& drawn) {
  std::ostringstream text;
  text << algorithm_names.at(static_cast<std::size_t>(drawn.what))
       << (drawn.waits ? ", par, " : ", par_nosync, ")
       << source_names.at(static_cast<std::size_t>(drawn.scratch)) << ", exclusive " << drawn.exclusive
       << ", descending " << drawn.descending << ", in place " << drawn.in_place << ", misaligned by "
       << drawn.misalignment;
  return text.str();
}

}  // namespace soak
