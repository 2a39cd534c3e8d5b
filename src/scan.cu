// The three scans. Their direction, and whether they are exclusive, cost no further kernels.
#include "operators.cuh"
#include "policy.cuh"

#include <thrust/scan.h>

namespace pprim::cudpp {
namespace {

template <class Layout>
void scan_within(plan& on, const Layout& layout, void* out, const void* in) {
  with_operator(on, [&](auto identity, auto op) {
    const auto* const items = static_cast<const decltype(identity)*>(in);
    auto* const sums = static_cast<decltype(identity)*>(out);
    if (on.exclusive) {
      segmented_exclusive_scan(policy_of(on), layout, items, sums, identity, op);
    } else {
      segmented_inclusive_scan(policy_of(on), layout, items, sums, op);
    }
  });
}

template <class Layout>
void scan_in_direction(plan& on, const Layout& layout, void* out, const void* in) {
  on.backward ? scan_within(on, backward(layout), out, in) : scan_within(on, layout, out, in);
}

// The commonest call has a kernel of its own, which looks for no ends of segments.
void scan_one_row_forward(plan& on, void* out, const void* in, std::size_t n) {
  with_operator(on, [&](auto identity, auto op) {
    const auto* const items = static_cast<const decltype(identity)*>(in);
    auto* const sums = static_cast<decltype(identity)*>(out);
    if (on.exclusive) {
      thrust::exclusive_scan(policy_of(on), items, items + n, sums, identity, op);
    } else {
      thrust::inclusive_scan(policy_of(on), items, items + n, sums, op);
    }
  });
}

}  // namespace

std::size_t scan_scratch_bytes(const item_type& item, std::size_t items, std::size_t segments) {
  return with_number(item, [&](auto zero) { return scan_workspace_bytes<decltype(zero)>(items, segments); });
}

void scan(plan& on, void* out, const void* in, std::size_t n, std::size_t rows) {
  if (rows == 1 && !on.backward) return scan_one_row_forward(on, out, in, n);
  scan_in_direction(on, pprim::rows(rows, n, rows == 1 ? n : on.most.pitch), out, in);
}

void segmented_scan(plan& on, void* out, const void* in, const unsigned* flags, std::size_t n) {
  scan_in_direction(on, head_flags(flags, n), out, in);
}

}  // namespace pprim::cudpp
