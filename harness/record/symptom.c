#include "harness/record/symptom.h"

#include <math.h>

const char *const input_class_names[CLASS_COUNT] = {
    [CLASS_ORDINARY] = "ordinary",   [CLASS_ZERO] = "zero",         [CLASS_HUGE] = "huge",
    [CLASS_SUBNORMAL] = "subnormal", [CLASS_INFINITE] = "infinite", [CLASS_NAN] = "nan",
};

/* Of each floating type. From `large` on, range reduction is hard, or a square overflows. The whole range of
 * f16 is so short that only its true subnormals count. */
static const struct class_edges {
    double small, large, near_overflow;
} edges[] = {
    [F16] = {0x1p-14, 0x1p8, 0x1p15},
    [F32] = {0x1p-103, 0x1p20, 0x1p126},
    [F64] = {0x1p-970, 0x1p20, 0x1p1022},
};

static enum input_class class_of_operand(enum type type, real x) {
    if (!type_info[type].is_float)
        return CLASS_ORDINARY;
    if (!isfinite(x))
        return isnan(x) ? CLASS_NAN : CLASS_INFINITE;
    if (fabsl(x) < edges[type].small)
        return x == 0 ? CLASS_ZERO : CLASS_SUBNORMAL;
    return fabsl(x) >= edges[type].large ? CLASS_HUGE : CLASS_ORDINARY;
}

static enum input_class class_of_result(enum type type, real want) {
    const struct type_info *info = &type_info[type];
    if (want == 0 || isnan(want))
        return CLASS_ORDINARY;
    if (!info->is_float)
        return want == info->lowest || want == info->highest ? CLASS_HUGE : CLASS_ORDINARY;
    if (fabsl(want) < edges[type].small)
        return CLASS_SUBNORMAL;
    return fabsl(want) >= edges[type].near_overflow ? CLASS_HUGE : CLASS_ORDINARY;
}

enum input_class input_class_of(const enum type *types, const real *operands, size_t count,
                                enum type result_type, real want) {
    enum input_class found = CLASS_ORDINARY;
    for (size_t k = 0; k < count; k++) {
        const enum input_class own = class_of_operand(types[k], operands[k]);
        found = own > found ? own : found;
    }
    /* The infinity of log(0) is a matter of the zero. */
    const enum input_class result = class_of_result(result_type, want);
    return result > found && !(found == CLASS_ZERO && isinf(want)) ? result : found;
}
