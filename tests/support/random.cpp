#include "random.hpp"

#include <algorithm>
#include <cstring>

namespace support {

void fill_with_random_bits(void* bytes, std::size_t size, std::uint64_t seed) {
  random_words random(seed);
  for (std::size_t done = 0; done < size; done += sizeof(std::uint64_t)) {
    const std::uint64_t word = random.next();
    std::memcpy(static_cast<char*>(bytes) + done, &word, std::min(sizeof word, size - done));
  }
}

}  // namespace support
