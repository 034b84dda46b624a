#include "harness/base/accepted.h"

#include <math.h>

struct accepted_range accepted_within(enum type type, real got, real exact, real tolerance) {
    const struct type_info *info = &type_info[type];
    const real want = info->is_float ? round_to(type, exact, TO_NEAREST) : exact;
    if (!isfinite(exact) || tolerance == 0)
        return (struct accepted_range){type, got, want, want, want, 0};
    const real low = fmaxl(exact - tolerance, info->lowest), high = fminl(exact + tolerance, info->highest);
    return (struct accepted_range){
        type,
        got,
        want,
        fminl(want, info->is_float ? round_to(type, low, UPWARD) : ceill(low)),
        fmaxl(want, info->is_float ? round_to(type, high, DOWNWARD) : floorl(high)),
        0};
}
