// Columns of numbers with seeded random ranges, on the host and on the device.
#pragma once

#include <support/device_array.hpp>
#include <support/random.hpp>
#include <support/reference.hpp>

#include <thrust/iterator/zip_iterator.h>

#include <array>
#include <cstdint>
#include <tuple>

namespace support {

__extension__ using i128 = __int128;

/// The seed picks the kind of range too. It works on bits, so floats get NaNs, infinities and both zeros.
template <class Field>
std::vector<Field> random_field(std::size_t size, std::uint64_t seed) {
  __extension__ using word = unsigned __int128;
  constexpr unsigned width = 8 * sizeof(Field);
  constexpr word sign = word{1} << (width - 1);
  random_words random(seed);
  const auto any = [&] { return word{random.next()} << 64U | random.next(); };
  const std::uint64_t kind = random.below(8);
  const word base = any();
  const word mask = ~word{0} >> (127 - random.below(width));
  const std::uint64_t shift = random.below(width);
  const std::array<word, 6> extremes = {0, 1, sign - 1, sign, sign + 1, ~word{0}};
  const std::array<word, 3> few = {any(), any(), any()};

  std::vector<Field> field(size);
  for (std::size_t i = 0; i < size; ++i) {
    const std::array<word, 8> kinds = {base,
                                       extremes[random.below(extremes.size())],
                                       few[random.below(few.size())],
                                       word{random.below(5)} - 2,
                                       base + (any() & mask),
                                       base + (word{random.below(11)} << shift),
                                       word{i / 9},
                                       any()};
    std::memcpy(static_cast<void*>(&field[i]), &kinds[kind], sizeof(Field));
  }
  return field;
}

template <class... Fields>
struct columns {
  static columns random(std::size_t size, std::uint64_t seed) {
    random_words seeds(seed);
    return {std::tuple<std::vector<Fields>...>{random_field<Fields>(size, seeds.next())...}};
  }

  [[nodiscard]] std::size_t size() const { return std::get<0>(fields).size(); }

  /// What `std::stable_sort` makes of the positions of each segment.
  [[nodiscard]] std::vector<std::uint32_t> sorted_order(const segments& parts, bool descending) const {
    const auto precedes = [&](std::size_t a, std::size_t b) {
      int sign = 0;
      const auto compare = [&](const auto& field) {
        if (sign == 0)
          sign = reference::precedes(field[a], field[b]) ? -1 : int{reference::precedes(field[b], field[a])};
      };
      std::apply([&](const auto&... field) { (compare(field), ...); }, fields);
      return descending ? sign > 0 : sign < 0;
    };
    std::vector<std::uint32_t> order = positions<std::uint32_t>(size());
    for (const segment& part : parts)
      std::stable_sort(order.data() + part.begin, order.data() + part.end, precedes);
    return order;
  }

  std::tuple<std::vector<Fields>...> fields;
};

template <class... Fields>
struct device_columns {
  explicit device_columns(const columns<Fields...>& from)
      : device_columns(from, std::index_sequence_for<Fields...>()) {}

  [[nodiscard]] auto begin() const {
    return std::apply([](const auto&... array) { return thrust::make_zip_iterator(array.begin()...); },
                      arrays);
  }
  [[nodiscard]] auto end() const { return begin() + static_cast<std::ptrdiff_t>(std::get<0>(arrays).size()); }

  /// For fields of different types.
  void write(const columns<Fields...>& from) {
    (std::get<device_array<Fields>>(arrays).write(std::get<std::vector<Fields>>(from.fields)), ...);
  }

  /// Each column holds the bits of `unsorted` in this order.
  void expect(const columns<Fields...>& unsorted, const std::vector<std::uint32_t>& order) const {
    expect(unsorted, order, std::index_sequence_for<Fields...>());
  }

  std::tuple<device_array<Fields>...> arrays;

 private:
  template <std::size_t... Columns>
  device_columns(const columns<Fields...>& from, std::index_sequence<Columns...> /*all*/)
      : arrays(std::get<Columns>(from.fields)...) {}

  template <std::size_t... Columns>
  void expect(const columns<Fields...>& unsorted, const std::vector<std::uint32_t>& order,
              std::index_sequence<Columns...> /*all*/) const {
    for (const testing::AssertionResult& result :
         {holds(std::get<Columns>(arrays), reference::gather(order, std::get<Columns>(unsorted.fields)))...})
      EXPECT_TRUE(result);
  }
};

}  // namespace support
