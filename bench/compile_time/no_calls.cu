// A file that calls nothing, to which `measure` shows what <thrustx/everywhere.cuh> adds.
#ifdef WITH_PPRIM
#include <thrustx/everywhere.cuh>
#endif

#include <thrust/sort.h>
