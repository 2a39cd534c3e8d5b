// The target brings pprim's headers, and NCCL's header and library.
#include <thrustx/distributed.cuh>

int main() {
  int version = 0;
  return ncclGetVersion(&version) == ncclSuccess && version >= NCCL_VERSION(2, 14, 0) ? 0 : 1;
}
