#include "buffer.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <new>

#include "chance.hpp"
#include "sanitizer.hpp"

namespace simulator {
namespace {

constexpr std::align_val_t alignment{256};
constexpr std::size_t noise_bytes = std::size_t{32} << 10;

std::array<unsigned char, noise_bytes> make_noise() {
  std::array<unsigned char, noise_bytes> noise{};
  chance fixed(0);
  for (unsigned char& byte : noise) byte = static_cast<unsigned char>(fixed.bits());
  return noise;
}

}  // namespace

void make_dirty(void* memory, std::size_t bytes) {
  static const auto noise = make_noise();
  const std::size_t start = dice.below(noise_bytes / 2);
  for (std::size_t done = 0; done < bytes; done += noise_bytes / 2) {
    std::memcpy(static_cast<std::byte*>(memory) + done, &noise[start],
                std::min(noise_bytes / 2, bytes - done));
  }
}

void forbid(const void* memory, std::size_t bytes) {
  if (&__asan_poison_memory_region != nullptr) __asan_poison_memory_region(memory, bytes);
}

void allow(const void* memory, std::size_t bytes) {
  if (&__asan_unpoison_memory_region != nullptr) __asan_unpoison_memory_region(memory, bytes);
}

bool any_forbidden(const void* memory, std::size_t bytes) {
  return &__asan_region_is_poisoned != nullptr &&
         __asan_region_is_poisoned(const_cast<void*>(memory), bytes) != nullptr;
}

buffer::buffer(std::size_t bytes)
    : data_(static_cast<std::byte*>(::operator new(bytes, alignment))), size_(bytes) {}

buffer::~buffer() { ::operator delete(data_, alignment); }

}  // namespace simulator
