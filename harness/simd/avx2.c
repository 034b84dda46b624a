#include "harness/simd/simd.h"

#ifdef __AVX2__
#define PATH simd_avx2
#define PATH_NAME "avx2"
#define LANE_COUNT 4
#define SLEEF1(name, accuracy, x) Sleef_##name##d4_##accuracy##avx2(x)
#define SLEEF2(name, accuracy, x, y) Sleef_##name##d4_##accuracy##avx2(x, y)
#define ALL(mask) (_mm256_movemask_pd((__m256d)(mask)) == 0xf)
#define ROUND(x, mode) _mm256_round_pd(x, _MM_FROUND_TO_##mode | _MM_FROUND_NO_EXC)
#define SQRT(x) _mm256_sqrt_pd(x)
#define FMA(a, b, c) _mm256_fmadd_pd(a, b, c)
#include <immintrin.h>

#include "harness/simd/loops.h"
#endif
