#include "sort_engine.cuh"

namespace pprim::cudpp {

template struct sort_engine<float>;

}  // namespace pprim::cudpp
