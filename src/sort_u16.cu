#include "sort_calls.cuh"

namespace pprim::cudpp {

template struct sort_calls<std::uint16_t>;
template void order_by_masked(cudaStream_t, workspace, const std::uint16_t*, std::uint16_t, unsigned*,
                              std::size_t);

}  // namespace pprim::cudpp
