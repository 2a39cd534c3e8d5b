// A table for facts that are made once and kept until the process ends.
#pragma once

#include <thrustx/detail/config.hpp>

#include <atomic>
#include <mutex>

namespace pprim::detail {
inline namespace PPRIM_VERSION_NAMESPACE {

/// Finding takes no lock. As a static it needs no constructor or destructor, so it works in exit handlers.
template <class Value>
class registry {
 public:
  /// `make()` returns the value, and runs until it has succeeded once for this key.
  template <class Make>
  Value& find_or_add(u64 key, Make make) {
    if (Value* known = find(key)) return *known;
    const std::lock_guard<std::mutex> lock(adding_);
    if (Value* known = find(key)) return *known;
    auto* added = new node{key, newest_.load(), make()};
    newest_.store(added);
    return added->value;
  }

  template <class Visit>
  void for_each(Visit visit) {
    for (node* at = newest_.load(); at != nullptr; at = at->older) visit(at->value);
  }

 private:
  struct node {
    u64 key;
    node* older;
    Value value;
  };

  Value* find(u64 key) {
    for (node* at = newest_.load(); at != nullptr; at = at->older) {
      if (at->key == key) return &at->value;
    }
    return nullptr;
  }

  std::atomic<node*> newest_{nullptr};
  std::mutex adding_;
};

}  // namespace PPRIM_VERSION_NAMESPACE
}  // namespace pprim::detail
