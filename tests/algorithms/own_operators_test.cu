// A program that turns off the operators of the half types, and brings its own for one of them.
#define __CUDA_NO_HALF_OPERATORS__      // NOLINT(bugprone-reserved-identifier)
#define __CUDA_NO_BFLOAT16_OPERATORS__  // NOLINT(bugprone-reserved-identifier)

#include <support/card_test.hpp>
#include <support/device_array.hpp>

#include <thrustx/pprim.cuh>

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstdint>

/// By magnitude. It takes values, and so is another function than the built-in one of other files.
__host__ __device__ inline bool operator<(__nv_bfloat16 a, __nv_bfloat16 b) {
  return (__nv_bfloat16_raw(a).x & 0x7FFF) < (__nv_bfloat16_raw(b).x & 0x7FFF);
}

namespace support {
namespace {

static_assert(!pprim::is_radix_sortable_v<__nv_bfloat16>);
static_assert(!pprim::is_radix_sortable_v<thrust::tuple<int, __nv_bfloat16>>);
static_assert(pprim::is_radix_sortable_v<__nv_bfloat16, thrust::greater<>>, "it has brought no `>`");
static_assert(pprim::is_radix_sortable_v<__half>);
static_assert(pprim::is_radix_sortable_v<thrust::tuple<int, __half>>);

PPRIM_CARD_SUITE(own_operators);

TEST_P(own_operators, decide_the_order) {
  const device_array<std::uint16_t> bits(std::vector<std::uint16_t>{0xC040, 0x3F80, 0x4000});  // -3, 1, 2
  auto* const keys = reinterpret_cast<__nv_bfloat16*>(bits.begin());
  thrust::sort(pprim::par, keys, keys + 3);
  EXPECT_TRUE(holds(bits, {0x3F80, 0x4000, 0xC040}));
}

}  // namespace
}  // namespace support
