// Bad input that the host can see is refused by name, before anything runs.
#include "items.hpp"
#include "sort_instances.hpp"

#include <support/card_test.hpp>

#include <thrustx/pprim.cuh>

#include <functional>
#include <limits>
#include <stdexcept>
#include <string>

namespace support {
namespace {

constexpr std::size_t huge = std::numeric_limits<std::size_t>::max();

testing::AssertionResult refuses(const std::string& argument, const std::function<void()>& call) {
  try {
    call();
  } catch (const std::invalid_argument& error) {
    const std::string message = error.what();
    return testing::AssertionResult(message.find('`' + argument + '`') != std::string::npos) << message;
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

TEST(layouts, name_the_argument_that_they_refuse) {
  const int* const none = nullptr;
  EXPECT_TRUE(refuses("pitch", [] { pprim::rows(2, 10, 9); }));
  EXPECT_TRUE(refuses("count", [] { pprim::rows(std::size_t{1} << 32U, 8, std::size_t{1} << 32U); }));
  EXPECT_TRUE(refuses("length", [] { pprim::rows(1, huge, huge); }));
  EXPECT_TRUE(refuses("segments", [&] { pprim::offsets(none, huge, 10); }));
  EXPECT_TRUE(refuses("array_size", [&] { pprim::offsets(none, 1, huge); }));
  EXPECT_TRUE(refuses("segments", [&] { pprim::ranges(none, none, huge, 10); }));
  EXPECT_TRUE(refuses("array_size", [&] { pprim::ranges(none, none, 1, huge); }));
  EXPECT_TRUE(refuses("array_size", [&] { pprim::counted(none, huge); }));
  EXPECT_TRUE(refuses("n", [&] { pprim::head_flags(none, -1); }));
}

PPRIM_CARD_SUITE(arguments);

TEST_P(arguments, of_a_size_query_must_not_overflow) {
  EXPECT_TRUE(refuses("max_items", [] { pprim::scan_workspace_bytes<u32>(huge); }));
  EXPECT_TRUE(refuses("max_segments", [] { pprim::sort_workspace_bytes<u32>(10, huge); }));
  EXPECT_TRUE(refuses("max_items", [] { pprim::sort_workspace_bytes<u64, u64>(huge / 8); }));
}

TEST_P(arguments, for_indices_must_hold_every_position) {
  const device_array<u32> keys(positions<u32>(257));
  const device_array<u8> indices(256);
  EXPECT_TRUE(
      refuses("d_indices", [&] { pprim::argsort(pprim::par, keys.begin(), keys.end(), indices.begin()); }));
  EXPECT_TRUE(refuses("last - first",
                      [&] { pprim::argsort(pprim::par, keys.end(), keys.begin(), indices.begin()); }));
  EXPECT_TRUE(holds(indices, dirty_items<u8>(256)));

  pprim::argsort(pprim::par, keys.begin(), keys.end() - 1, indices.begin());
  EXPECT_TRUE(holds(indices, positions<u8>(256)));
}

TEST_P(arguments, for_a_count_must_hold_every_length) {
  const device_array<u32> ones(std::vector<u32>(256, 1));
  const device_array<u8> count(1);
  const auto compact = [&](std::size_t n) {
    pprim::compact(pprim::par, n, ones.begin(), ones.begin(), ones.begin(), count.begin());
  };
  EXPECT_TRUE(refuses("d_count", [&] { compact(256); }));
  EXPECT_TRUE(holds(count, dirty_items<u8>(1)));

  compact(255);
  EXPECT_EQ(count.read()[0], 255);
}

}  // namespace
}  // namespace support
