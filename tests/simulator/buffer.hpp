// Host memory that plays the part of global or shared memory.
#pragma once

#include <cstddef>

namespace simulator {

/// Fills memory with seeded noise.
void make_dirty(void* memory, std::size_t bytes);

// AddressSanitizer reports any access to forbidden memory. In a program without it, nothing is forbidden.

void forbid(const void* memory, std::size_t bytes);
void allow(const void* memory, std::size_t bytes);
bool any_forbidden(const void* memory, std::size_t bytes);

/// A heap block of its own, aligned to 256, so that AddressSanitizer knows its bounds and its lifetime.
class buffer {
 public:
  explicit buffer(std::size_t bytes);
  buffer(const buffer&) = delete;
  buffer& operator=(const buffer&) = delete;
  ~buffer();

  std::byte* data() const { return data_; }
  std::size_t size() const { return size_; }

 private:
  std::byte* data_;
  std::size_t size_;
};

}  // namespace simulator
