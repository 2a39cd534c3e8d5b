#pragma once

#include "harness/device.hpp"

#include <thrustx/pool.hpp>

namespace bench {

/// A new pool on the current device, under a name that files without pprim's headers can pass along.
struct own_pool {
  pprim::pool pool{pprim::default_pool().device()};
};

}  // namespace bench
