#include "harness/repro/bounds.h"

#include <math.h>

#include "harness/base/accepted.h"
#include "harness/base/memory.h"
#include "harness/judge/ulp.h"

static real allowance(enum type type, const struct expectation *expectation, real want) {
    const struct tolerance tolerance = expectation->tolerance;
    if (tolerance.kind == TOLERANCE_RELATIVE)
        return tolerance.amount * fabsl(want);
    if (tolerance.kind != TOLERANCE_ULP || !isfinite(want))
        return tolerance.amount;
    /* At a listed power of two the gap above counts. */
    return tolerance.amount * ulp_of(type, expectation->from_oracle ? want : want * (1 + 0x1p-62L));
}

static struct accepted_range range_of(enum type type, const struct expectation *expectation, size_t index,
                                      real want) {
    if (expectation->reach && !expectation_binds(expectation, type) && isfinite(want))
        return accepted_within(type, 0, want, value_limit(expectation, type, index, want));
    struct accepted_range range = accepted_within(type, 0, want, allowance(type, expectation, want));
    if (!expectation_binds(expectation, type)) {
        range.high = expectation->from_oracle && isfinite(want) ? type_info[type].highest : INFINITY;
        range.low = -range.high;
    } else if (expectation->may_flush && is_subnormal(type, want)) {
        range.low = fminl(range.low, 0);
        range.high = fmaxl(range.high, 0);
    }
    return range;
}

struct bounds bounds_of(struct shape shape, const struct expectation *expectation) {
    const enum type type = shape.type;
    const size_t count = expectation->want.count, size = (size_t)type_info[type].size;
    const struct expectation exact = {0};
    struct bounds bounds = {{type, count, allocate(count, size)},
                            {type, count, allocate(count, size)},
                            {type, count, allocate(count, size)}};
    for (size_t i = 0; i < count; i++) {
        /* Beside floats, a struct's integers have no tolerance. */
        const bool is_exact = type_info[type].is_float && !type_info[shape_type_at(shape, i)].is_float;
        const enum type own = is_exact || !type_info[type].is_float ? type : shape_type_at(shape, i);
        const struct accepted_range range =
            range_of(own, is_exact ? &exact : expectation, i, array_value(expectation->want, i));
        store_bits(type, bounds.want.values, i, bits_of(type, range.want));
        store_bits(type, bounds.low.values, i, bits_of(type, range.low));
        store_bits(type, bounds.high.values, i, bits_of(type, range.high));
    }
    return bounds;
}

void bounds_free(struct bounds *bounds) {
    free(bounds->want.values);
    free(bounds->low.values);
    free(bounds->high.values);
}
