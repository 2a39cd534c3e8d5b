// The calls of pprim's sort for one kind of key. They are the slowest part of the build, so each kind has
// a file of its own, sort_<kind>.cu.
#pragma once

#include "plan.hpp"

#include <thrustx/workspace.hpp>

namespace pprim::cudpp {

/// `Key` is an unsigned word, which serves the signed keys of its width too, or `float` or `double`.
template <class Key>
struct sort_calls {
  static std::size_t scratch_bytes(bool keys_only, std::size_t n);

  /// Stable in either direction. `values` may be null.
  static void sort(plan& on, Key* keys, unsigned* values, std::size_t n, bool descending);
};

/// An argsort of the keys by their bits under `mask`. It shares the kernels of `sort_calls<Word>`.
template <class Word>
void order_by_masked(cudaStream_t stream, workspace scratch, const Word* keys, Word mask, unsigned* order,
                     std::size_t n);

}  // namespace pprim::cudpp
