// What the tests of libcudpp share.
#pragma once

#include <cudpp.h>

#include <support/card_test.hpp>
#include <support/device_array.hpp>
#include <support/random.hpp>
#include <support/reference.hpp>

#include <string>

namespace cudpp_tests {

using support::device_array;
using support::holds;
namespace reference = support::reference;

/// Enough for several blocks, and so for scratch memory, with items of any size.
inline const std::size_t large = support::sized(33'000, 300'000);

inline CUDPPConfiguration config_of(CUDPPAlgorithm algorithm, CUDPPDatatype datatype = CUDPP_UINT,
                                    unsigned options = 0, CUDPPOperator op = CUDPP_ADD) {
  return {algorithm, op, datatype, options, CUDPP_DEFAULT_BUCKET_MAPPER};
}

/// Throws, which fails the test, unless the call succeeded.
inline void must(CUDPPResult result) {
  if (result != CUDPP_SUCCESS) throw std::runtime_error("CUDPPResult " + std::to_string(result));
}

/// Owns a library instance, a plan or a matrix.
class handle {
 public:
  handle() { must(cudppCreate(&value_)); }
  handle(const CUDPPConfiguration& config, std::size_t n, std::size_t rows = 1, std::size_t pitch = 0) {
    must(cudppPlan(handle(), &value_, config, n, rows, pitch));
  }
  template <class T>
  handle(CUDPPDatatype datatype, const std::vector<T>& values, const std::vector<unsigned>& row_starts,
         const std::vector<unsigned>& columns) {
    must(cudppSparseMatrix(handle(), &value_, config_of(CUDPP_SPMVMULT, datatype), values.size(),
                           row_starts.size(), values.data(), row_starts.data(), columns.data()));
  }
  ~handle() { EXPECT_EQ(cudppDestroy(value_), CUDPP_SUCCESS); }
  handle(const handle&) = delete;
  handle& operator=(const handle&) = delete;

  operator CUDPPHandle() const { return value_; }

 private:
  CUDPPHandle value_ = CUDPP_INVALID_HANDLE;
};

/// Calls `test(T{}, datatype)` for all ten.
template <class Test>
void for_each_datatype(Test test) {
  const auto run = [&](auto zero, CUDPPDatatype datatype) {
    SCOPED_TRACE("datatype " + std::to_string(datatype));
    test(zero, datatype);
  };
  run(char{}, CUDPP_CHAR);
  run(static_cast<unsigned char>(0), CUDPP_UCHAR);
  run(short{}, CUDPP_SHORT);
  run(static_cast<unsigned short>(0), CUDPP_USHORT);
  run(0, CUDPP_INT);
  run(0U, CUDPP_UINT);
  run(0.0F, CUDPP_FLOAT);
  run(0.0, CUDPP_DOUBLE);
  run(0LL, CUDPP_LONGLONG);
  run(0ULL, CUDPP_ULONGLONG);
}

/// One of the four operators. Integers wrap around.
template <class T>
struct reference_operator {
  CUDPPOperator op;

  T operator()(T left, T right) const {
    if (op == CUDPP_MIN) return std::min(left, right);
    if (op == CUDPP_MAX) return std::max(left, right);
    if constexpr (std::is_integral_v<T>) {
      const unsigned long long a = static_cast<std::make_unsigned_t<T>>(left);
      const unsigned long long b = static_cast<std::make_unsigned_t<T>>(right);
      return static_cast<T>(op == CUDPP_ADD ? a + b : a * b);
    } else {
      return op == CUDPP_ADD ? left + right : left * right;
    }
  }

  [[nodiscard]] T identity() const {
    if (op == CUDPP_MIN) return std::numeric_limits<T>::max();
    if (op == CUDPP_MAX) return std::numeric_limits<T>::lowest();
    return op == CUDPP_ADD ? 0 : 1;
  }
};

/// Items of both signs whose results are exact in any grouping, and whose products never reach 0.
template <class T>
std::vector<T> items_for(CUDPPOperator op, std::size_t n, std::uint64_t seed) {
  support::random_words random(seed);
  std::vector<T> items(n);
  for (std::size_t i = 0; i < n; ++i) {
    const std::uint64_t bits = random.next();
    if constexpr (std::is_integral_v<T>) {
      items[i] = static_cast<T>(op == CUDPP_MULTIPLY ? bits | 1 : bits);
    } else if (op == CUDPP_MULTIPLY) {
      items[i] = static_cast<T>((bits % 2 == 0 ? 1 : -1) * (i % 2 == 0 ? 2.0 : 0.5));
    } else {
      items[i] = static_cast<T>(bits % 201) - 100;
    }
  }
  return items;
}

/// About one flag in `spacing` is set, mostly to another number than 1.
inline std::vector<unsigned> flags_for(std::size_t n, std::uint64_t spacing, std::uint64_t seed) {
  support::random_words random(seed);
  std::vector<unsigned> flags(n);
  for (unsigned& flag : flags) flag = random.below(spacing) == 0 ? 1U << random.below(32) : 0;
  return flags;
}

}  // namespace cudpp_tests
