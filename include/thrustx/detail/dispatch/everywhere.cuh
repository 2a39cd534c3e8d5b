// The algorithms that pass from Thrust's policies to pprim's: all that have kernels of ours, or take
// temporaries. Those that only call another, as `any_of` calls `find_if`, are left out, so that they still
// reach a library's overload of that one.
#pragma once

#include <thrustx/detail/dispatch/adoption.cuh>

// Sorts and merges
PPRIM_ADOPT(sort)
PPRIM_ADOPT(stable_sort)
PPRIM_ADOPT(sort_by_key)
PPRIM_ADOPT(stable_sort_by_key)
PPRIM_ADOPT(merge)
PPRIM_ADOPT(merge_by_key)
PPRIM_ADOPT(shuffle)
PPRIM_ADOPT(shuffle_copy)

// Scans
PPRIM_ADOPT(inclusive_scan)
PPRIM_ADOPT(exclusive_scan)
PPRIM_ADOPT(inclusive_scan_by_key)
PPRIM_ADOPT(exclusive_scan_by_key)
PPRIM_ADOPT(transform_inclusive_scan)
PPRIM_ADOPT(transform_exclusive_scan)
PPRIM_ADOPT(adjacent_difference)

// Reductions
PPRIM_ADOPT(reduce)
PPRIM_ADOPT(reduce_into)
PPRIM_ADOPT(reduce_by_key)
PPRIM_ADOPT(transform_reduce)
PPRIM_ADOPT(inner_product)
PPRIM_ADOPT(count)
PPRIM_ADOPT(count_if)
PPRIM_ADOPT(min_element)
PPRIM_ADOPT(max_element)
PPRIM_ADOPT(minmax_element)

// Selections
PPRIM_ADOPT(copy_if)
PPRIM_ADOPT(remove)
PPRIM_ADOPT(remove_if)
PPRIM_ADOPT(remove_copy)
PPRIM_ADOPT(remove_copy_if)
PPRIM_ADOPT(partition)
PPRIM_ADOPT(partition_copy)
PPRIM_ADOPT(stable_partition)
PPRIM_ADOPT(stable_partition_copy)
PPRIM_ADOPT(unique)
PPRIM_ADOPT(unique_copy)
PPRIM_ADOPT(unique_count)
PPRIM_ADOPT(unique_by_key)
PPRIM_ADOPT(unique_by_key_copy)

// Searches and tests
PPRIM_ADOPT(lower_bound)
PPRIM_ADOPT(upper_bound)
PPRIM_ADOPT(binary_search)
PPRIM_ADOPT(equal_range)
PPRIM_ADOPT(find)
PPRIM_ADOPT(find_if)
PPRIM_ADOPT(find_if_not)
PPRIM_ADOPT(mismatch)
PPRIM_ADOPT(equal)
PPRIM_ADOPT(is_sorted_until)
PPRIM_ADOPT(is_partitioned)
PPRIM_ADOPT(partition_point)

// Sets
PPRIM_ADOPT(set_difference)
PPRIM_ADOPT(set_difference_by_key)
PPRIM_ADOPT(set_intersection)
PPRIM_ADOPT(set_intersection_by_key)
PPRIM_ADOPT(set_symmetric_difference)
PPRIM_ADOPT(set_symmetric_difference_by_key)
PPRIM_ADOPT(set_union)
PPRIM_ADOPT(set_union_by_key)
