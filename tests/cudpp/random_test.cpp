// MD5, and the random numbers that are made of it.
#include "../../src/md5.hpp"
#include "plans.hpp"

#include <string_view>

namespace cudpp_tests {
namespace {

PPRIM_CARD_SUITE(cudpp_random);

pprim::cudpp::md5 digest_of(std::string message) {
  const std::uint64_t bits = 8 * message.size();
  message += '\x80';
  while (message.size() % 64 != 56) message += '\0';
  message.append(reinterpret_cast<const char*>(&bits), sizeof(bits));
  pprim::cudpp::md5 digest;
  for (std::size_t first = 0; first < message.size(); first += 64) {
    std::uint32_t block[16];
    std::memcpy(block, &message[first], sizeof(block));
    digest.take(block);
  }
  return digest;
}

std::string hexadecimal_digest(const std::string& message) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const std::uint32_t word : digest_of(message).words) {
    for (int shift = 0; shift < 32; shift += 8)
      text += {digits[(word >> (shift + 4)) % 16], digits[(word >> shift) % 16]};
  }
  return text;
}

TEST(cudpp_md5, gives_the_test_vectors_of_rfc_1321) {
  EXPECT_EQ(hexadecimal_digest(""), "d41d8cd98f00b204e9800998ecf8427e");
  EXPECT_EQ(hexadecimal_digest("a"), "0cc175b9c0f1b6a831c399e269772661");
  EXPECT_EQ(hexadecimal_digest("abc"), "900150983cd24fb0d6963f7d28e17f72");
  EXPECT_EQ(hexadecimal_digest("message digest"), "f96b697d7cb7938d525a2f31aaf161d0");
  EXPECT_EQ(hexadecimal_digest("abcdefghijklmnopqrstuvwxyz"), "c3fcd3d76192e4007dfb496cca67e13b");
  EXPECT_EQ(hexadecimal_digest("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"),
            "d174ab98d277d9f5a5611c2c9f419d9f");
  std::string digits;
  for (int i = 0; i < 8; ++i) digits += "1234567890";
  EXPECT_EQ(hexadecimal_digest(digits), "57edf4a22be3c955ac49da2e2107b67a");
}

// The expected numbers are from Python's hashlib.
TEST_P(cudpp_random, the_seed_starts_at_0_and_calls_do_not_advance_it) {
  const handle plan(config_of(CUDPP_RAND_MD5), 8);
  for (int call = 0; call < 2; ++call) {
    const device_array<unsigned> out(8);
    must(cudppRand(plan, out.begin(), 8));
    EXPECT_TRUE(holds(out, {0x73bbd68d, 0x4914a729, 0x92b2a1b0, 0x649199b5, 0xfbac7fa5, 0xaf828c61,
                            0x81b4b086, 0x54646b5d}));
  }
  const device_array<unsigned> out(4);
  must(cudppRandSeed(plan, 0xdeadbeef));
  must(cudppRand(plan, out.begin(), 4));
  EXPECT_TRUE(holds(out, {0xa97c6ec1, 0x6450a7d6, 0xdeade23a, 0xafcf3a12}));
}

TEST_P(cudpp_random, any_count_at_any_alignment) {
  constexpr unsigned seed = 77;
  constexpr std::size_t most = 5003;
  std::vector<unsigned> numbers;
  for (std::uint64_t k = 0; numbers.size() < most; ++k) {
    std::string message(reinterpret_cast<const char*>(&seed), sizeof(seed));
    message.append(reinterpret_cast<const char*>(&k), sizeof(k));
    for (const std::uint32_t word : digest_of(message).words) numbers.push_back(word);
  }
  const handle plan(config_of(CUDPP_RAND_MD5), most);
  must(cudppRandSeed(plan, seed));
  for (const std::size_t n : std::vector<std::size_t>{most, 6, 5, 4, 1, 0}) {
    const device_array<unsigned> out(n, {n % 4});
    must(cudppRand(plan, out.begin(), n));
    numbers.resize(n);
    EXPECT_TRUE(holds(out, numbers));
  }
}

}  // namespace
}  // namespace cudpp_tests
