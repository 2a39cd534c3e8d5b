/* Needs no GPU, and no header or library of CUDA. */
#include <cudpp/cudpp.h>

int main(void) {
  CUDPPHandle library;
  if (cudppCreate(&library) != CUDPP_SUCCESS) return EXIT_FAILURE;
  if (cudppDestroy(library) != CUDPP_SUCCESS) return EXIT_FAILURE;
  return cudppDestroy(library) == CUDPP_ERROR_INVALID_HANDLE ? EXIT_SUCCESS : EXIT_FAILURE;
}
