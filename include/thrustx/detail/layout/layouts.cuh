// Where the segments of a call lie. All algorithms read these.
//
// A list of segments has `segments()`, `array_size()` and, on the device, `at(segment)`. What it reads from
// the device is clamped, so a range always lies within the array, whatever the caller's offsets hold.
#pragma once

#include <thrustx/detail/gpu/arithmetic.cuh>
#include <thrustx/detail/gpu/iterators.cuh>

PPRIM_BEGIN_DETAIL
namespace layout {

struct range {
  std::size_t begin;
  std::size_t end;  // never below `begin`

  [[nodiscard]] PPRIM_HOST_DEVICE std::size_t size() const { return end - begin; }
};

/// An integer of any type, clamped to the range from 0 to `array_size`.
template <class Integer>
PPRIM_DEVICE std::size_t clamped(Integer value, std::size_t array_size) {
  if (value <= Integer{0}) return 0;
  using wide = std::conditional_t<(sizeof(Integer) > sizeof(std::size_t)), Integer, std::size_t>;
  return static_cast<std::size_t>(min(static_cast<wide>(value), static_cast<wide>(array_size)));
}

/// One segment, whose length the host knows.
struct whole {
  std::size_t length;

  [[nodiscard]] PPRIM_HOST_DEVICE static std::size_t segments() { return 1; }
  [[nodiscard]] PPRIM_HOST_DEVICE std::size_t array_size() const { return length; }
  [[nodiscard]] PPRIM_DEVICE range at(std::size_t /*segment*/) const { return {0, length}; }
};

/// One segment, whose length is on the device.
template <class Count>
struct counted {
  Count count;
  std::size_t most;

  [[nodiscard]] PPRIM_HOST_DEVICE static std::size_t segments() { return 1; }
  [[nodiscard]] PPRIM_HOST_DEVICE std::size_t array_size() const { return most; }
  PPRIM_DEVICE range at(std::size_t /*segment*/) { return {0, clamped(detail::read(count, 0), most)}; }
};

struct rows {
  std::size_t count;
  std::size_t length;
  std::size_t pitch;

  [[nodiscard]] PPRIM_HOST_DEVICE std::size_t segments() const { return count; }
  [[nodiscard]] PPRIM_HOST_DEVICE std::size_t array_size() const {
    return count == 0 || length == 0 ? 0 : (count - 1) * pitch + length;
  }
  [[nodiscard]] PPRIM_DEVICE range at(std::size_t row) const { return {row * pitch, row * pitch + length}; }
};

/// Segments whose bounds are on the device. Without `Gaps`, each ends where the next begins.
template <class Begins, class Ends, bool Gaps>
struct ranges {
  static constexpr bool has_gaps = Gaps;

  Begins begins;
  Ends ends;
  std::size_t count;
  std::size_t most;

  [[nodiscard]] PPRIM_HOST_DEVICE std::size_t segments() const { return count; }
  [[nodiscard]] PPRIM_HOST_DEVICE std::size_t array_size() const { return count == 0 ? 0 : most; }
  PPRIM_DEVICE range at(std::size_t segment) {
    const std::size_t begin = clamped(detail::read(begins, segment), most);
    return {begin, max(begin, clamped(detail::read(ends, segment), most))};
  }
};

/// The items of `extent`, which is `whole` or `counted`, cut before each nonzero flag. It is no list: finding
/// one segment takes a scan.
template <class Flags, class Extent>
struct head_flags {
  Flags flags;
  Extent extent;
};

/// The same segments, to be scanned from their ends.
template <class Layout>
struct backward {
  Layout forward;
};

template <class Layout>
inline constexpr bool is_one_segment_v = std::is_same_v<Layout, whole>;
template <class Count>
inline constexpr bool is_one_segment_v<counted<Count>> = true;

template <class Layout>
inline constexpr bool is_backward_v = false;
template <class Layout>
inline constexpr bool is_backward_v<backward<Layout>> = true;

template <class Layout>
inline constexpr bool is_list_v = !is_backward_v<Layout>;
template <class Flags, class Extent>
inline constexpr bool is_list_v<head_flags<Flags, Extent>> = false;

}  // namespace layout
PPRIM_END_DETAIL
