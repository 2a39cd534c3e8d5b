// The plain jobs under <thrustx/everywhere.cuh>. Their Thrust gets a namespace of its own, or the
// linker would keep one copy of each function for this file and for the peers.
#define THRUST_CUB_WRAPPED_NAMESPACE with_everywhere
#include <thrustx/everywhere.cuh>

#include "jobs/run.cuh"

namespace bench {

int everywhere_job(const whole_job& job) { return jobs::run(jobs::plain_way{}, job); }

}  // namespace bench
