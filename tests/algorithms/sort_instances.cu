#define SHARED_INSTANCE template
#include "sort_instances.hpp"
