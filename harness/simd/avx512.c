#include "harness/simd/simd.h"

#ifdef __AVX512F__
#define PATH simd_avx512
#define PATH_NAME "avx512"
#define LANE_COUNT 8
#define SLEEF1(name, accuracy, x) Sleef_##name##d8_##accuracy##avx512f(x)
#define SLEEF2(name, accuracy, x, y) Sleef_##name##d8_##accuracy##avx512f(x, y)
#define ALL(mask) (_mm512_movepi64_mask((__m512i)(mask)) == 0xff)
#define ROUND(x, mode) _mm512_roundscale_pd(x, _MM_FROUND_TO_##mode | _MM_FROUND_NO_EXC)
#define SQRT(x) _mm512_sqrt_pd(x)
#define FMA(a, b, c) _mm512_fmadd_pd(a, b, c)
#include <immintrin.h>

#include "harness/simd/loops.h"
#endif
