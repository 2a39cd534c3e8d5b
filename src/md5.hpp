// The block function of MD5, as RFC 1321 defines it, for the host and the device.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

namespace pprim::cudpp {

/// After the last block of a padded message, the words are its digest, little-endian.
struct md5 {
  std::uint32_t words[4] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};

  __host__ __device__ void take(const std::uint32_t (&block)[16]) {
    // The integer parts of 2^32 * |sin(step + 1)|.
    constexpr std::uint32_t sines[64] = {
        0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
        0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
        0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
        0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
        0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
        0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
        0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
        0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391};
    constexpr int rotations[4][4] = {{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
    constexpr int first_word[4] = {0, 1, 5, 0};
    constexpr int word_stride[4] = {1, 5, 3, 7};

    std::uint32_t a = words[0];
    std::uint32_t b = words[1];
    std::uint32_t c = words[2];
    std::uint32_t d = words[3];
#ifdef __CUDA_ARCH__
#pragma unroll
#endif
    for (int step = 0; step < 64; ++step) {
      const int round = step / 16;
      const std::uint32_t sum =
          a + mix(round, b, c, d) + sines[step] + block[(first_word[round] + word_stride[round] * step) % 16];
      const int rotation = rotations[round][step % 4];
      a = d;
      d = c;
      c = b;
      b += sum << rotation | sum >> (32 - rotation);
    }
    words[0] += a;
    words[1] += b;
    words[2] += c;
    words[3] += d;
  }

 private:
  __host__ __device__ static std::uint32_t mix(int round, std::uint32_t b, std::uint32_t c, std::uint32_t d) {
    switch (round) {
      case 0:
        return (b & c) | (~b & d);
      case 1:
        return (b & d) | (c & ~d);
      case 2:
        return b ^ c ^ d;
      default:
        return c ^ (b | ~d);
    }
  }
};

}  // namespace pprim::cudpp
