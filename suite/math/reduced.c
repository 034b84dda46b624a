/* The half_ and native_ functions: f32 with less accuracy, or none promised. */
#include "suite/math/aim.h"
#include "suite/math/tables.h"

/* A half_ function is a less accurate form of the full one. So where unsafe math loosens that, the limit of
 * 8192 ulps cannot stand either. */
#define LOOSENED .relaxed = DERIVED

/* clang-format off */
#define HALF(suffix, ...) {.name = "half_" suffix, .always_flushes = true, __VA_ARGS__, .limit.f32 = ULP(8192)}
#define NATIVE(suffix, ...) {.name = "native_" suffix, .always_flushes = true, .no_edge_cases = true, __VA_ARGS__, .limit.f32 = NO_LIMIT}
#define HALF_AND_NATIVE(...) HALF(__VA_ARGS__), NATIVE(__VA_ARGS__)

const struct function reduced_functions[] = {
    HALF_AND_NATIVE("divide", LOOSENED, .signature = &BINARY, DIVIDE_ORACLES, .aim = aim_quotient),
    HALF_AND_NATIVE("recip", LOOSENED, .signature = &UNARY, RECIPROCAL_ORACLES),
    HALF_AND_NATIVE("sqrt", .signature = &UNARY, ORACLES1(sqrt), .usual = {{0, 100}}),
    HALF_AND_NATIVE("rsqrt", .signature = &UNARY, RSQRT_ORACLES, .usual = {{0, 100}}),
    HALF_AND_NATIVE("exp", LOOSENED, .signature = &UNARY, ORACLES1(exp), .usual = {{-30, 30}}, .saturates = true),
    HALF_AND_NATIVE("exp2", LOOSENED, .signature = &UNARY, ORACLES1(exp2), .usual = {{-40, 40}}, .saturates = true),
    HALF_AND_NATIVE("exp10", LOOSENED, .signature = &UNARY, ORACLES1(exp10), .saturates = true, .ordinary_at_zero = true),
    HALF_AND_NATIVE("log", LOOSENED, .signature = &UNARY, ORACLES1(log), .usual = {{0, 4}}),
    HALF_AND_NATIVE("log2", LOOSENED, .signature = &UNARY, ORACLES1(log2), .usual = {{0, 4}}),
    HALF_AND_NATIVE("log10", LOOSENED, .signature = &UNARY, ORACLES1(log10), .usual = {{0, 4}}),
    HALF("sin", LOOSENED, .signature = &UNARY, ORACLES1(sin), .most = 0x1p16),
    NATIVE("sin", LOOSENED, .signature = &UNARY, ORACLES1(sin)),
    HALF("cos", LOOSENED, .signature = &UNARY, ORACLES1(cos), .most = 0x1p16),
    NATIVE("cos", LOOSENED, .signature = &UNARY, ORACLES1(cos)),
    HALF("tan", LOOSENED, .signature = &UNARY, ORACLES1(tan), .most = 0x1p16),
    NATIVE("tan", LOOSENED, .signature = &UNARY, ORACLES1(tan)),
    HALF_AND_NATIVE("powr", LOOSENED, .signature = &BINARY, POWR_ORACLES, .usual = {{0, 10}, {-10, 10}}, .aim = aim_power,
                    .saturates = true, .prescribed_at_one = true),
    {0},
};
/* clang-format on */
