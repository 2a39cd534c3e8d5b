/* The other spelling of <cudpp.h>. */
#include "../cudpp.h"
