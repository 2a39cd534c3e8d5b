#include "select/data.hpp"

#include "harness/kernels.cuh"
#include "harness/random.hpp"

namespace bench {
namespace {

bool is_in_place(select_kind kind) {
  return kind == select_kind::remove_if || kind == select_kind::stable_partition ||
         kind == select_kind::unique;
}

bool has_runs(select_kind kind) {
  return (kind >= select_kind::unique && kind <= select_kind::reduce_by_key) ||
         kind == select_kind::reduce_points_by_key;
}

std::size_t words_of_item(select_kind kind) {
  if (kind == select_kind::bounding_box) return 4;
  return kind == select_kind::reduce_u64 || kind == select_kind::copy_if_u64 ? 2 : 1;
}

std::size_t second_words(const select_input& input, std::size_t n) {
  switch (input.kind) {
    case select_kind::inner_product:
    case select_kind::copy_if_stencil:
    case select_kind::compact:
    case select_kind::unique_by_key_copy:
    case select_kind::reduce_by_key:
    case select_kind::copy_if_zip:
      return n;
    case select_kind::reduce_points_by_key:
      return 4 * n;
    case select_kind::sum_head_flags:
      return n / 4 + 1;
    case select_kind::lower_bound:
      return n * input.shape / 1024 + 1;
    default:
      return 0;
  }
}

/// Runs begin at a random place in each stretch of `mean` items.
__device__ u32 run_at(std::size_t i, u32 mean) {
  return static_cast<u32>(i / mean + (i % mean >= random_bits(i / mean) % mean ? 1 : 0));
}

void fill_first(u32* in, std::size_t n, const select_input& input) {
  const bool sorted = input.kind == select_kind::lower_bound;
  const u32 mean_run = has_runs(input.kind) ? input.shape : 0;
  for_each_index(n * words_of_item(input.kind), [=] __device__(std::size_t i) {
    const auto bits = static_cast<u32>(random_bits(i));
    in[i] = sorted ? static_cast<u32>(4 * i + bits % 4) : mean_run != 0 ? run_at(i, mean_run) : bits;
  });
}

void fill_second(const select_job& job, const select_input& input) {
  const std::size_t words = second_words(input, job.n);
  for_each_index(words, [=] __device__(std::size_t i) {
    u32 word = static_cast<u32>(random_bits(i, 1));
    if (job.kind == select_kind::copy_if_stencil || job.kind == select_kind::compact)
      word = word < job.threshold ? 1 : 0;
    if (job.kind == select_kind::lower_bound) {
      const double place = input.sorts_needles ? (i + random_fraction(i)) / words : random_fraction(i, 1);
      word = static_cast<u32>(place * 4 * job.n);
    }
    if (job.kind == select_kind::sum_head_flags) {
      word = 0;
      for (int byte = 0; byte < 4; ++byte) word |= ((4 * i + byte) % input.shape == 0 ? 1U : 0U) << 8 * byte;
    }
    job.second[i] = word;
  });
}

void fill_bounds(u32* begins, u32* ends, std::size_t segments, u32 length, u32 pitch, std::size_t n) {
  for_each_index(segments + 1, [=] __device__(std::size_t s) {
    begins[s] = static_cast<u32>(min(s * pitch, n));
    ends[s] = static_cast<u32>(min(s * pitch + length, n));
  });
}

u64 digest_of(const u32* words, std::size_t count) {
  return sum_over(count, [=] __device__(std::size_t i) { return scramble(i << 32U | words[i]); });
}

}  // namespace

select_data::select_data(const select_input& input, std::size_t n) : input_(input) {
  const auto words = [](std::size_t count) { return buffer((count + 1) * sizeof(u32)); };
  const u32 pitch = input.pitch != 0 ? input.pitch : input.shape;
  const std::size_t segments = input.kind >= select_kind::sum_offsets ? (n + pitch - 1) / pitch : 0;
  const std::size_t second = second_words(input, n);
  in_ = words(n * words_of_item(input.kind));
  second_ = words(second);
  out_ = words(input.kind == select_kind::lower_bound ? second : n * words_of_item(input.kind));
  second_out_ = words(std::max(n, second));
  begins_ = words(segments);
  ends_ = words(segments);
  job_ = {input.kind,
          n,
          in_.data<u32>(),
          second_.data<u32>(),
          out_.data<u32>(),
          second_out_.data<u32>(),
          static_cast<u32>(std::min(input.shape, 100U) / 100.0 * ~0U),
          input.kind == select_kind::lower_bound ? second : segments,
          begins_.data<u32>(),
          ends_.data<u32>()};
  fill_first(job_.in, n, input);
  fill_second(job_, input);
  fill_bounds(begins_.data<u32>(), ends_.data<u32>(), segments, input.shape, pitch, n);
}

void select_data::prepare() const {
  if (is_in_place(job_.kind)) return fill_first(job_.in, job_.n, input_);
  // A call without outputs should not pay for writing back a cache full of spoilt ones.
  if (written(1).first == 0) return;
  check(cudaMemsetAsync(out_.data(), 0xA5, out_.size(), main_stream()));
  check(cudaMemsetAsync(second_out_.data(), 0xA5, second_out_.size(), main_stream()));
}

select_data::output_words select_data::written(u64 result) const {
  switch (job_.kind) {
    case select_kind::copy_if:
    case select_kind::copy_if_stencil:
    case select_kind::compact:
    case select_kind::remove_if:
    case select_kind::unique:
    case select_kind::unique_copy:
      return {result, 0};
    case select_kind::partition_copy:
      return {result, job_.n - result};
    case select_kind::stable_partition:
      return {job_.n, 0};
    case select_kind::unique_by_key_copy:
    case select_kind::reduce_by_key:
    case select_kind::copy_if_zip:
      return {result, result};
    case select_kind::copy_if_u64:
      return {2 * result, 0};
    case select_kind::reduce_points_by_key:
      return {result, 4 * result};
    default:
      return {job_.others, 0};
  }
}

u64 select_data::digest(u64 result) const {
  const output_words words = written(result);
  const u32* const out = is_in_place(job_.kind) ? job_.in : job_.out;
  if (words.first > std::max(in_.size(), out_.size()) / sizeof(u32)) return 0;
  return scramble(result) + digest_of(out, words.first) + 3 * digest_of(job_.second_out, words.second);
}

std::size_t select_data::bytes_moved(u64 result) const {
  const output_words words = written(result);
  std::size_t read = job_.n * words_of_item(job_.kind) + second_words(input_, job_.n);
  if (job_.kind == select_kind::sum_offsets) read += job_.others;
  if (job_.kind == select_kind::sum_ranges) read = job_.others * (input_.shape + 2);
  return (read + words.first + words.second) * sizeof(u32);
}

}  // namespace bench
