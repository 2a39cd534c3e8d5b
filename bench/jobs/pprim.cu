// The jobs under pprim's policies, on its arrays.
#include "jobs/run.cuh"

#include <thrustx/pprim.cuh>

namespace bench {
namespace {

struct with_buffers {
  static pprim::nosync_policy policy() { return pprim::par_nosync.on(main_stream()); }

  template <class T>
  static pprim::buffer<T> array(int size) {
    return pprim::buffer<T>(size, main_stream());
  }
};

}  // namespace

int vector_job(const whole_job& job) {
  return jobs::run(jobs::with_vectors<pprim::policy, pprim::allocator>{}, job);
}

int buffer_job(const whole_job& job) {
  const int results = jobs::run(with_buffers{}, job);
  wait();
  return results;
}

}  // namespace bench
