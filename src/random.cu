// Random numbers: those from 4k to 4k + 3 are the MD5 digest of the seed (4 bytes) and k (8 bytes).
#include "md5.hpp"
#include "policy.cuh"

namespace pprim::cudpp {

struct write_digest {
  static constexpr std::size_t numbers = 4;

  unsigned* out;
  std::size_t n;
  unsigned seed;

  __host__ __device__ void operator()(std::size_t k) const {
    constexpr std::uint32_t end_of_message = 0x80;
    constexpr std::uint32_t message_bits = 96;
    std::uint32_t block[16] = {seed, static_cast<std::uint32_t>(k), static_cast<std::uint32_t>(k >> 32),
                               end_of_message};
    block[14] = message_bits;
    md5 digest;
    digest.take(block);
    for (std::size_t i = 0; i < numbers; ++i) {
      if (k * numbers + i < n) out[k * numbers + i] = digest.words[i];
    }
  }
};

void fill_random(plan& on, unsigned* out, std::size_t n) {
  for_each_index(on, (n + write_digest::numbers - 1) / write_digest::numbers, write_digest{out, n, on.seed});
}

}  // namespace pprim::cudpp
