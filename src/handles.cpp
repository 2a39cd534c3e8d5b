#include "handles.hpp"

#include "failure.hpp"

#include <unordered_map>
#include <utility>

namespace pprim::cudpp::handles {
namespace {

struct table {
  std::mutex mutex;
  std::unordered_map<CUDPPHandle, std::shared_ptr<plan>> entries;  // null for a library instance
  // Far above CUDPP_INVALID_HANDLE, small numbers and addresses, so that no stray value names anything.
  CUDPPHandle next = 0xC0DA'0000'0000'0000;
};

// Never destroyed, since callers destroy their plans in destructors of statics.
table& the_table() {
  static auto* const instance = new table;
  return *instance;
}

std::shared_ptr<plan> find(CUDPPHandle handle) {
  table& all = the_table();
  const std::lock_guard<std::mutex> lock(all.mutex);
  const auto entry = all.entries.find(handle);
  require(entry != all.entries.end(), CUDPP_ERROR_INVALID_HANDLE);
  return entry->second;
}

}  // namespace

CUDPPHandle add_library() { return add_plan(nullptr); }

CUDPPHandle add_plan(std::shared_ptr<plan> added) {
  table& all = the_table();
  const std::lock_guard<std::mutex> lock(all.mutex);
  all.entries.emplace(all.next, std::move(added));
  return all.next++;
}

void require_library(CUDPPHandle handle) { require(find(handle) == nullptr, CUDPP_ERROR_INVALID_HANDLE); }

std::shared_ptr<plan> find_plan(CUDPPHandle handle) {
  std::shared_ptr<plan> found = find(handle);
  require(found != nullptr, CUDPP_ERROR_INVALID_HANDLE);
  return found;
}

void remove(CUDPPHandle handle) {
  table& all = the_table();
  std::unique_lock<std::mutex> lock(all.mutex);
  const auto entry = all.entries.extract(handle);
  lock.unlock();  // freeing a plan's memory waits for the device, and other plans must not
  require(!entry.empty(), CUDPP_ERROR_INVALID_HANDLE);
}

}  // namespace pprim::cudpp::handles
