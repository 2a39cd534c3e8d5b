#include "sort_engine.cuh"

namespace pprim::cudpp {

template struct sort_engine<double>;

}  // namespace pprim::cudpp
