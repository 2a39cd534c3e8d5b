#include "harness/kernels.cuh"
#include "harness/random.hpp"
#include "scan/data.hpp"

#include <type_traits>

namespace bench {
namespace {

// Item i of an input. A check computes it again, so it needs no copy of an input that was overwritten.
template <class T>
__device__ T item_at(std::size_t i, u64 array = 0) {
  if constexpr (std::is_same_v<T, affine_map>) {
    return {random_bits(i) | 1, random_bits(i, 1)};  // an odd scale forgets nothing
  } else if constexpr (std::is_floating_point_v<T>) {
    // Differences of small integers: every partial sum is exact, however it is bracketed.
    return static_cast<T>(random_bits(i + 1) % 1024) - static_cast<T>(random_bits(i) % 1024);
  } else {
    return static_cast<T>(random_bits(i, array));
  }
}

template <class Use>
auto with_item_type(scan_kind kind, Use use) {
  switch (kind) {
    case scan_kind::sum_u8:
      return use(u8{});
    case scan_kind::sum_u16:
      return use(u16{});
    case scan_kind::sum_u64:
      return use(u64{});
    case scan_kind::sum_f32:
      return use(float{});
    case scan_kind::sum_f64:
      return use(double{});
    case scan_kind::affine_maps:
      return use(affine_map{});
    default:
      return use(u32{});
  }
}

template <class T>
void fill(T* items, std::size_t n, u64 array = 0) {
  for_each_index(n, [=] __device__(std::size_t i) { items[i] = item_at<T>(i, array); });
}

// One run starts at a random place in every stretch of `run_length` keys.
void fill_keys(u32* keys, std::size_t n, u32 run_length) {
  for_each_index(n, [=] __device__(std::size_t i) {
    const u32 stretch = static_cast<u32>(i) / run_length;
    const u32 cut = static_cast<u32>(random_bits(stretch)) % run_length;
    keys[i] = stretch + (static_cast<u32>(i) % run_length >= cut ? 1 : 0);
  });
}

// A scan is right if each result follows from the one before it.
template <class T>
struct is_wrong {
  scan_kind kind;
  const T* out;
  const u32* keys;
  u32 row_length;
  u32 padding = 0;
  u64 array = 0;
  std::size_t words = 1;

  __device__ T expected(std::size_t i) const {
    if constexpr (std::is_same_v<T, affine_map>) {
      return i == 0 ? item_at<T>(i) : compose{}(out[i - 1], item_at<T>(i));
    } else if (is_exclusive(kind)) {
      const bool starts_row = row_length == 0 ? i == 0 : static_cast<u32>(i) % row_length == 0;
      return starts_row ? T{} : static_cast<T>(out[i - 1] + item_at<T>(i - 1));
    } else {
      const T item = item_at<T>(i, array);
      const T term = kind == scan_kind::transformed ? static_cast<T>(item * item) : item;
      const bool starts_run = i < words || (kind == scan_kind::by_key && keys[i] != keys[i - 1]);
      return starts_run ? term : static_cast<T>(out[i - words] + term);
    }
  }

  __device__ u64 operator()(std::size_t i) const {
    const bool is_padding = padding != 0 && static_cast<u32>(i) % row_length >= row_length - padding;
    return is_padding || out[i] == expected(i) ? 0 : 1;
  }
};

// To the checks, an array of `wide_sum`s is one of their words. Each follows from the same word of the item
// before.
std::size_t words_of(scan_kind kind) {
  if (kind == scan_kind::words_16) return 16;
  if (kind == scan_kind::words_32) return 32;
  return kind == scan_kind::words_64 ? 64 : 1;
}

void fill_input(const scan_job& job) {
  with_item_type(job.kind,
                 [&](auto item) { fill(static_cast<decltype(item)*>(job.in), job.n * words_of(job.kind)); });
}

u64 count_wrong(const scan_job& job, const scan_input& input) {
  const u64 wrong = with_item_type(job.kind, [&](auto item) {
    using type = decltype(item);
    const std::size_t words = words_of(job.kind);
    return sum_over(job.n * words, is_wrong<type>{job.kind, static_cast<type*>(job.out), job.second_in,
                                                  input.run_length, input.padding, 0, words});
  });
  if (job.kind != scan_kind::zipped) return wrong;
  return wrong + sum_over(job.n, is_wrong<u32>{job.kind, job.second_out, nullptr, 0, 0, 1});
}

}  // namespace

std::size_t item_bytes_of(scan_kind kind) {
  return words_of(kind) * with_item_type(kind, [](auto item) { return sizeof(item); });
}

scan_data::scan_data(const scan_input& input, std::size_t n, std::size_t capacity)
    : input_(input), job_{input.kind, n} {
  const std::size_t item_bytes = item_bytes_of(input.kind);
  const std::size_t in_offset = input.place == placement::off_alignment ? item_bytes : 0;
  const std::size_t out_offset = input.place == placement::output_off_alignment ? item_bytes : in_offset;
  in_ = buffer(capacity * item_bytes + in_offset);
  job_.in = job_.out = in_.data() + in_offset;
  if (input.place != placement::in_place) {
    out_ = buffer(capacity * item_bytes + out_offset);
    job_.out = out_.data() + out_offset;
  }
  fill_input(job_);

  if (input.kind == scan_kind::by_key) {
    second_in_ = buffer(n * sizeof(u32));
    fill_keys(second_in_.data<u32>(), n, input.run_length);
  } else if (input.kind == scan_kind::zipped) {
    second_in_ = buffer(n * sizeof(u32));
    second_out_ = buffer(n * sizeof(u32));
    fill(second_in_.data<u32>(), n, 1);
  }
  job_.second_in = second_in_.data<u32>();
  job_.second_out = second_out_.data<u32>();
  const std::size_t padding = input.padding == 0 ? 0 : n / input.run_length * input.padding;
  bytes_moved_ = 2 * (n - padding) * item_bytes + second_in_.size() + second_out_.size();
}

workload scan_data::work() const {
  const auto prepare = [this] {
    if (input_.place == placement::in_place) return fill_input(job_);
    check(cudaMemsetAsync(job_.out, 0x5a, job_.n * item_bytes_of(job_.kind), main_stream()));
    if (job_.second_out != nullptr) {
      check(cudaMemsetAsync(job_.second_out, 0x5a, second_out_.size(), main_stream()));
    }
  };
  return {prepare, [this] { return count_wrong(job_, input_) == 0; }};
}

}  // namespace bench
