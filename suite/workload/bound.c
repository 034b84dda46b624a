#include "suite/workload/bound.h"

#include <math.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "suite/workload/problem.h"

/* An ulp is at most two units of rounding to nearest, and one of rounding toward zero. */
static double divide_units(const struct device *device, enum type type, unsigned flags) {
    const double f32_ulps = device->embedded ? 3 : 2.5;
    if (flags & FLAG_UNSAFE_MATH)
        return 2 * f32_ulps + 1; /* a reciprocal, then a product */
    if (type == F64)
        return device->embedded ? 2 * 3 : 1;
    return flags & FLAG_ROUNDED_DIVIDE_SQRT ? 1 : 2 * f32_ulps;
}

struct rounding_rules rounding_rules_for(const struct device *device, enum type type, const char *flag_set) {
    const struct type_info *info = &type_info[type];
    if (!info->is_float)
        return (struct rounding_rules){.binding = true};
    const unsigned flags = flags_in_force(flag_set);
    const real unit = power_of_two(-info->precision + !device->floats[type].round_to_nearest);
    const real least_normal = power_of_two(info->min_exponent);
    const bool relaxed = flags & FLAG_UNSAFE_MATH;
    /* Relaxed math has limits only for f32 after OpenCL 1.2, and an embedded device's mad has none. */
    const bool unlimited = (relaxed && (type != F32 || device->version <= 120 || device->c_version <= 120)) ||
                           (device->embedded && (flags & FLAG_MAD_ENABLE));
    return (struct rounding_rules){
        .unit = unit + (real)0x1p-63,
        .underflow = device_may_flush(device, type, flags) ? least_normal : least_normal * unit,
        .divide = divide_units(device, type, flags),
        .reassociates = relaxed,
        .binding = !unlimited,
    };
}

real error_of_roundings(const struct rounding_rules *rules, double count) {
    return expm1l(-count * log1pl(-rules->unit));
}

double roundings_in_block(size_t count) {
    count = smaller(count, BLOCK);
    return (double)(pieces_of(count, GROUP) - 1) + ceil(log2((double)smaller(count, GROUP)));
}
