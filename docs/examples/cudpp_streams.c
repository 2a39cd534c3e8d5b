/* A C program on CUDPP's interface, built without nvcc. Each of two streams draws random numbers, sorts them
 * and reduces them to their maximum, at the same time as the other. */
#include <cuda_runtime_api.h>
#include <cudpp.h>
#include <stdio.h>

enum { count = 20000, stream_count = 2, exit_without_gpu = 77 };

/* cudaSuccess and CUDPP_SUCCESS are both 0. */
#define CHECK(call) check((int)(call), #call)

static void check(int result, const char* call) {
  if (result == 0) return;
  fprintf(stderr, "%s failed with %d\n", call, result);
  exit(EXIT_FAILURE);
}

struct lane {
  cudaStream_t stream;
  CUDPPHandle random, sort, maximum;
  void* keys;
  void* largest;
};

static CUDPPHandle make_plan(CUDPPHandle library, CUDPPAlgorithm algorithm, cudaStream_t stream) {
  const CUDPPConfiguration config = {
      .algorithm = algorithm, .op = CUDPP_MAX, .datatype = CUDPP_UINT, .options = CUDPP_OPTION_KEYS_ONLY};
  CUDPPHandle plan;
  CHECK(cudppPlan(library, &plan, config, count, 1, 0));
  CHECK(cudppSetStream(plan, stream)); /* the one call that CUDPP did not have */
  return plan;
}

static struct lane open_lane(CUDPPHandle library) {
  struct lane lane;
  CHECK(cudaStreamCreate(&lane.stream));
  CHECK(cudaMalloc(&lane.keys, count * sizeof(unsigned)));
  CHECK(cudaMalloc(&lane.largest, sizeof(unsigned)));
  lane.random = make_plan(library, CUDPP_RAND_MD5, lane.stream);
  lane.sort = make_plan(library, CUDPP_SORT_RADIX, lane.stream);
  lane.maximum = make_plan(library, CUDPP_REDUCE, lane.stream);
  return lane;
}

static void close_lane(const struct lane* lane) {
  CHECK(cudppDestroyPlan(lane->random));
  CHECK(cudppDestroyPlan(lane->sort));
  CHECK(cudppDestroyPlan(lane->maximum));
  CHECK(cudaFree(lane->keys));
  CHECK(cudaFree(lane->largest));
  CHECK(cudaStreamDestroy(lane->stream));
}

/* None of these calls waits. */
static void enqueue(const struct lane* lane, unsigned seed) {
  CHECK(cudppRandSeed(lane->random, seed));
  CHECK(cudppRand(lane->random, lane->keys, count));
  CHECK(cudppReduce(lane->maximum, lane->largest, lane->keys, count));
  CHECK(cudppRadixSort(lane->sort, lane->keys, NULL, count));
}

static int is_right(const struct lane* lane) {
  static unsigned keys[count];
  unsigned largest;
  CHECK(cudaStreamSynchronize(lane->stream));
  CHECK(cudaMemcpy(keys, lane->keys, sizeof(keys), cudaMemcpyDeviceToHost));
  CHECK(cudaMemcpy(&largest, lane->largest, sizeof(largest), cudaMemcpyDeviceToHost));
  printf("%d numbers from %u to %u\n", count, keys[0], largest);
  for (int i = 1; i < count; ++i) {
    if (keys[i - 1] > keys[i]) return 0;
  }
  return keys[0] < largest && keys[count - 1] == largest;
}

int main(void) {
  int devices;
  if (cudaGetDeviceCount(&devices) != cudaSuccess) {
    fputs("This example needs a GPU\n", stderr);
    return exit_without_gpu;
  }

  CUDPPHandle library;
  struct lane lanes[stream_count];
  CHECK(cudppCreate(&library));
  for (int i = 0; i < stream_count; ++i) lanes[i] = open_lane(library);
  for (int i = 0; i < stream_count; ++i) enqueue(&lanes[i], (unsigned)i);

  int all_right = 1;
  for (int i = 0; i < stream_count; ++i) {
    all_right &= is_right(&lanes[i]);
    close_lane(&lanes[i]);
  }
  CHECK(cudppDestroy(library));
  return all_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
