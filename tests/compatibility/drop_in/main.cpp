// A file of the host compiler's makes policies and arrays, holds a policy, and passes them on.
#include "solver.hpp"

int main() try {
  pprim::pool memory(0);
  pprim::buffer<double> items(100, cudaStreamPerThread, memory);
  pprim::buffer<unsigned> numbers(100, cudaStreamPerThread, memory);
  const solver data{pprim::par_nosync(memory).on(cudaStreamPerThread), items.data(), numbers.data(),
                    items.size()};
  call_everything(pprim::par, data);
} catch (...) {
  return 1;
}
