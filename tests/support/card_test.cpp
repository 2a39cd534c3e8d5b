#include "card_test.hpp"

#include <cstdlib>

namespace support {

#ifdef PPRIM_SIMULATOR

std::vector<std::string> card_test::cards() { return {simulator::sm_90.name, simulator::sm_75.name}; }
bool is_small_card() noexcept { return true; }

void card_test::SetUp() {
  simulator::use_card(GetParam() == simulator::sm_90.name ? simulator::sm_90 : simulator::sm_75);
  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  simulator::begin_test(std::string(test.test_suite_name()) + "." + test.name());
  stream_ = std::make_unique<stream>();
}

void expect_fallback(bool should_have_run) {
  EXPECT_EQ(simulator::launched("cuda_cub"), should_have_run) << "Thrust's kernels";
}

void forget_what_ran() { simulator::clear_records(); }
void tolerate_races() { simulator::tolerate_races(); }

#else

std::vector<std::string> card_test::cards() { return {"gpu"}; }
bool is_small_card() noexcept { return std::getenv("PPRIM_SMALL_CARD") != nullptr; }

void card_test::SetUp() {
  int devices = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&devices); status != cudaSuccess) {
    GTEST_SKIP() << "no GPU: " << cudaGetErrorString(status);
  }
  stream_ = std::make_unique<stream>();
}

void expect_fallback(bool /*should_have_run*/) {}
void forget_what_ran() {}
void tolerate_races() {}

#endif

void card_test::TearDown() {
  if (!stream_) return;
  EXPECT_EQ(cudaGetLastError(), cudaSuccess) << "an error was left pending";
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  stream_.reset();
}

std::size_t multiprocessors() {
  int device = 0;
  int count = 0;
  check(cudaGetDevice(&device));
  check(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, device));
  return static_cast<std::size_t>(count);
}

}  // namespace support
