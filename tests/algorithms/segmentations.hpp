// Ways to cut an array into segments, on the host and on the device.
#pragma once

#include <support/device_array.hpp>
#include <support/random.hpp>
#include <support/reference.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

struct segmentation {
  std::string name;
  support::segments parts;
  std::size_t array_size;
};

enum class gaps : std::uint8_t { none, between_segments };

/// Leaves some items before the first segment and after the last.
inline segmentation lay_out(const std::string& name, const std::vector<std::size_t>& lengths, gaps spacing) {
  support::random_words random(lengths.size());
  support::segments parts;
  std::size_t position = 5;
  for (const std::size_t length : lengths) {
    parts.push_back({position, position + length});
    position += length;
    if (spacing == gaps::between_segments) position += random.below(4);
    // One gap is longer than a tile of wide items.
    if (spacing == gaps::between_segments && parts.size() == lengths.size() / 2) position += 2500;
  }
  return {name, parts, position + 11};
}

/// Random lengths that add up to at least `items`.
inline std::vector<std::size_t> lengths_between(std::size_t least, std::size_t most, std::size_t items) {
  support::random_words random(most);
  std::vector<std::size_t> lengths;
  for (std::size_t total = 0; total < items; total += lengths.back()) {
    lengths.push_back(least + random.below(most - least + 1));
  }
  return lengths;
}

/// From no segment to one that holds nearly everything. The larger ones have about `items` items.
inline std::vector<segmentation> segmentations(std::size_t items, gaps spacing) {
  std::vector<std::size_t> mostly_empty(6000);
  mostly_empty[1] = 3;
  mostly_empty[3000] = items / 8;
  mostly_empty[3002] = 1;

  std::vector<std::size_t> short_among_empty(600);
  for (const std::size_t i : {0, 70, 71, 200, 264, 500}) short_among_empty[i] = 1 + i % 7;

  std::vector<std::size_t> mix = lengths_between(0, 40, items / 16);
  mix[mix.size() / 3] = items / 2;
  mix[mix.size() / 2] = 3000;
  mix.back() = items / 4;

  return {lay_out("no segments", {}, spacing),
          lay_out("only empty segments", {0, 0, 0}, spacing),
          lay_out("a few items", {1, 0, 7, 2, 0}, spacing),
          lay_out("mostly empty segments", mostly_empty, spacing),
          lay_out("short segments among empty ones", short_among_empty, spacing),
          lay_out("tiny segments", lengths_between(0, 4, items / 8), spacing),
          lay_out("small segments", lengths_between(4, 70, items / 4), spacing),
          lay_out("medium segments", lengths_between(100, 6500, items / 2), spacing),
          lay_out("seven huge segments", lengths_between(items / 8, items / 6, items), spacing),
          lay_out("one segment with nearly everything", {2, items, 0, 1}, spacing),
          lay_out("a mix", mix, spacing)};
}

inline segmentation in_rows(std::size_t count, std::size_t length, std::size_t pitch) {
  support::segments parts;
  for (std::size_t row = 0; row < count; ++row) parts.push_back({row * pitch, (row * pitch) + length});
  // The array ends with its last row, not with that row's padding.
  return {std::to_string(count) + " rows of " + std::to_string(length) + ", pitch " + std::to_string(pitch),
          parts, parts.empty() ? 0 : parts.back().end};
}

/// The first `count` items of a longer array.
inline segmentation prefix(std::size_t count, std::size_t array_size) {
  return {std::to_string(count) + " items of " + std::to_string(array_size), support::whole(count),
          array_size};
}

template <class Offset>
std::vector<Offset> begins_of(const segmentation& cut) {
  std::vector<Offset> begins;
  begins.reserve(cut.parts.size());
  for (const support::segment& part : cut.parts) begins.push_back(static_cast<Offset>(part.begin));
  return begins;
}

template <class Offset>
std::vector<Offset> ends_of(const segmentation& cut) {
  std::vector<Offset> ends;
  ends.reserve(cut.parts.size());
  for (const support::segment& part : cut.parts) ends.push_back(static_cast<Offset>(part.end));
  return ends;
}

/// For segments without gaps.
template <class Offset>
std::vector<Offset> offsets_of(const segmentation& cut) {
  std::vector<Offset> offsets = begins_of<Offset>(cut);
  offsets.push_back(static_cast<Offset>(cut.parts.empty() ? 0 : cut.parts.back().end));
  return offsets;
}

/// Offsets that leave the array on both sides, and what they mean once clamped.
struct stray_offsets {
  std::vector<int> offsets;
  segmentation clamped;
};

inline stray_offsets offsets_out_of_range(std::size_t array_size) {
  const auto size = static_cast<int>(array_size);
  return {{INT32_MIN, -7, 10, size / 2, size + 1, INT32_MAX},
          {"clamped offsets",
           {{0, 0}, {0, 10}, {10, array_size / 2}, {array_size / 2, array_size}, {array_size, array_size}},
           array_size}};
}

/// Offsets that descend. The results are open, but no access may leave the arrays, and the call must end.
inline std::vector<std::vector<int>> offsets_that_descend(std::size_t array_size) {
  const auto size = static_cast<int>(array_size);
  std::vector<int> falling(100);
  for (std::size_t i = 0; i < falling.size(); ++i) falling[i] = size - (static_cast<int>(i) * (size / 100));
  return {{size, 0},
          falling,
          {0, size, 0, size, 0, size, 0, size, 3, size / 2, -1, size + 1},
          support::random_below<int>(12, array_size, 1),
          support::random_below<int>(200, 300, 2)};
}
