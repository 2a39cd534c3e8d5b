// Starts kernels, and knows how many of their blocks a device holds.
#pragma once

#include <thrustx/detail/gpu/arithmetic.cuh>
#include <thrustx/detail/gpu/device.hpp>

#include <atomic>
#include <vector>

PPRIM_BEGIN_DETAIL

/// The PTX version whose branches a kernel holds. The runtime reports a later one after link-time
/// optimization: 90 for code that was compiled as `lto_80` and linked for sm_90.
template <class Architectures>
int compiled_ptx_version(int reported, const Architectures& architectures) {
  int compiled = 0;
  for (const int architecture : architectures) {
    if (architecture / 10 <= reported) compiled = architecture / 10;
  }
  return compiled;
}

/// A call of up to this many items must start beside a kernel that keeps 256 threads and 32 KiB on every
/// multiprocessor, since that kernel may be waiting for it.
inline constexpr std::size_t small_call_items = 100'000;

/// The shared memory that such a neighbour leaves; CUDA keeps 1 KiB of each block. On a card with 64 KiB,
/// that is too little to sort in.
inline std::size_t shared_beside_neighbour(const device_info& device) {
  constexpr std::size_t taken = std::size_t{32 + 1 + 1} << 10;
  const std::size_t left = device.shared_per_multiprocessor - taken;
  return left > taken ? left : device.shared_per_block;
}

/// For a kernel that runs the caller's iterators or function objects. Under `-rdc`, those may call a function
/// that was compiled apart, with up to 255 registers. The linker refuses that in a kernel whose bounds allow
/// fewer, and only one block of up to 256 threads allows so many.
constexpr int threads_for_callers_code(int wanted) {
  return PPRIM_IS_RELOCATABLE ? min(wanted, 256) : wanted;
}

/// One kernel in one context. It is no template, so that a kernel adds little to the compile time.
class loaded_kernel {
 public:
  loaded_kernel(const void* address, int threads, const device_info& device)
      : address_(address),
        threads_(threads),
        multiprocessors_(device.multiprocessors),
        occupancy_(steps(device.shared_per_block) + 1) {
    const relaxed_capture relaxed;
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, address), "pprim: loading a kernel");
    check(cudaFuncSetAttribute(address, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(device.shared_per_block - attributes.sharedSizeBytes)),
          "pprim: granting a kernel its shared memory");
    ptx_version_ = compiled_ptx_version(attributes.ptxVersion, hw::architectures);
  }

  const void* address() const { return address_; }
  int ptx_version() const { return ptx_version_; }

  int resident_blocks(std::size_t shared_bytes) {
    if (steps(shared_bytes) >= occupancy_.size()) return 1;
    std::atomic<u8>& known = occupancy_[steps(shared_bytes)];
    int blocks = known.load(std::memory_order_relaxed);
    if (blocks == 0) {
      check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, address_, threads_,
                                                          steps(shared_bytes) * shared_step),
            "pprim: finding a kernel's occupancy");
      known.store(static_cast<u8>(blocks), std::memory_order_relaxed);
    }
    return blocks > 0 ? blocks * multiprocessors_ : 1;
  }

 private:
  static constexpr std::size_t shared_step = 128;  // no GPU hands out shared memory in finer steps
  static std::size_t steps(std::size_t shared_bytes) { return divide_up(shared_bytes, shared_step); }

  const void* address_;
  int threads_;
  int multiprocessors_;
  int ptx_version_ = 0;
  std::vector<std::atomic<u8>> occupancy_;  // blocks on a multiprocessor, for each step; 0 until asked
};

inline loaded_kernel& load_kernel(registry<loaded_kernel>& by_context, const void* address, int threads,
                                  const device_info& device) {
  return by_context.find_or_add(device.context->id, [&] { return loaded_kernel(address, threads, device); });
}

// nvcc warns of hiding a function that a type in an anonymous namespace has hidden already.
#ifdef __NVCC__
#pragma nv_diagnostic push
#pragma nv_diag_suppress 1407
#endif

/// A `Kernel` is a function object that is copied as bytes, with the constants `threads` and `min_blocks`.
/// Making the launcher loads it, which may fail, so a call makes all its launchers before its first launch.
template <class Kernel>
class launcher {
 public:
  /// For a kernel that a call does not need. In a `std::optional`, GCC would warn users of uninitialized use.
  launcher() = default;
  explicit operator bool() const { return loaded_ != nullptr; }

  // Each shared library, and even each object file, may have its own copy of the kernel. Launches go to the
  // copy that the record was made for, since only that one has been granted its shared memory.
  PPRIM_HIDDEN explicit launcher(const device_info& device) {
    static registry<loaded_kernel> by_context;
    loaded_ = &load_kernel(by_context, hw::kernel_address<Kernel>(), Kernel::threads, device);
  }

  /// The PTX version that the kernel was compiled for: 75, 90, ...
  int ptx_version() const { return loaded_->ptx_version(); }

  /// How many blocks the whole device holds at once; at least 1.
  int resident_blocks(std::size_t shared_bytes) const { return loaded_->resident_blocks(shared_bytes); }

  /// For a kernel without shared memory: a thread for each thing, as far as the device holds them.
  int blocks_for(std::size_t things) const {
    return static_cast<int>(min<std::size_t>(divide_up(things, Kernel::threads), resident_blocks(0)));
  }

  /// Without a `carve_out`, the driver takes as much shared memory from the L1 cache as the most blocks need.
  void launch(const Kernel& kernel, int blocks, std::size_t shared_bytes, cudaStream_t stream,
              unsigned carve_out = 0) const {
    check(hw::launch(loaded_->address(), kernel, blocks, shared_bytes, stream, false, carve_out),
          "pprim: launching a kernel");
  }

  /// Lets the GPU set the blocks up while the kernel before ends, if this kernel's PTX knows how to wait.
  void launch_early(const Kernel& kernel, int blocks, std::size_t shared_bytes, cudaStream_t stream) const {
    const bool early = ptx_version() >= hw::first_ptx_with_early_launch;
    check(hw::launch(loaded_->address(), kernel, blocks, shared_bytes, stream, early),
          "pprim: launching a kernel");
  }

 private:
  loaded_kernel* loaded_ = nullptr;
};

#ifdef __NVCC__
#pragma nv_diagnostic pop
#endif

PPRIM_END_DETAIL
