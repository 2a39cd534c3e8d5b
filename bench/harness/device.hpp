// The stream and the memory that the harness works with. None of it comes from pprim.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace bench {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using u128 = __uint128_t;

/// Throws std::bad_alloc for a lack of memory, and std::runtime_error for any other failure.
void check(cudaError_t status);

/// Where inputs are made, calls are timed and results are checked.
cudaStream_t main_stream();

/// Waits for the main stream.
void wait();

/// Queues a copy on the main stream.
void copy_bytes(void* to, const void* from, std::size_t bytes);

struct destroy_stream {
  void operator()(cudaStream_t stream) const { cudaStreamDestroy(stream); }
};
using owned_stream = std::unique_ptr<CUstream_st, destroy_stream>;

/// A stream that does not wait for the default stream.
owned_stream new_stream();

/// Device memory that every stream may use. It outlives all work in flight.
class buffer {
 public:
  buffer() = default;
  explicit buffer(std::size_t bytes);

  template <class T>
  explicit buffer(const std::vector<T>& items) : buffer(items.size() * sizeof(T)) {
    copy_bytes(data(), items.data(), size());
    wait();
  }

  template <class T = char>
  T* data() const {
    return static_cast<T*>(memory_.get());
  }
  std::size_t size() const { return bytes_; }

 private:
  struct release {
    void operator()(void* memory) const;
  };

  std::unique_ptr<void, release> memory_;
  std::size_t bytes_ = 0;
};

/// An allocator for the calls on one stream. It keeps its blocks, so a warm call finds them preallocated.
class arena {
 public:
  using value_type = char;

  char* allocate(std::size_t bytes);
  void deallocate(char* memory, std::size_t bytes);

 private:
  struct block {
    buffer memory;
    bool in_use = false;
  };

  std::vector<block> blocks_;
};

}  // namespace bench
