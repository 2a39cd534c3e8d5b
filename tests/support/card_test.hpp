// The fixture of every test that runs kernels.
#pragma once

#include "cuda_handles.hpp"

#include <gtest/gtest.h>

#ifdef PPRIM_SIMULATOR
#include <simulator/device.hpp>
#include <simulator/simulator.hpp>
#endif

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

namespace support {

/// Runs a test once on each simulated card, or once on the GPU. Without a GPU it reports a skip.
///
///     PPRIM_CARD_SUITE(my_suite);
///     TEST_P(my_suite, does_something) { ... }
class card_test : public testing::TestWithParam<std::string> {
 public:
  static std::vector<std::string> cards();

 protected:
  void SetUp() override;
  /// Fails the test if it left an error pending, or work that fails.
  void TearDown() override;

  /// A stream for the length of the test.
  [[nodiscard]] const stream& test_stream() const { return *stream_; }

 private:
  std::unique_ptr<stream> stream_;
};

/// Of the current device.
std::size_t multiprocessors();

/// A simulated card, or a GPU with `PPRIM_SMALL_CARD` in the environment, which is for slow tools.
bool is_small_card() noexcept;

inline std::size_t sized(std::size_t on_small_card, std::size_t otherwise) noexcept {
  return is_small_card() ? on_small_card : otherwise;
}

// These speak of what has run since the test began, or since `forget_what_ran`. Only the simulator can tell,
// so on a GPU they do nothing.

/// Each is an enumerator that a kernel passes to `hw::mark`.
template <auto... Branches>
void expect_ran([[maybe_unused]] bool should_have_run = true) {
#ifdef PPRIM_SIMULATOR
  for (const char* branch : {simulator::device::name_of<Branches>()...})
    EXPECT_EQ(simulator::marked(branch), should_have_run) << branch;
#endif
}

template <auto... Branches>
void expect_not_ran() {
  expect_ran<Branches...>(false);
}

/// Whether one of Thrust's own kernels has run.
void expect_fallback(bool should_have_run = true);
inline void expect_no_fallback() { expect_fallback(false); }

void forget_what_ran();

/// For bad input, after which only the bounds of the arrays are promised.
void tolerate_races();

}  // namespace support

// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a class
#define PPRIM_CARD_SUITE(name)                                                     \
  class name : public support::card_test {};                                       \
  INSTANTIATE_TEST_SUITE_P(, name, testing::ValuesIn(support::card_test::cards()), \
                           [](const testing::TestParamInfo<std::string>& card) { return card.param; })
// NOLINTEND(bugprone-macro-parentheses)
