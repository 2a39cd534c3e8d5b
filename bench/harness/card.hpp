// What the harness learns of the card and of the code that runs on it.
#pragma once

#include <string>

namespace bench {

struct card {
  std::string description;
  std::string code_path;   // follows from the architectures that this program was built for
  double copy_rate = 0.0;  // the best device-to-device rate, in bytes read and written each microsecond
};

/// Measures the current device on the first call, which also brings its clocks up.
const card& this_card();

}  // namespace bench
