// pprim beside Thrust's own kernels. These compile slowly, so no other file scans or radix-sorts with them.
#include <algorithms/sort_then_scan.hpp>
#include <support/card_test.hpp>

#include <thrust/device_vector.h>
#include <thrust/system/cuda/execution_policy.h>
#include <thrust/transform_scan.h>

#include <string>

namespace support {
namespace {

PPRIM_CARD_SUITE(stock_thrust);

/// `call` takes a policy, and returns a vector.
template <class Call>
testing::AssertionResult both_agree(Call call) {
  return same_bits(call(pprim::par), call(thrust::cuda::par));
}

struct low_byte {
  __host__ __device__ u8 operator()(u32 word) const { return static_cast<u8>(word); }
};

// Bytes go in and words come out, so each result shows the type that the sums had.
TEST_P(stock_thrust, scans_alike_and_in_the_same_types) {
  constexpr std::size_t n = 1'000'003;
  const device_array<u8> bytes(random_bits<u8>(n, 1));
  const device_array<u32> words(random_bits<u32>(n, 2));
  const device_array<u64> keys(shaped_keys<u64>(key_shape::zipf, n, 3));
  const auto agree_on = [&](auto scan) {
    return both_agree([&](const auto& policy) {
      const device_array<u32> out(n);
      EXPECT_EQ(scan(policy, out.begin()), out.end());
      return out.read();
    });
  };

  EXPECT_TRUE(agree_on([&](const auto& policy, u32* out) {
    return thrust::inclusive_scan(policy, bytes.begin(), bytes.end(), out);
  }));
  EXPECT_TRUE(agree_on([&](const auto& policy, u32* out) {
    return thrust::inclusive_scan(policy, bytes.begin(), bytes.end(), out, u8{1}, thrust::plus<>{});
  }));
  EXPECT_TRUE(agree_on([&](const auto& policy, u32* out) {
    return thrust::exclusive_scan(policy, words.begin(), words.end(), out, u16{1});
  }));
  EXPECT_TRUE(agree_on([&](const auto& policy, u32* out) {
    return thrust::transform_inclusive_scan(policy, words.begin(), words.end(), out, low_byte{},
                                            thrust::plus<>{});
  }));
  EXPECT_TRUE(agree_on([&](const auto& policy, u32* out) {
    return thrust::exclusive_scan_by_key(policy, keys.begin(), keys.end(), bytes.begin(), out, 1);
  }));
}

TEST_P(stock_thrust, sorts_zeros_and_nans_alike) {
  for (const sort_method method : sort_methods) {
    const std::size_t n = sort_size(method, sizeof(float), sizeof(u32));
    std::vector<float> keys = random_bits<float>(n, 4);  // one in 256 is a NaN
    for (std::size_t i = 0; i < n; i += 9) keys[i] = std::copysign(0.0F, keys[i]);
    EXPECT_TRUE(both_agree([&](const auto& policy) {
      thrust::device_vector<float> device_keys(keys.begin(), keys.end());
      const device_array<u32> order(positions<u32>(n));
      thrust::stable_sort_by_key(policy, device_keys.begin(), device_keys.end(), order.begin(),
                                 thrust::greater<float>{});
      return order.read();
    })) << n
        << " keys";
  }
}

/// The mangled names of the kernels that `enqueue` puts on the stream.
std::vector<std::string> kernels_of(const stream& on, const std::function<void()>& enqueue) {
  const graph captured(on, enqueue);
  std::size_t count = 0;
  check(cudaGraphGetNodes(captured.nodes(), nullptr, &count));
  std::vector<cudaGraphNode_t> nodes(count);
  check(cudaGraphGetNodes(captured.nodes(), nodes.data(), &count));

  std::vector<std::string> names;
  for (cudaGraphNode_t node : nodes) {
    cudaGraphNodeType type{};
    check(cudaGraphNodeGetType(node, &type));
    if (type != cudaGraphNodeTypeKernel) continue;
    cudaKernelNodeParams kernel{};
    check(cudaGraphKernelNodeGetParams(node, &kernel));
    const char* name = nullptr;
    check(cudaFuncGetName(&name, kernel.func));
    names.emplace_back(name);
  }
  return names;
}

TEST_P(stock_thrust, has_no_part_in_our_scans_and_sorts) {
  for (const sort_method method : sort_methods) {
    const sort_then_scan job(method);
    const std::vector<std::string> kernels =
        kernels_of(test_stream(), [&] { job.run(pprim::par_nosync.on(test_stream().get())); });
    for (const std::string& name : kernels) EXPECT_PRED_FORMAT2(testing::IsSubstring, "_ZN5pprim", name);
    if (method == sort_method::radix_sort) {
      EXPECT_GT(kernels.size(), 2U);
    } else {
      EXPECT_EQ(kernels.size(), 2U) << "one launch for each call";
    }
  }
}

template <class Policy>
__global__ void sort_and_scan_in_one_thread(Policy policy, u32* items, std::size_t size) {
  thrust::sort(policy, items, items + size);
  thrust::inclusive_scan(policy, items, items + size, items);
}

TEST_P(stock_thrust, takes_over_in_device_code) {
  const device_array<u32> data(std::vector<u32>{30, 10, 20});
  sort_and_scan_in_one_thread<<<1, 1>>>(pprim::par, data.begin(), data.size());
  check(cudaDeviceSynchronize());
  EXPECT_EQ(data.read(), (std::vector<u32>{10, 30, 60}));
}

}  // namespace
}  // namespace support
