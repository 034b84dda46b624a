/* The half_ and native_ functions: f32 with less accuracy, or none promised. */
#include "suite/math/aim.h"
#include "suite/math/tables.h"

/* A half_ function is a less accurate form of the full one. So where unsafe math loosens that, the limit of
 * 8192 ulps cannot stand either. */
#define LOOSENED .relaxed = DERIVED

/* clang-format off */
#define BOTH(suffix, half_most, ...)                                                                         \
    {.name = "half_" suffix, .always_flushes = true, .most = (half_most), __VA_ARGS__,                       \
     .limit = {.f32 = ULP(8192), .f32_embedded = ULP(8192)}},                                                \
    {.name = "native_" suffix, .always_flushes = true, .no_edge_cases = true, __VA_ARGS__,                   \
     .limit = {.f32 = NO_LIMIT, .f32_embedded = NO_LIMIT}}

const struct function reduced_functions[] = {
    BOTH("divide", 0, LOOSENED, .signature = &BINARY, DIVIDE_ORACLES, .aim = aim_quotient),
    BOTH("recip", 0, LOOSENED, .signature = &UNARY, RECIPROCAL_ORACLES),
    BOTH("sqrt", 0, .signature = &UNARY, ORACLES1(sqrt), .usual = {{0, 100}}),
    BOTH("rsqrt", 0, .signature = &UNARY, RSQRT_ORACLES, .usual = {{0, 100}}),
    BOTH("exp", 0, LOOSENED, .signature = &UNARY, ORACLES1(exp), .usual = {{-30, 30}}, .saturates = true),
    BOTH("exp2", 0, LOOSENED, .signature = &UNARY, ORACLES1(exp2), .usual = {{-40, 40}}, .saturates = true),
    BOTH("exp10", 0, LOOSENED, .signature = &UNARY, ORACLES1(exp10), .saturates = true, .ordinary_at_zero = true),
    BOTH("log", 0, LOOSENED, .signature = &UNARY, ORACLES1(log), .usual = {{0, 4}}),
    BOTH("log2", 0, LOOSENED, .signature = &UNARY, ORACLES1(log2), .usual = {{0, 4}}),
    BOTH("log10", 0, LOOSENED, .signature = &UNARY, ORACLES1(log10), .usual = {{0, 4}}),
    BOTH("sin", 0x1p16, LOOSENED, .signature = &UNARY, ORACLES1(sin)),
    BOTH("cos", 0x1p16, LOOSENED, .signature = &UNARY, ORACLES1(cos)),
    BOTH("tan", 0x1p16, LOOSENED, .signature = &UNARY, ORACLES1(tan)),
    BOTH("powr", 0, LOOSENED, .signature = &BINARY, POWR_ORACLES, .usual = {{0, 10}, {-10, 10}}, .aim = aim_power,
         .saturates = true, .prescribed_at_one = true),
    {0},
};
/* clang-format on */
