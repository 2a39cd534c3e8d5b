// Keys for the cases of a search.
#pragma once

#include "search/genes.hpp"
#include "sort/key_mix.hpp"

#include <string>

namespace bench {

/// Takes six genes.
key_mix draw_keys(genes& choose, int bits);

std::string describe(const key_mix& keys);

}  // namespace bench
