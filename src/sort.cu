// CUDPP's sorts, made of pprim's: a backward sort reverses ties, and version 1.1 skips high bits.
#include "failure.hpp"
#include "policy.cuh"
#include "sort_calls.hpp"

#include <algorithm>
#include <climits>
#include <limits>

namespace pprim::cudpp {

template <class Word>
struct swap_with_mirror {
  Word* keys;
  unsigned* values;
  std::size_t last;

  __host__ __device__ void operator()(std::size_t i) const {
    ::cuda::std::swap(keys[i], keys[last - i]);
    if (values != nullptr) ::cuda::std::swap(values[i], values[last - i]);
  }
};

/// Replaces each position in `order` by the value that lies there.
template <class Word>
struct gather_pair {
  const Word* keys;
  const unsigned* values;
  Word* gathered_keys;
  unsigned* order;

  __host__ __device__ void operator()(std::size_t i) const {
    const unsigned source = order[i];
    gathered_keys[i] = keys[source];
    if (values != nullptr) order[i] = values[source];
  }
};

namespace {

/// Up to here, version 1.1 sorted by the whole key, and its callers may rely on that.
constexpr std::size_t most_items_by_whole_key = 1024;

/// The whole scratch, for several steps.
class scratch_loan {
 public:
  explicit scratch_loan(plan_memory& memory)
      : memory_(memory), data_(memory.allocate(memory.scratch_bytes())) {}
  ~scratch_loan() { memory_.deallocate(data_, memory_.scratch_bytes()); }
  scratch_loan(const scratch_loan&) = delete;
  scratch_loan& operator=(const scratch_loan&) = delete;

  [[nodiscard]] char* data() const { return data_; }

 private:
  plan_memory& memory_;
  char* data_;
};

void stable_sort(plan& on, void* keys, unsigned* values, std::size_t n, bool descending) {
  with_number(on.item, [&](auto zero) {
    sort_calls<decltype(zero)>::sort(on, static_cast<decltype(zero)*>(keys), values, n, descending);
  });
}

// The scratch begins with the order. The rest serves the sort, and then holds the gathered keys.
template <class Word>
void sort_by_masked(plan& on, Word* keys, unsigned* values, Word mask, std::size_t n) {
  require(n - 1 <= std::numeric_limits<unsigned>::max());
  cudaStream_t stream = on.memory.stream();
  const scratch_loan scratch(on.memory);
  auto* const order = reinterpret_cast<unsigned*>(scratch.data());
  const std::size_t order_bytes = aligned_bytes(n, sizeof(*order));
  const workspace rest{scratch.data() + order_bytes, on.memory.scratch_bytes() - order_bytes};

  order_by_masked(stream, rest, keys, mask, order, n);
  for_each_index(on, n, gather_pair<Word>{keys, values, static_cast<Word*>(rest.data), order});
  detail::check(cudaMemcpyAsync(keys, rest.data, n * sizeof(Word), cudaMemcpyDeviceToDevice, stream),
                "pprim: copying the result");
  if (values == nullptr) return;
  detail::check(cudaMemcpyAsync(values, order, n * sizeof(*values), cudaMemcpyDeviceToDevice, stream),
                "pprim: copying the result");
}

}  // namespace

std::size_t sort_scratch_bytes(const settings& chosen, std::size_t items) {
  const std::size_t for_sort = with_number(chosen.item, [&](auto zero) {
    return sort_calls<decltype(zero)>::scratch_bytes(chosen.keys_only, items);
  });
  const bool may_skip_bits =
      chosen.algorithm == CUDPP_SORT_RADIX && !chosen.item.is_floating && items > most_items_by_whole_key;
  if (!may_skip_bits) return for_sort;
  return aligned_bytes(items, sizeof(unsigned)) +
         std::max(aligned_bytes(for_sort), aligned_bytes(items, chosen.item.bytes));
}

void sort(plan& on, void* keys, unsigned* values, std::size_t n) {
  // Equal integers cannot be told apart. Values can, and so can the two floating-point zeros.
  const bool reverses_ties = on.backward && (values != nullptr || on.item.is_floating);
  stable_sort(on, keys, values, n, on.backward && !reverses_ties);
  if (!reverses_ties) return;
  with_word(on.item, [&](auto zero) {
    using word = decltype(zero);
    for_each_index(on, n / 2, swap_with_mirror<word>{static_cast<word*>(keys), values, n - 1});
  });
}

void sort_by_low_bits(plan& on, void* keys, unsigned* values, int key_bits, std::size_t n) {
  const std::size_t bits = (static_cast<std::size_t>(key_bits) + 3) / 4 * 4;
  if (on.item.is_floating || n <= most_items_by_whole_key || bits >= CHAR_BIT * on.item.bytes) {
    return stable_sort(on, keys, values, n, false);
  }
  with_word(on.item, [&](auto zero) {
    using word = decltype(zero);
    sort_by_masked(on, static_cast<word*>(keys), values, static_cast<word>((word{1} << bits) - 1), n);
  });
}

}  // namespace pprim::cudpp
