// What every call must compute, as plain loops on the CPU.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <numeric>
#include <optional>
#include <type_traits>
#include <vector>

namespace support {

/// The positions from `begin` up to, but not including, `end`.
struct segment {
  std::size_t begin;
  std::size_t end;
};
using segments = std::vector<segment>;

inline segments whole(std::size_t size) { return {{0, size}}; }

/// Splits the positions below `size` at 0, and wherever `is_head(position)` holds.
inline segments split_at(std::size_t size, const std::function<bool(std::size_t)>& is_head) {
  segments parts;
  for (std::size_t i = 0; i < size; ++i) {
    if (i == 0 || is_head(i)) parts.push_back({i, i});
    ++parts.back().end;
  }
  return parts;
}

}  // namespace support

namespace support::reference {

enum class scan_kind : std::uint8_t { inclusive, exclusive };
enum class direction : std::uint8_t { forward, backward };

/// Scans each segment of `in`, adding in the type `Sum`, and returns `out` with the results written into it.
/// An exclusive scan needs an `init`.
template <class Sum, class In, class Out, class Op>
std::vector<Out> scan(const segments& parts, const std::vector<In>& in, std::vector<Out> out, scan_kind kind,
                      const std::optional<Sum>& init, Op op, direction way = direction::forward) {
  for (const segment& part : parts) {
    Sum sum = init.value_or(Sum{});
    for (std::size_t step = 0; step < part.end - part.begin; ++step) {
      const std::size_t i = way == direction::forward ? part.begin + step : part.end - 1 - step;
      const auto item = static_cast<Sum>(in[i]);
      if (kind == scan_kind::exclusive) out[i] = static_cast<Out>(sum);
      sum = step == 0 && !init ? item : static_cast<Sum>(op(sum, item));
      if (kind == scan_kind::inclusive) out[i] = static_cast<Out>(sum);
    }
  }
  return out;
}

template <class T, class Op = std::plus<>>
std::vector<T> inclusive_scan(const segments& parts, const std::vector<T>& in, Op op = {}) {
  return scan<T>(parts, in, in, scan_kind::inclusive, std::nullopt, op);
}

template <class Sum, class In, class Op = std::plus<>>
std::vector<Sum> exclusive_scan(const segments& parts, const std::vector<In>& in, Sum init, Op op = {}) {
  return scan<Sum>(parts, in, std::vector<Sum>(in.size()), scan_kind::exclusive, init, op);
}

/// One result for each segment.
template <class Sum, class In, class Op = std::plus<>>
std::vector<Sum> reduce(const segments& parts, const std::vector<In>& in, Sum init, Op op = {}) {
  std::vector<Sum> results(parts.size(), init);
  for (std::size_t s = 0; s < parts.size(); ++s) {
    for (std::size_t i = parts[s].begin; i < parts[s].end; ++i) {
      results[s] = static_cast<Sum>(op(results[s], static_cast<Sum>(in[i])));
    }
  }
  return results;
}

/// The flagged ones among the first `size` items.
template <class T, class Flag>
std::vector<T> compact(std::size_t size, const std::vector<T>& in, const std::vector<Flag>& flags) {
  std::vector<T> kept;
  for (std::size_t i = 0; i < size; ++i) {
    if (flags[i] != 0) kept.push_back(in[i]);
  }
  return kept;
}

/// Whether `a` comes before `b` in an ascending sort. The two zeros tie. NaNs lie beyond the infinity of
/// their sign, the further the higher their bits.
template <class Key>
bool precedes(const Key& a, const Key& b) {
  if constexpr (std::is_floating_point_v<Key> || std::is_class_v<Key>) {
    using number = std::conditional_t<std::is_class_v<Key>, float, Key>;
    if (std::isnan(static_cast<number>(a)) || std::isnan(static_cast<number>(b))) {
      const auto signed_magnitude = [](const Key& key) {
        constexpr std::uint64_t sign = std::uint64_t{1} << ((8 * sizeof key) - 1);
        std::uint64_t bits = 0;
        std::memcpy(&bits, &key, sizeof key);
        const auto magnitude = static_cast<std::int64_t>(bits & ~sign);
        return (bits & sign) != 0 ? -magnitude : magnitude;
      };
      return signed_magnitude(a) < signed_magnitude(b);
    }
    return static_cast<number>(a) < static_cast<number>(b);
  } else {
    return a < b;
  }
}

/// For each position, where the item comes from that a stable sort of each segment puts there.
template <class Key>
std::vector<std::size_t> sorted_order(const segments& parts, const std::vector<Key>& keys, bool descending) {
  std::vector<std::size_t> order(keys.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  for (const segment& part : parts) {
    std::sort(order.data() + part.begin, order.data() + part.end, [&](std::size_t a, std::size_t b) {
      if (precedes<Key>(keys[a], keys[b])) return !descending;
      return precedes<Key>(keys[b], keys[a]) ? descending : a < b;
    });
  }
  return order;
}

/// Whether `order` is the `sorted_order` inside the segments, decided in linear time.
template <class Key, class Index>
testing::AssertionResult is_sorted_order(const segments& parts, const std::vector<Key>& keys,
                                         const std::vector<Index>& order, bool descending) {
  const auto before = [&](std::size_t a, std::size_t b) {
    return descending ? precedes<Key>(keys[b], keys[a]) : precedes<Key>(keys[a], keys[b]);
  };
  for (const segment& part : parts) {
    std::size_t last = 0;
    for (std::size_t i = part.begin; i < part.end; ++i) {
      const auto from = static_cast<std::size_t>(order[i]);
      const char* fault = nullptr;
      if (from < part.begin || from >= part.end) {
        fault = "is from outside";
      } else if (i > part.begin && !before(last, from)) {
        // The order is strict, so no position can come twice.
        if (last >= from) fault = "repeats an item or breaks a tie";
        if (before(from, last)) fault = "is out of order";
      }
      if (fault != nullptr) {
        return testing::AssertionFailure() << "item " << i << ", from " << from << ", " << fault
                                           << " in the segment from " << part.begin << " to " << part.end;
      }
      last = from;
    }
  }
  return testing::AssertionSuccess();
}

template <class Index, class T>
std::vector<T> gather(const std::vector<Index>& order, const std::vector<T>& items) {
  std::vector<T> gathered(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) gathered[i] = items[order[i]];
  return gathered;
}

}  // namespace support::reference
