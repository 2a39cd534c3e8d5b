#include "sort_calls.cuh"

namespace pprim::cudpp {

template struct sort_calls<std::uint64_t>;
template void order_by_masked(cudaStream_t, workspace, const std::uint64_t*, std::uint64_t, unsigned*,
                              std::size_t);

}  // namespace pprim::cudpp
