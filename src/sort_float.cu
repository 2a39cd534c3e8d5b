#include "sort_calls.cuh"

namespace pprim::cudpp {

template struct sort_calls<float>;

}  // namespace pprim::cudpp
