// Shows a call by name to a profiler, as an NVTX range in the domain "pprim".
#pragma once

#include <thrustx/detail/config.hpp>

// The switches of CCCL and of NVTX itself count too.
#if !defined(PPRIM_DISABLE_NVTX) && !defined(CCCL_DISABLE_NVTX) && !defined(NVTX_DISABLE)
#define PPRIM_HAS_NVTX
#include <nvtx3/nvToolsExt.h>
#endif

namespace pprim::detail {
inline namespace PPRIM_VERSION_NAMESPACE {

#ifndef PPRIM_HAS_NVTX

// It has a name of its own, so that files with and without ranges can be linked together.
struct no_nvtx_range {
  explicit no_nvtx_range(const char* /*name*/) {}
};
using nvtx_range = no_nvtx_range;

#else

/// Lasts as long as its scope. Without a tool, each end only tests a null pointer. It is hidden because each
/// shared library has its own copy of NVTX.
class nvtx_range {
 public:
  PPRIM_HIDDEN explicit nvtx_range(const char* name) {
    nvtxEventAttributes_t event{};
    event.version = NVTX_VERSION;
    event.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
    event.messageType = NVTX_MESSAGE_TYPE_ASCII;
    event.message.ascii = name;
    nvtxDomainRangePushEx(domain(), &event);
  }
  PPRIM_HIDDEN ~nvtx_range() { nvtxDomainRangePop(domain()); }
  nvtx_range(const nvtx_range&) = delete;
  nvtx_range& operator=(const nvtx_range&) = delete;

 private:
  // Never destroyed, since calls may come from exit handlers.
  PPRIM_HIDDEN static nvtxDomainHandle_t domain() {
    static auto* const handle = nvtxDomainCreateA("pprim");
    return handle;
  }
};

#endif

}  // namespace PPRIM_VERSION_NAMESPACE
}  // namespace pprim::detail
