// The jobs on Thrust's kernels.
#include "jobs/run.cuh"

#include <memory>

namespace bench {
namespace {

struct with_arena {
  arena* memory;

  struct release {
    arena* memory;
    void operator()(char* bytes) const { memory->deallocate(bytes, 0); }
  };

  template <class T>
  struct array_of {
    std::unique_ptr<char, release> bytes;
    T* data() const { return reinterpret_cast<T*>(bytes.get()); }
  };

  auto policy() const { return thrust::cuda::par_nosync(*memory).on(main_stream()); }

  template <class T>
  array_of<T> array(int size) const {
    return {{memory->allocate(size * sizeof(T)), release{memory}}};
  }
};

}  // namespace

int plain_job(const whole_job& job) { return jobs::run(jobs::plain_way{}, job); }

int arena_job(const whole_job& job, arena& memory) {
  const int results = jobs::run(with_arena{&memory}, job);
  wait();
  return results;
}

}  // namespace bench
