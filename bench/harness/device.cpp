#include "harness/device.hpp"

#include <algorithm>
#include <limits>
#include <new>
#include <stdexcept>

namespace bench {
namespace {

// The device's default pool, told to keep what it has, so that rows do not wait for the driver to map their
// arrays. The driver takes the idle part back when another allocation needs it.
cudaMemPool_t array_pool() {
  static auto* const pool = [] {
    int device = 0;
    check(cudaGetDevice(&device));
    cudaMemPool_t found = nullptr;
    check(cudaDeviceGetDefaultMemPool(&found, device));
    u64 keep = std::numeric_limits<u64>::max();
    check(cudaMemPoolSetAttribute(found, cudaMemPoolAttrReleaseThreshold, &keep));
    return found;
  }();
  return pool;
}

}  // namespace

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  if (status == cudaErrorMemoryAllocation) throw std::bad_alloc();
  throw std::runtime_error(cudaGetErrorString(status));
}

owned_stream new_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return owned_stream(stream);
}

cudaStream_t main_stream() {
  static auto* const stream = new_stream().release();
  return stream;
}

void wait() { check(cudaStreamSynchronize(main_stream())); }

void copy_bytes(void* to, const void* from, std::size_t bytes) {
  if (bytes != 0) check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, main_stream()));
}

buffer::buffer(std::size_t bytes) : bytes_(bytes) {
  if (bytes == 0) return;
  void* memory = nullptr;
  check(cudaMallocFromPoolAsync(&memory, bytes, array_pool(), main_stream()));
  memory_.reset(memory);
  wait();
}

void buffer::release::operator()(void* memory) const {
  cudaDeviceSynchronize();
  cudaFreeAsync(memory, main_stream());
}

char* arena::allocate(std::size_t bytes) {
  auto idle = std::find_if(blocks_.begin(), blocks_.end(), [](const block& each) { return !each.in_use; });
  if (idle == blocks_.end()) idle = blocks_.insert(idle, block{buffer(1)});
  if (idle->memory.size() < bytes) idle->memory = buffer(bytes);
  idle->in_use = true;
  return idle->memory.data();
}

void arena::deallocate(char* memory, std::size_t /*bytes*/) {
  for (block& each : blocks_) {
    if (each.memory.data() == memory) each.in_use = false;
  }
}

}  // namespace bench
