// Compaction, which moves items as plain words.
#include "policy.cuh"

#include <thrust/iterator/reverse_iterator.h>

namespace pprim::cudpp {

void compact(plan& on, void* out, std::size_t* count, const void* in, const unsigned* flags, std::size_t n) {
  with_word(on.item, [&](auto zero) {
    const auto* const items = static_cast<const decltype(zero)*>(in);
    auto* const kept = static_cast<decltype(zero)*>(out);
    if (on.backward) {
      pprim::compact(policy_of(on), n, thrust::make_reverse_iterator(items + n),
                     thrust::make_reverse_iterator(flags + n), kept, count);
    } else {
      pprim::compact(policy_of(on), n, items, flags, kept, count);
    }
  });
}

}  // namespace pprim::cudpp
