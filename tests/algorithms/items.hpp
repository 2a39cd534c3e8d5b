// Items and operators that expose the mistakes of a scan.
#pragma once

#include <support/device_array.hpp>
#include <support/random.hpp>

#include <cuda_runtime.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

/// The map from x to `factor * x + offset`. With odd factors, a composition forgets none of its maps.
struct affine {
  u32 factor;
  u32 offset;
};

/// Associative, and not commutative.
struct compose {
  __host__ __device__ affine operator()(affine first, affine then) const {
    return {first.factor * then.factor, (first.offset * then.factor) + then.offset};
  }
};

inline std::vector<affine> random_maps(std::size_t size, u64 seed) {
  std::vector<affine> maps = support::random_bits<affine>(size, seed);
  for (affine& map : maps) map.factor |= 1U;
  return maps;
}

/// An item of any size, aligned only to its words.
template <class Word, int Words>
struct record {
  Word words[Words];
};

struct add_words {
  template <class Word, int Words>
  __host__ __device__ record<Word, Words> operator()(record<Word, Words> sum,
                                                     const record<Word, Words>& item) const {
    for (int i = 0; i < Words; ++i) sum.words[i] += item.words[i];
    return sum;
  }
};

/// A number whose assignment checks that its target was constructed, and whose copies check their source.
/// A failed check spoils the number for good. Zeros and dirt do not bear the seal.
class checked_number {
 public:
  __host__ __device__ explicit checked_number(u32 value = 0) : value_(value) {}
  // NOLINTNEXTLINE(modernize-use-equals-default): it must not be trivial
  __host__ __device__ checked_number(const checked_number& other)
      : value_(other.value_), seal_(other.seal_) {}
  __host__ __device__ checked_number& operator=(const checked_number& other) {  // NOLINT(*-self-assignment)
    value_ = other.value_;
    seal_ = seal_ == genuine ? other.seal_ : spoilt;
    return *this;
  }

  __host__ __device__ checked_number operator+(const checked_number& other) const {
    checked_number sum(value_ + other.value_);
    if (seal_ != genuine || other.seal_ != genuine) sum.seal_ = spoilt;
    return sum;
  }
  __host__ __device__ bool operator==(const checked_number& other) const { return value_ == other.value_; }
  __host__ __device__ bool operator<(const checked_number& other) const { return value_ < other.value_; }
  [[nodiscard]] __host__ __device__ u32 value() const { return value_; }

 private:
  static constexpr u32 genuine = 0xB0117;
  static constexpr u32 spoilt = 0xBAD;

  u32 value_;
  u32 seal_ = genuine;
};

/// Outputs must hold such numbers beforehand too, as they are assigned to.
inline std::vector<checked_number> checked_numbers(const std::vector<u32>& values) {
  return {values.begin(), values.end()};
}

/// A sum that knows which items it stands for. Neither zeros nor dirt bear the seal.
struct stretch {
  static constexpr u32 genuine = 0x5EA1ED;

  u32 first;
  u32 last;
  u32 items;
  u32 seal;
};

/// Comes before every item.
inline constexpr stretch init_stretch{0, 0, 1000, stretch::genuine};

/// Items that count up from 1, or down to it for a scan that runs backward.
inline std::vector<stretch> numbered_stretches(std::size_t size, bool backward = false) {
  std::vector<stretch> items(size);
  for (std::size_t i = 0; i < size; ++i) {
    const auto number = static_cast<u32>(backward ? size - i : i + 1);
    items[i] = {number, number, 1, stretch::genuine};
  }
  return items;
}

struct join {
  __host__ __device__ stretch operator()(const stretch& left, const stretch& right) const {
    return {left.first, right.last, left.items + right.items, stretch::genuine};
  }
};

/// Reports operands that are padding or out of order, even if the scan throws their sum away.
struct watchful_join {
  static constexpr u32 saw_padding = 1;
  static constexpr u32 saw_disorder = 2;

  __host__ __device__ stretch operator()(const stretch& left, const stretch& right) const {
    if (left.seal != stretch::genuine || right.seal != stretch::genuine) {
      *complaint = saw_padding;
    } else if (left.last >= right.first) {
      *complaint = saw_disorder;
    }
    return join{}(left, right);
  }

  u32* complaint;
};

/// Hands out a `watchful_join`, and fails the test at the end of its scope if that has complained.
class operand_watch {
 public:
  operand_watch() = default;
  operand_watch(const operand_watch&) = delete;
  operand_watch& operator=(const operand_watch&) = delete;
  ~operand_watch() {
    u32 complaint = 0;
    EXPECT_EQ(cudaMemcpy(&complaint, complaint_.begin(), sizeof complaint, cudaMemcpyDeviceToHost),
              cudaSuccess);
    EXPECT_NE(complaint, watchful_join::saw_padding)
        << "an operand was neither an item, the init nor a result";
    EXPECT_NE(complaint, watchful_join::saw_disorder) << "two operands were out of order";
  }

  [[nodiscard]] watchful_join op() const { return {complaint_.begin()}; }

 private:
  support::device_array<u32> complaint_{std::vector<u32>{0}};
};

struct counted_read {
  u8* reads;

  __host__ __device__ u32 operator()(u32 position) const {
    ++reads[position];
    return position;
  }
};

/// Hands out an iterator over the numbers from 0, and counts how often each is read.
class read_watch {
 public:
  explicit read_watch(std::size_t size) : reads_(std::vector<u8>(size, 0)) {}

  [[nodiscard]] auto positions() const {
    return thrust::make_transform_iterator(thrust::counting_iterator<u32>(0), counted_read{reads_.begin()});
  }

  [[nodiscard]] std::vector<u8> reads() const { return reads_.read(); }
  [[nodiscard]] std::size_t repeated_reads() const {
    const std::vector<u8> counts = reads();
    return static_cast<std::size_t>(
        std::count_if(counts.begin(), counts.end(), [](u8 count) { return count > 1; }));
  }

 private:
  support::device_array<u8> reads_;
};

/// `start` with the kept items written over its beginning.
template <class T>
std::vector<T> overwritten(std::vector<T> start, const std::vector<T>& kept) {
  std::copy(kept.begin(), kept.end(), start.begin());
  return start;
}

/// Keys in runs of 1 to `longest` items. Neighbouring runs differ, but a key comes back later.
inline std::vector<u32> keys_in_runs(std::size_t size, std::size_t longest, u64 seed) {
  support::random_words random(seed);
  std::vector<u32> keys(size);
  u32 key = 0;
  std::size_t left = 0;
  for (u32& slot : keys) {
    if (left == 0) {
      left = 1 + random.below(longest);
      key = (key + 1) % 3;
    }
    slot = key;
    --left;
  }
  return keys;
}
