// The random choices behind one case of a search, and the name that repeats them.
#pragma once

#include "harness/random.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace bench {

/// The seed that draws a case of a family, and then one for each mutation. Its name is like `sort.17.4.9`.
struct lineage {
  std::string family;
  std::vector<u32> seeds;

  /// Throws std::invalid_argument for anything but such a name.
  static lineage named(std::string_view name) {
    lineage found{std::string(name.substr(0, name.find('.'))), {}};
    const char* const end = name.data() + name.size();
    const char* next = name.data() + found.family.size();
    while (next != end && *next == '.') {
      const auto read = std::from_chars(next + 1, end, found.seeds.emplace_back());
      if (read.ec != std::errc()) break;
      next = read.ptr;
    }
    if (next != end || found.seeds.empty())
      throw std::invalid_argument("'" + std::string(name) + "' names no case; one looks like sort.17.4");
    return found;
  }

  [[nodiscard]] std::string name() const {
    std::string text = family;
    for (const u32 seed : seeds) text += "." + std::to_string(seed);
    return text;
  }
};

/// Each choice takes the next gene, a fraction. A family makes the same choices in the same order every time,
/// so that a mutation leaves the others as they were.
class genes {
 public:
  static constexpr std::size_t count = 12;

  explicit genes(const lineage& origin) {
    for (std::size_t gene = 0; gene < count; ++gene)
      fractions_[gene] = random_fraction(origin.seeds[0], gene);
    std::for_each(origin.seeds.begin() + 1, origin.seeds.end(), [&](u32 seed) { mutate(seed); });
  }

  double fraction() { return fractions_.at(next_++); }

  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  std::size_t below(std::size_t bound) {
    return static_cast<std::size_t>(fraction() * static_cast<double>(bound));
  }

  /// From `least` through `most`, with each magnitude equally common.
  std::size_t between(std::size_t least, std::size_t most) {
    const auto low = static_cast<double>(least);
    const double drawn = low * std::pow((static_cast<double>(most) + 1) / low, fraction());
    return std::clamp(static_cast<std::size_t>(drawn), least, most);
  }

  /// The same, but 0 in half of the cases.
  std::size_t none_or_up_to(std::size_t most) {
    const double exponent = 2 * fraction() - 1;
    return exponent < 0 ? 0 : static_cast<std::size_t>(std::pow(static_cast<double>(most), exponent));
  }

 private:
  // One gene is drawn anew, and another moves a little: the edge of a cliff is often near.
  void mutate(u32 seed) {
    constexpr double widest_step = 0.1;
    fractions_[random_bits(seed, count) % count] = random_fraction(seed, count + 1);
    double& moved = fractions_[random_bits(seed, count + 2) % count];
    moved = std::clamp(moved + widest_step * (random_fraction(seed, count + 3) - 0.5), 0.0, 0.999999);
  }

  std::array<double, count> fractions_{};
  std::size_t next_ = 0;
};

}  // namespace bench
