// All five jobs in one file, whose compile time `measure` compares under the two policies.
#include "jobs/run.cuh"

#ifdef WITH_PPRIM
#include <thrustx/pprim.cuh>
using way = bench::jobs::with_vectors<pprim::policy, thrust::device_allocator>;
#else
using way = bench::jobs::plain_way;
#endif

int run_any(const bench::whole_job& job) { return bench::jobs::run(way{}, job); }
