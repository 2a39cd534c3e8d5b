// Items of many words. If each lane moved its own, a warp's access would take a sector for each word, and in
// shared memory an even number of words would meet in the same banks. So a warp moves their words side by
// side, and a stage pads them to an odd length.
#pragma once

#include <thrustx/detail/scan/striped_load.cuh>

PPRIM_BEGIN_DETAIL
namespace scan {

template <class Item>
inline constexpr bool is_wide_v = sizeof(Item) >= tuning::smallest_wide_item_bytes &&
                                  sizeof(Item) + alignof(Item) <= tuning::largest_item_bytes &&
                                  alignof(Item) >= sizeof(u32) &&
                                  alignof(Item) <= tuning::largest_register_item_bytes;

/// Whether `Iterator` points to such items, and they can be moved as bytes.
template <class Item, class Iterator>
inline constexpr bool moves_words_v = is_wide_v<Item>&& std::is_trivially_copyable_v<Item> &&
                                      (std::is_same_v<Iterator, Item*> ||
                                       std::is_same_v<Iterator, const Item*>);

/// The widest access that an item's alignment allows.
template <class Item>
struct alignas(Item) item_word {
  u32 part[alignof(Item) / sizeof(u32)];
};

template <class Item>
inline constexpr u32 words_per_item = sizeof(Item) / alignof(Item);

template <class Item>
struct padded {
  item_word<Item> word[words_per_item<Item> + 1];
};

/// What an item takes in a stage.
template <class Item>
using slot_of = std::conditional_t<is_wide_v<Item> && words_per_item<Item> % 2 == 0, padded<Item>, Item>;

template <class Item>
struct padded_pointer {
  padded<Item>* slot;

  PPRIM_DEVICE explicit operator Item*() const { return reinterpret_cast<Item*>(slot); }
  PPRIM_DEVICE padded_pointer operator+(int items) const { return {slot + items}; }
  PPRIM_DEVICE Item& operator[](int item) const { return *static_cast<Item*>(*this + item); }
};

/// For whole warps: copies those of `count` items for which `covers(item)` holds, from `from(item)` to
/// `to(item)`. Both return pointers.
template <class Item, class Covers, class From, class To>
PPRIM_DEVICE void copy_words(int count, Covers covers, From from, To to) {
  using word = item_word<Item>;
  constexpr u32 words = words_per_item<Item>;
  for_each_loaded<sizeof(word), true>(
      count * words,
      [&](u32 at) {
        return covers(at / words) ? reinterpret_cast<const word*>(from(at / words))[at % words] : word{};
      },
      [&](int row, const word& loaded, bool is_word) {
        const u32 at = row * warp_size + lane_index();
        if (is_word && covers(at / words)) reinterpret_cast<word*>(to(at / words))[at % words] = loaded;
      });
}

}  // namespace scan
PPRIM_END_DETAIL
