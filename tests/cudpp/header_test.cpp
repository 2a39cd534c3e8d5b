// The header as old callers include it, and the numbers that compiled ones rely on.
extern "C" {
#include <cudpp/cudpp.h>
}

#include <type_traits>

static_assert(CUDPP_SUCCESS == 0 && CUDPP_ERROR_INSUFFICIENT_RESOURCES == 4 && CUDPP_ERROR_UNKNOWN == 9999);
static_assert(CUDPP_OPTION_EXCLUSIVE == 0x4 && CUDPP_OPTION_KEY_VALUE_PAIRS == 0x40);
static_assert(CUDPP_FLOAT == 6 && CUDPP_DATATYPE_INVALID == 10 && CUDPP_OPERATOR_INVALID == 4);
static_assert(CUDPP_SORT_RADIX == 4 && CUDPP_RAND_MD5 == 8 && CUDPP_ALGORITHM_INVALID == 16);
static_assert(CUDPP_CUSTOM_BUCKET_MAPPER == 3 && sizeof(CUDPPConfiguration) == 20);
static_assert(std::is_same_v<CUDPPHandle, size_t> && CUDPP_INVALID_HANDLE == 0xC0DABAD1);
static_assert(std::is_same_v<decltype(cudppSort(0, nullptr, nullptr, 32, 0)), CUDPPResult>);
