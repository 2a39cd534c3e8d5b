#include "fields/data.hpp"
#include "harness/kernels.cuh"
#include "sort/shapes.hpp"

namespace bench {
namespace {

struct word_maker {
  column format;
  std::size_t n;
  std::size_t segment_length;
  u64 draw;

  __device__ u64 operator()(std::size_t i) const {
    constexpr u64 now = 1'700'000'000;
    constexpr u64 month = 30 * 24 * 3600;
    const u64 random = random_bits(i, draw);
    const auto side = static_cast<u64>(cbrt(static_cast<double>(n))) + 1;
    const double real = 200 * random_fraction(i, draw) - 100;
    switch (format.shape) {
      case column_shape::positions:
        return i;
      case column_shape::reversed_positions:
        return n - i;
      case column_shape::segment_numbers:
        return i / segment_length;
      case column_shape::ids:
        return random % (n / 16 + 1);
      case column_shape::sorted_ids:
        return i / 16;
      case column_shape::skewed_ids:
        return key_maker{key_shape::zipf, 32, n}(i);
      case column_shape::few_ids:
        return random % 16;
      case column_shape::coordinates:
        return random % side - side / 2;
      case column_shape::milliseconds:
        return now * 1000 + random % (month * 1000);
      case column_shape::nanoseconds:
        return now * 1'000'000'000 + random % (month * 1'000'000'000);
      case column_shape::reals:
        return format.word_bytes == 8 ? __double_as_longlong(real)
                                      : __float_as_uint(static_cast<float>(real));
      case column_shape::random_bits:
        break;
    }
    return random;
  }
};

void fill(const buffer& to, word_maker make) {
  const int bytes = make.format.word_bytes;
  for_each_index(to.size() / bytes, [=, words = to.data()] __device__(std::size_t i) {
    const u64 word = make(i);
    memcpy(words + i * bytes, &word, bytes);
  });
}

// Depends on each half word and on its place.
u64 hash_of(const buffer& column) {
  return sum_over(column.size() / sizeof(u16), [words = column.data<u16>()] __device__(std::size_t i) {
    return scramble(i << 16 | words[i]);
  });
}

}  // namespace

table_data::table_data(table_kind kind, const std::vector<column>& columns, std::size_t n,
                       std::size_t segment_length)
    : job_{kind, n, {}, segment_length} {
  for (const column& format : columns) {
    const std::size_t bytes = n * format.words * format.word_bytes;
    columns_.emplace_back(bytes);
    job_.columns.at(inputs_.size()) = columns_.back().data();
    fill(inputs_.emplace_back(bytes), {format, n, segment_length, 10 + columns_.size()});
  }
  restore_input();
  thrust_sort(job_, {});
  sorted_fingerprint_ = fingerprint();
}

workload table_data::work() const {
  return {[this] { restore_input(); }, [this] { return fingerprint() == sorted_fingerprint_; }};
}

void table_data::restore_input() const {
  for (std::size_t i = 0; i < columns_.size(); ++i)
    copy_bytes(columns_[i].data(), inputs_[i].data(), inputs_[i].size());
}

u64 table_data::fingerprint() const {
  u64 all = 0;
  for (const buffer& column : columns_) all = scramble(all + hash_of(column));
  return all;
}

}  // namespace bench
