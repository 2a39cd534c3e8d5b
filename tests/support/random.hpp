// Seeded inputs, the same on every platform.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace support {

/// The SplitMix64 generator. The standard library's distributions differ between its implementations.
class random_words {
 public:
  explicit random_words(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t word = state_ += 0x9E3779B97F4A7C15;
    word = (word ^ (word >> 30U)) * 0xBF58476D1CE4E5B9;
    word = (word ^ (word >> 27U)) * 0x94D049BB133111EB;
    return word ^ (word >> 31U);
  }
  std::uint64_t below(std::uint64_t bound) { return next() % bound; }
  /// Above 0, and at most 1.
  double fraction() { return static_cast<double>((next() >> 11U) + 1) * 0x1p-53; }

 private:
  std::uint64_t state_;
};

/// Whole numbers from 0 to `bound - 1`.
template <class T>
std::vector<T> random_below(std::size_t size, std::uint64_t bound, std::uint64_t seed) {
  random_words random(seed);
  std::vector<T> items(size);
  for (T& item : items) item = static_cast<T>(random.below(bound));
  return items;
}

void fill_with_random_bits(void* bytes, std::size_t size, std::uint64_t seed);

/// Items whose every bit is random.
template <class T>
std::vector<T> random_bits(std::size_t size, std::uint64_t seed) {
  std::vector<T> items(size);
  fill_with_random_bits(items.data(), size * sizeof(T), seed);
  return items;
}

/// 0, 1, 2 and so on: as the values of a sort, they show whether it was stable.
template <class T>
std::vector<T> positions(std::size_t size) {
  std::vector<T> items(size);
  for (std::size_t i = 0; i < size; ++i) items[i] = static_cast<T>(i);
  return items;
}

}  // namespace support
