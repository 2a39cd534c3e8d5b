// Scratch memory that the caller owns.
#pragma once

#ifndef PPRIM_NO_SYSTEM_HEADER
#pragma GCC system_header
#endif
#include <thrustx/detail/prologue.hpp>

#include <thrustx/detail/config.hpp>

#include <cstddef>

namespace pprim {
inline namespace PPRIM_VERSION_NAMESPACE {

/// Device memory for `pprim::par(pprim::workspace{data, bytes})`, whose calls allocate nothing else.
///
/// - It may be dirty and unaligned, and nothing in it has to last from one call to the next.
/// - It serves one stream, and one host thread, at a time. It must live until the work has ended; for a
///   captured graph, until the last replay has.
/// - A call of pprim's that finds it too small changes no data, and throws a `std::bad_alloc` that says how
///   many bytes it needs. `<thrustx/workspace_bytes.cuh>` gives that size beforehand. Only a sort by several
///   fields first tries a slower way that needs less.
/// - Thrust's other algorithms take their temporaries from it too, but have no query.
struct workspace {
  void* data = nullptr;
  std::size_t bytes = 0;
};

}  // namespace PPRIM_VERSION_NAMESPACE
}  // namespace pprim

#include <thrustx/detail/epilogue.hpp>
