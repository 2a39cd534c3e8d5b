// On a small card, pprim and the tests see three multiprocessors, so short inputs reach every method.
#include <support/card_test.hpp>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names
extern "C" cudaError_t __real_cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device);

extern "C" cudaError_t __wrap_cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  const cudaError_t status = __real_cudaDeviceGetAttribute(value, attribute, device);
  if (attribute == cudaDevAttrMultiProcessorCount && support::is_small_card()) *value = 3;
  return status;
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
