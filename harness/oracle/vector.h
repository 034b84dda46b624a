/* The functions that the vector oracle knows. It takes f32 and i32 operands as doubles. */
#pragma once

/* clang-format off */
#define VECTOR_FUNCTIONS(ONE, TWO, THREE, PAIR)                                                              \
    ONE(acos) ONE(acosh) ONE(acospi) ONE(asin) ONE(asinh) ONE(asinpi) ONE(atan) ONE(atanh) ONE(atanpi)       \
    ONE(cbrt) ONE(ceil) ONE(cos) ONE(cosh) ONE(cospi) ONE(degrees) ONE(erf) ONE(erfc) ONE(exp) ONE(exp10)    \
    ONE(exp2) ONE(expm1) ONE(fabs) ONE(floor) ONE(ilogb) ONE(lgamma) ONE(log) ONE(log10) ONE(log1p)          \
    ONE(log2) ONE(logb) ONE(nan) ONE(radians) ONE(reciprocal) ONE(rint) ONE(round) ONE(rsqrt) ONE(sign)      \
    ONE(sin) ONE(sinh) ONE(sinpi) ONE(sqrt) ONE(tan) ONE(tanh) ONE(tanpi) ONE(tgamma) ONE(trunc)             \
    TWO(add) TWO(atan2) TWO(atan2pi) TWO(copysign) TWO(divide) TWO(fdim) TWO(fmax) TWO(fmin) TWO(hypot)      \
    TWO(multiply) TWO(pow) TWO(powr) TWO(rootn) TWO(subtract)                                                \
    THREE(fma)                                                                                               \
    PAIR(fract) PAIR(frexp) PAIR(lgamma_r) PAIR(modf) PAIR(sincos)

#define VECTOR_NAME(name) VECTOR_##name,
enum vector_function {
    NO_VECTOR_FUNCTION,
    VECTOR_FUNCTIONS(VECTOR_NAME, VECTOR_NAME, VECTOR_NAME, VECTOR_NAME)
};
/* clang-format on */
