#include "harness/judge/ulp.h"

#include <math.h>

real ulp_of(enum type type, real exact) {
    const struct type_info *info = &type_info[type];
    int binade = info->min_exponent;
    if (exact != 0) {
        binade = binade_of(exact);
        if (binade > info->max_exponent)
            binade = info->max_exponent;
        else if (binade <= info->min_exponent)
            binade = info->min_exponent;
        else if (fabsl(exact) == power_of_two(binade))
            binade--;
    }
    return power_of_two(binade - info->precision + 1);
}

real ulp_error(enum type type, real got, real exact) {
    if (isinf(got)) {
        got = copysignl(power_of_two(type_info[type].max_exponent + 1), got);
        if (exact / got >= 1)
            return 0;
    }
    return (got - exact) / ulp_of(type, exact);
}
