// Files that were built with and without the header, in one program.
#include "checks.hpp"

#include <thrustx/pool.hpp>

void calls_with_header();
void calls_without_header();

int main() {
  return run([] {
    calls_with_header();
    calls_without_header();
    require(pprim::default_pool().stats().in_use == 0, "a temporary did not come back to the pool");
  });
}
