#include "harness/judge/rules.h"

#include <string.h>

#include "harness/base/flags.h"

static struct limit listed_limit(const struct operation *operation, bool embedded) {
    const struct limits *limits = &operation->function->limit;
    const bool converts = operation->function->signature->results[0] == TARGET;
    if (!operation->test->is_math)
        return (struct limit){.kind = converts && type_info[operation->results[0]].is_float ? LIMIT_ROUNDED
                                                                                            : LIMIT_EXACT};
    if (operation->type == F64)
        return limits->f64;
    const struct limit looser = operation->type == F16 ? limits->f16_embedded : limits->f32_embedded;
    if (embedded && looser.kind != LIMIT_ABSENT)
        return looser;
    return operation->type == F16 ? limits->f16 : limits->f32;
}

/* The relaxed table came with OpenCL C 2.0, and covers f32 alone. */
static bool relaxed_table_binds(const struct operation *operation, const struct device *device,
                                const char *options) {
    return operation->type == F32 && device->version > 120 && device->c_version > 120 &&
           !strstr(options, "-cl-std=CL1.");
}

static void relax(struct rules *rules, const struct operation *operation, const struct device *device,
                  const char *options) {
    const struct relaxed *relaxed = &operation->function->relaxed;
    if (relaxed->derived || !relaxed_table_binds(operation, device, options)) {
        rules->kind = LIMIT_NONE;
    } else if (relaxed->bound.ulps > 0 || relaxed->bound.absolute > 0) {
        rules->kind = LIMIT_ULPS;
        rules->bound = relaxed->bound;
        if (device->embedded && relaxed->embedded_ulps > 0)
            rules->bound.ulps = relaxed->embedded_ulps;
    }
    if (relaxed->bound.most > 0) {
        rules->bound.least = relaxed->bound.least;
        rules->bound.most = relaxed->bound.most;
    }
}

/* The halves of vload_half and vstore_half are flushed only in the embedded profile, whatever is claimed. */
static unsigned flushable(const struct operation *operation, const enum type *types, int count,
                          const struct device *device, unsigned flags) {
    unsigned mask = 0;
    for (int k = 0; k < count; k++) {
        const bool is_stored_half = types[k] == F16 && operation->test->half_is_storage;
        const bool flushes = operation->function->always_flushes || device_may_flush(device, types[k], flags);
        if (is_stored_half ? device->embedded : flushes && type_info[types[k]].is_float)
            mask |= 1U << k;
    }
    return mask;
}

static enum rounding rounding_for(const struct operation *operation, const struct device *device) {
    enum type result = operation->results[0];
    if (operation->test->rounding_given)
        return operation->test->rounding;
    if (result == F16 && operation->test->half_is_storage) /* vstore_half follows the mode of its operand */
        result = operation->operands[0];
    return type_info[result].is_float && !device->floats[result].round_to_nearest &&
                   device->floats[result].present
               ? TOWARD_ZERO
               : TO_NEAREST;
}

struct rules rules_for(const struct operation *operation, const struct device *device, const char *options) {
    const struct function *function = operation->function;
    const unsigned flags = flags_in_force(options);
    const bool unsafe = flags & FLAG_UNSAFE_MATH, of_floats = type_info[operation->type].is_float;
    const bool finite = unsafe || (flags & FLAG_FINITE_MATH);
    const struct limit limit = listed_limit(operation, device->embedded);
    struct rules rules = {
        .kind = limit.kind,
        .bound = {.ulps = limit.ulps + limit.per_lane * operation->lanes, .most = function->most},
        .rounding = rounding_for(operation, device),
        .flush_operands = flushable(operation, operation->operands, operation->operand_count, device, flags),
        .flush_results = flushable(operation, operation->results, operation->result_count, device, flags),
        .edge_cases = !finite && !(limit.kind == LIMIT_NONE && function->no_edge_cases),
        .free_zero_sign = flags & FLAG_NO_SIGNED_ZEROS,
        .positive_zero = function->basic && device->embedded && operation->type == F32,
        .finite_only = finite || (function->basic && of_floats && !device->floats[operation->type].inf_nan),
    };
    if (function->flag_rounds_it && operation->type == F32 && (flags & FLAG_ROUNDED_DIVIDE_SQRT) && !unsafe)
        rules.kind = LIMIT_ROUNDED;
    if (unsafe && operation->test->is_math)
        relax(&rules, operation, device, options);
    /* This flag alone waives the accuracy of f32 and f64, and no table takes its place. */
    else if (finite && operation->test->is_math && operation->type != F16)
        rules.kind = LIMIT_NONE;
    if (rules.kind != LIMIT_ULPS)
        rules.bound.ulps = 0;
    return rules;
}

bool rules_equal(const struct rules *a, const struct rules *b) {
    const struct bound *x = &a->bound, *y = &b->bound;
    return a->kind == b->kind && a->rounding == b->rounding && a->flush_operands == b->flush_operands &&
           a->flush_results == b->flush_results && a->edge_cases == b->edge_cases &&
           a->free_zero_sign == b->free_zero_sign && a->positive_zero == b->positive_zero &&
           a->finite_only == b->finite_only && x->ulps == y->ulps &&
           x->ulps_per_argument == y->ulps_per_argument && x->absolute == y->absolute &&
           x->absolute_from == y->absolute_from && x->absolute_to == y->absolute_to && x->least == y->least &&
           x->most == y->most;
}

double rules_limit_ulp(const struct rules *rules) {
    if (rules->kind == LIMIT_NONE || rules_vary(rules))
        return NAN;
    return rules->kind == LIMIT_ROUNDED ? (rules->rounding == TO_NEAREST ? 0.5 : 1) : rules->bound.ulps;
}
