#include "settings.hpp"

#include "failure.hpp"

#include <array>
#include <cstring>
#include <type_traits>

namespace pprim::cudpp {
namespace {

template <class T>
constexpr item_type type_of{sizeof(T), std::is_signed_v<T>, std::is_floating_point_v<T>};

constexpr std::array<item_type, CUDPP_DATATYPE_INVALID> item_types{
    type_of<char>,      type_of<unsigned char>,     type_of<short>, type_of<unsigned short>,
    type_of<int>,       type_of<unsigned>,          type_of<float>, type_of<double>,
    type_of<long long>, type_of<unsigned long long>};

// A C caller may store any number in an enum, which C++ must not load as one.
template <class Enum>
unsigned number_in(const Enum& field) {
  static_assert(sizeof(Enum) == sizeof(unsigned));
  unsigned number = 0;
  std::memcpy(&number, &field, sizeof(number));
  return number;
}

bool chooses(unsigned options, unsigned option, unsigned opposite) {
  require((options & option) == 0 || (options & opposite) == 0);
  return (options & option) != 0;
}

bool is_backward(unsigned options) { return chooses(options, CUDPP_OPTION_BACKWARD, CUDPP_OPTION_FORWARD); }

}  // namespace

settings settings_of(const CUDPPConfiguration& config) {
  settings chosen;
  switch (number_in(config.algorithm)) {
    case CUDPP_SCAN:
    case CUDPP_SEGMENTED_SCAN:
      require(number_in(config.op) < CUDPP_OPERATOR_INVALID);
      chosen.op = config.op;
      chosen.backward = is_backward(config.options);
      chosen.exclusive = chooses(config.options, CUDPP_OPTION_EXCLUSIVE, CUDPP_OPTION_INCLUSIVE);
      break;
    case CUDPP_COMPACT:
      chosen.backward = is_backward(config.options);
      break;
    case CUDPP_REDUCE:
      if (number_in(config.op) < CUDPP_OPERATOR_INVALID) chosen.op = config.op;
      break;
    case CUDPP_SORT_RADIX:
      chosen.backward = is_backward(config.options);
      chosen.keys_only = (config.options & CUDPP_OPTION_KEYS_ONLY) != 0;
      break;
    case CUDPP_SORT_MERGE:
    case CUDPP_SPMVMULT:
    case CUDPP_RAND_MD5:
      break;
    default:
      throw failure{CUDPP_ERROR_ILLEGAL_CONFIGURATION};
  }
  chosen.algorithm = config.algorithm;
  if (chosen.algorithm != CUDPP_RAND_MD5) {
    require(number_in(config.datatype) < item_types.size());
    chosen.item = item_types[config.datatype];
  }
  return chosen;
}

}  // namespace pprim::cudpp
