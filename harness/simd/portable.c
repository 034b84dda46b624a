#include "harness/simd/simd.h"

#define PATH simd_portable
#define PATH_NAME "portable"
#define LANE_COUNT 1
#define SLEEF1(name, accuracy, x) ((lanes){Sleef_##name##_##accuracy((x)[0])})
#define SLEEF2(name, accuracy, x, y) ((lanes){Sleef_##name##_##accuracy((x)[0], (y)[0])})
#define ALL(mask) ((mask)[0] != 0)
#define ROUND(x, mode) ((lanes){ROUND_##mode((x)[0])})
#define ROUND_NEAREST_INT rint
#define ROUND_NEG_INF floor
#define ROUND_POS_INF ceil
#define ROUND_ZERO trunc
#define SQRT(x) ((lanes){sqrt((x)[0])})
#define FMA(a, b, c) ((lanes){fma((a)[0], (b)[0], (c)[0])})

#include "harness/simd/loops.h"
