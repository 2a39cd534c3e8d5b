// The work behind the C functions. Arguments have been checked, and the plan's context is current.
#pragma once

#include "plan.hpp"

namespace pprim::cudpp {

/// For scans, reductions, compactions and sparse products.
std::size_t scan_scratch_bytes(const item_type& item, std::size_t items, std::size_t segments);
std::size_t sort_scratch_bytes(const settings& chosen, std::size_t items);

void scan(plan& on, void* out, const void* in, std::size_t n, std::size_t rows);
void segmented_scan(plan& on, void* out, const void* in, const unsigned* flags, std::size_t n);
void compact(plan& on, void* out, std::size_t* count, const void* in, const unsigned* flags, std::size_t n);
void reduce(plan& on, void* out, const void* in, std::size_t n);
void add_product(plan& on, void* y, const void* x);
void fill_random(plan& on, unsigned* out, std::size_t n);

// Without values, pass null.
void sort(plan& on, void* keys, unsigned* values, std::size_t n);
void sort_by_low_bits(plan& on, void* keys, unsigned* values, int key_bits, std::size_t n);

}  // namespace pprim::cudpp
