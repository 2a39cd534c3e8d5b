// Times one sort beside its four peers.
#pragma once

#include "sort/data.hpp"

namespace bench {

comparison compare_sort(const sort_data& data, policy_kind policy);

}  // namespace bench
