// A file of the host compiler's makes policies, holds one, and passes them on.
#include "solver.hpp"

int main() {  // NOLINT(bugprone-exception-escape): it is only linked
  pprim::pool memory(0);
  const solver data{pprim::par_nosync(memory).on(cudaStreamPerThread), nullptr, nullptr, 0};
  call_everything(pprim::par, data);
}
