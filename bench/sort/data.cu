#include "harness/kernels.cuh"
#include "sort/data.hpp"

#include <type_traits>

namespace bench {
namespace {

// An array of unsigned words whose width is known only at run time. With a width of 0 it reads as zeros.
struct word_array {
  void* words;
  int bytes;

  __device__ u128 load(std::size_t i) const {
    if (bytes == 16) return static_cast<const u128*>(words)[i];
    if (bytes == 8) return static_cast<const u64*>(words)[i];
    if (bytes == 4) return static_cast<const u32*>(words)[i];
    if (bytes == 2) return static_cast<const u16*>(words)[i];
    return bytes == 1 ? static_cast<const u8*>(words)[i] : 0;
  }

  __device__ void store(std::size_t i, u128 word) const {
    if (bytes == 16) static_cast<u128*>(words)[i] = word;
    if (bytes == 8) static_cast<u64*>(words)[i] = static_cast<u64>(word);
    if (bytes == 4) static_cast<u32*>(words)[i] = static_cast<u32>(word);
    if (bytes == 2) static_cast<u16*>(words)[i] = static_cast<u16>(word);
    if (bytes == 1) static_cast<u8*>(words)[i] = static_cast<u8>(word);
  }
};

__device__ u64 hash(u128 word) {
  return scramble(static_cast<u64>(word) ^ scramble(static_cast<u64>(word >> 64)));
}

// Summed over all pairs, this is the same for two arrays only if each segment holds the same pairs in both.
// With `demand_order`, each pair that is out of its stable order spoils the sum.
struct fingerprint_term {
  sort_format format;
  word_array keys, values, segment_of;
  bool demand_order;

  __device__ u128 rank(u128 key) const {
    const u128 sign = u128{1} << (8 * format.key_bytes - 1);
    const u128 magnitude = key & (sign - 1);
    if (format.floating) key = key == magnitude ? sign + magnitude : sign - magnitude;
    return format.descending ? ~key : key;
  }

  __device__ bool is_out_of_order(std::size_t i) const {
    if (i == 0 || segment_of.load(i - 1) != segment_of.load(i)) return false;
    const u128 before = rank(keys.load(i - 1));
    const u128 here = rank(keys.load(i));
    return before > here || (before == here && values.load(i - 1) > values.load(i));
  }

  __device__ u64 operator()(std::size_t i) const {
    const u64 pair = hash(hash(keys.load(i)) ^ values.load(i) ^ segment_of.load(i) << 32);
    return pair + (demand_order && is_out_of_order(i) ? 1 : 0);
  }
};

// A key of 128 bits has the mix in its high half, and the mix at another position in its low one.
void make_keys(word_array keys, key_mix mix, std::size_t n) {
  const int bits = std::min(8 * keys.bytes, 64);
  for_each_index(n, [=] __device__(std::size_t i) {
    const u128 key = mix(i, n, bits);
    keys.store(i, keys.bytes == 16 ? key << 64 | mix(n - 1 - i, n, bits) : key);
  });
}

void make_pairs(word_array keys, word_array values, word_array input_keys, std::size_t n) {
  for_each_index(n, [=] __device__(std::size_t i) {
    keys.store(i, input_keys.load(i));
    values.store(i, i);
  });
}

void find_segments(u32* segment_of, std::size_t n, const u32* offsets, u32 segments) {
  for_each_index(n, [=] __device__(std::size_t i) {
    u32 low = 0;
    for (u32 high = segments; high - low > 1;) {
      const u32 middle = (low + high) / 2;
      (offsets[middle] <= i ? low : high) = middle;
    }
    segment_of[i] = low;
  });
}

}  // namespace

sort_format format_of(sort_kind kind) {
  return with_sort_types(kind, [](auto types) {
    using key = typename decltype(types)::key;
    using value = typename decltype(types)::value;
    sort_format format{sizeof(key), 0, std::is_floating_point_v<key>, decltype(types)::descending};
    if constexpr (!std::is_void_v<value>) format.value_bytes = sizeof(value);
    return format;
  });
}

sort_data::sort_data(sort_kind kind, const key_mix& keys, std::size_t n, std::size_t capacity)
    : format_(format_of(kind)),
      input_keys_(n * format_.key_bytes),
      keys_(capacity * format_.key_bytes),
      values_(capacity * format_.value_bytes),
      spare_keys_(n * format_.key_bytes),
      spare_values_(n * format_.value_bytes),
      job_{kind, n, keys_.data(), values_.data(), spare_keys_.data(), spare_values_.data()} {
  make_keys({input_keys_.data(), format_.key_bytes}, keys, n);
  restore_input();
  input_fingerprint_ = fingerprint(false);
}

sort_data::sort_data(const std::vector<u32>& offsets, const key_mix& keys)
    : sort_data(sort_kind::pairs_u32, keys, offsets.back()) {
  offsets_ = buffer(offsets);
  segment_of_ = buffer(job_.n * sizeof(u32));
  find_segments(segment_of_.data<u32>(), job_.n, offsets_.data<u32>(), static_cast<u32>(offsets.size() - 1));
  input_fingerprint_ = fingerprint(false);
}

sort_job sort_data::part(std::size_t begin, std::size_t end) const {
  const std::size_t key_offset = begin * format_.key_bytes;
  const std::size_t value_offset = begin * format_.value_bytes;
  return {job_.kind,
          end - begin,
          keys_.data() + key_offset,
          values_.data() + value_offset,
          spare_keys_.data() + key_offset,
          spare_values_.data() + value_offset};
}

void sort_data::copy_back(const sort_job& sorted) const {
  copy_bytes(sorted.keys, sorted.spare_keys, sorted.n * format_.key_bytes);
  copy_bytes(sorted.values, sorted.spare_values, sorted.n * format_.value_bytes);
}

workload sort_data::work() const {
  return {[this] { restore_input(); }, [this] { return fingerprint(true) == input_fingerprint_; }};
}

void sort_data::restore_input() const {
  make_pairs({job_.keys, format_.key_bytes}, {job_.values, format_.value_bytes},
             {input_keys_.data(), format_.key_bytes}, job_.n);
}

u64 sort_data::fingerprint(bool demand_order) const {
  const word_array keys{job_.keys, format_.key_bytes};
  const word_array values{job_.values, format_.value_bytes};
  const word_array segment_of{segment_of_.data(), segment_of_.size() == 0 ? 0 : 4};
  return sum_over(job_.n, fingerprint_term{format_, keys, values, segment_of, demand_order});
}

}  // namespace bench
