// Hands out the parts of a workspace.
#pragma once

#include <thrustx/detail/gpu/error.hpp>
#include <thrustx/detail/memory/alignment.hpp>
#include <thrustx/workspace.hpp>

namespace pprim::detail {
inline namespace PPRIM_VERSION_NAMESPACE {

/// A part that comes back out of turn becomes free together with the last of the others.
struct workspace_stack {
  workspace memory;
  std::size_t top = 0;  // counted from the first aligned byte
  std::size_t parts = 0;

  /// Aligned to `scratch_alignment`.
  void* take(std::size_t bytes) {
    const std::size_t size = memory.data != nullptr ? memory.bytes : 0;
    const std::size_t start = padding_before(memory.data) + top;
    if (start + aligned_size(bytes) > size) {
      // The figure holds for any alignment, since the user's next workspace may lie elsewhere.
      throw out_of_memory("pprim: the call needs a workspace of %zu bytes, and this one has %zu",
                          top + aligned_size(bytes) + scratch_alignment - 1, size);
    }
    top += aligned_size(bytes);
    ++parts;
    return static_cast<std::byte*>(memory.data) + start;
  }

  void give_back(const void* data, std::size_t bytes) noexcept {
    const std::byte* end = static_cast<std::byte*>(memory.data) + padding_before(memory.data) + top;
    if (static_cast<const std::byte*>(data) + aligned_size(bytes) == end) top -= aligned_size(bytes);
    if (--parts == 0) top = 0;
  }
};

}  // namespace PPRIM_VERSION_NAMESPACE
}  // namespace pprim::detail
