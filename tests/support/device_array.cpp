#include "device_array.hpp"

#include "cuda_handles.hpp"

#if defined(PPRIM_SIMULATOR) && defined(__SANITIZE_ADDRESS__)
#define POISONS_GUARD_BANDS
#include <sanitizer/asan_interface.h>
#endif

#include <algorithm>
#include <stdexcept>
#include <string>
#include <string_view>

namespace support {
namespace {

constexpr std::size_t guard_bytes = 1024;

bool is_dirty(const unsigned char* device_bytes, std::size_t size) {
  std::vector<unsigned char> bytes(size);
  return cudaMemcpy(bytes.data(), device_bytes, size, cudaMemcpyDeviceToHost) == cudaSuccess &&
         bytes == dirty_items<unsigned char>(size);
}

/// Shows up to 16 bytes as one little-endian number.
std::string hexadecimal(const unsigned char* item, std::size_t bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text = "0x";
  for (std::size_t i = std::min<std::size_t>(bytes, 16); i-- > 0;) {
    text += digits[item[i] / 16];
    text += digits[item[i] % 16];
  }
  return text;
}

}  // namespace

guarded_bytes::guarded_bytes(std::size_t bytes, std::size_t misalignment)
    : front_(guard_bytes + misalignment), bytes_(bytes) {
  void* allocation = nullptr;
  check(cudaMalloc(&allocation, front_ + bytes_ + guard_bytes));
  allocation_ = static_cast<unsigned char*>(allocation);
  check(cudaMemset(allocation_, dirty_byte, front_ + bytes_ + guard_bytes));
  check(cudaStreamSynchronize(cudaStreamLegacy));
  allow_guard_access(false);
}

guarded_bytes::~guarded_bytes() {
  allow_guard_access(true);
  EXPECT_TRUE(guards_are_intact()) << "something wrote next to an array of " << bytes_ << " bytes";
  cudaFree(allocation_);
}

void guarded_bytes::write(const void* from, std::size_t bytes) {
  if (bytes > bytes_) throw std::length_error("more items than the device array holds");
  if (bytes == 0) return;
  check(cudaMemcpy(data(), from, bytes, cudaMemcpyHostToDevice));
  // A copy from pageable memory may return before it has landed.
  check(cudaStreamSynchronize(cudaStreamLegacy));
}

void guarded_bytes::read(void* to) const {
  if (bytes_ != 0) check(cudaMemcpy(to, data(), bytes_, cudaMemcpyDeviceToHost));
}

void guarded_bytes::allow_guard_access([[maybe_unused]] bool allowed) const {
#ifdef POISONS_GUARD_BANDS
  if (allowed) {
    ASAN_UNPOISON_MEMORY_REGION(allocation_, front_ + bytes_ + guard_bytes);
  } else {
    ASAN_POISON_MEMORY_REGION(allocation_, front_);
    ASAN_POISON_MEMORY_REGION(allocation_ + front_ + bytes_, guard_bytes);
  }
#endif
}

bool guarded_bytes::guards_are_intact() const {
  return is_dirty(allocation_, front_) && is_dirty(allocation_ + front_ + bytes_, guard_bytes);
}

testing::AssertionResult same_bits(const void* actual, std::size_t actual_size, const void* expected,
                                   std::size_t expected_size, std::size_t item_bytes) {
  if (actual_size != expected_size) {
    return testing::AssertionFailure() << actual_size << " items instead of " << expected_size;
  }
  if (actual_size == 0 || std::memcmp(actual, expected, actual_size * item_bytes) == 0) {
    return testing::AssertionSuccess();
  }
  const auto item = [&](const void* items, std::size_t i) {
    return static_cast<const unsigned char*>(items) + (i * item_bytes);
  };
  std::vector<std::size_t> wrong;
  for (std::size_t i = 0; i < actual_size; ++i) {
    if (std::memcmp(item(actual, i), item(expected, i), item_bytes) != 0) wrong.push_back(i);
  }
  return testing::AssertionFailure() << wrong.size() << " of " << actual_size << " items are wrong, from "
                                     << wrong.front() << " to " << wrong.back() << "; the first is "
                                     << hexadecimal(item(actual, wrong.front()), item_bytes) << " instead of "
                                     << hexadecimal(item(expected, wrong.front()), item_bytes);
}

}  // namespace support
