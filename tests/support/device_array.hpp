// Device memory between guard bands, and comparisons of what it holds.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstring>
#include <vector>

namespace support {

/// What fresh arrays and the guard bands hold.
inline constexpr unsigned char dirty_byte = 0xA5;

/// How many items an array starts past a multiple of 256 bytes.
struct misaligned_by {
  std::size_t items = 0;
};

/// The untyped part of `device_array`.
class guarded_bytes {
 public:
  guarded_bytes(std::size_t bytes, std::size_t misalignment);
  ~guarded_bytes();
  guarded_bytes(const guarded_bytes&) = delete;
  guarded_bytes& operator=(const guarded_bytes&) = delete;

  [[nodiscard]] void* data() const { return allocation_ + front_; }
  void write(const void* from, std::size_t bytes);
  void read(void* to) const;

 private:
  void allow_guard_access(bool allowed) const;
  [[nodiscard]] bool guards_are_intact() const;

  unsigned char* allocation_ = nullptr;
  std::size_t front_;
  std::size_t bytes_;
};

/// An array in device memory. Its destructor fails the test if anything was written next to it. On the
/// simulator, AddressSanitizer reports reads there too. Its copies wait for the legacy stream only.
template <class T>
class device_array {
 public:
  explicit device_array(std::size_t size, misaligned_by offset = {})
      : bytes_(size * sizeof(T), offset.items * sizeof(T)), size_(size) {}
  explicit device_array(const std::vector<T>& items, misaligned_by offset = {})
      : device_array(items.size(), offset) {
    write(items);
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] T* begin() const { return static_cast<T*>(bytes_.data()); }
  [[nodiscard]] T* end() const { return begin() + size_; }

  /// Overwrites the first `items.size()` items.
  void write(const std::vector<T>& items) { bytes_.write(items.data(), items.size() * sizeof(T)); }
  [[nodiscard]] std::vector<T> read() const {
    std::vector<T> items(size_);
    bytes_.read(items.data());
    return items;
  }

 private:
  guarded_bytes bytes_;
  std::size_t size_;
};

/// What a fresh `device_array<T>(size)` holds.
template <class T>
std::vector<T> dirty_items(std::size_t size) {
  std::vector<T> items(size);
  if (size != 0) std::memset(static_cast<void*>(items.data()), dirty_byte, size * sizeof(T));
  return items;
}

testing::AssertionResult same_bits(const void* actual, std::size_t actual_size, const void* expected,
                                   std::size_t expected_size, std::size_t item_bytes);

/// Compares bit for bit, so `T` must have no padding. A failure counts the wrong items and shows the first.
template <class T>
testing::AssertionResult same_bits(const std::vector<T>& actual, const std::vector<T>& expected) {
  return same_bits(actual.data(), actual.size(), expected.data(), expected.size(), sizeof(T));
}

template <class T>
testing::AssertionResult holds(const device_array<T>& actual, const std::vector<T>& expected) {
  return same_bits(actual.read(), expected);
}

}  // namespace support
