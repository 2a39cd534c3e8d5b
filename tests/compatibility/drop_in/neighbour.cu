// A user's kernel with static and dynamic shared memory, alone or in one file with a kernel of pprim's.
#include <cuda_runtime.h>

#ifdef BESIDE_PPRIM
#include <thrustx/detail/gpu/hardware.cuh>

__global__ void of_pprim(std::byte** address) { *address = pprim::detail::hw::shared_memory(); }
#endif

__global__ void neighbour(int** addresses) {
  __shared__ int fixed[3];
  extern __shared__ int dynamic[];
  addresses[0] = fixed;
  addresses[1] = dynamic;
}
