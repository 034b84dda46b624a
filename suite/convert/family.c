/* The family convert/: convert_T with every source, destination, rounding mode and _sat, and half as a
 * storage format. The judge rounds to a floating destination, so there the answer is the operand itself. */
#include <math.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/sweep/catalog.h"

static const struct mode {
    const char *suffix;
    enum rounding rounding;
} modes[] = {
    {"", TOWARD_ZERO}, {"_rte", TO_NEAREST}, {"_rtz", TOWARD_ZERO}, {"_rtp", UPWARD}, {"_rtn", DOWNWARD}};

static real same_value(real x) {
    return x;
}

static real to_integral(const struct operation *operation, real x) {
    const real nearest = rintl(x); /* quick, unlike floorl and its kin */
    const enum rounding rounding = operation->test->rounding;
    if (rounding == UPWARD || (rounding == TOWARD_ZERO && x < 0))
        return nearest + (nearest < x);
    return rounding == TO_NEAREST ? nearest : nearest - (nearest > x);
}

static void saturated(const struct operation *operation, const struct input *input, real *y) {
    const struct type_info *target = &type_info[operation->results[0]];
    const real x = input->x[0];
    y[0] = isnan(x)               ? 0
           : x >= target->highest ? target->highest
           : x <= target->lowest  ? target->lowest
                                  : to_integral(operation, x);
}

/* Out of range, C defines only the conversion of an integer to an unsigned type. */
static bool is_in_range(const struct operation *operation, const struct input *input) {
    const struct type_info *target = &type_info[operation->results[0]];
    if (!type_info[operation->type].is_float && !target->is_signed)
        return true;
    return input->x[0] >= target->lowest && input->x[0] <= target->highest;
}

static void wrapped(const struct operation *operation, const struct input *input, real *y) {
    y[0] =
        value_of(operation->results[0], bits_of(operation->results[0], to_integral(operation, input->x[0])));
}

#define EVEN_WIDTHS (WIDTH(2) | WIDTH(4) | WIDTH(8) | WIDTH(16))
#define CONVERSION(its_form, its_widths)                                                                     \
    &(const struct call_signature) {                                                                         \
        .form = (its_form), .arguments = {SAME}, .results = {TARGET}, .widths = (its_widths)                 \
    }

static const struct function to_float = {.signature = CONVERSION("MAP1", 0), .wide1 = same_value},
                             to_integer = {.signature = CONVERSION("MAP1", 0),
                                           .wide = wrapped,
                                           .defined = is_in_range},
                             to_saturated = {.signature = CONVERSION("MAP1", 0), .wide = saturated},
                             load = {.signature = CONVERSION("LOAD_HALF", 0), .wide1 = same_value},
                             store = {.signature = CONVERSION("STORE_HALF", 0), .wide1 = same_value},
                             load_aligned = {.signature = CONVERSION("LOAD_HALF", EVEN_WIDTHS),
                                             .wide1 = same_value},
                             store_aligned = {.signature = CONVERSION("STORE_HALF", EVEN_WIDTHS),
                                              .wide1 = same_value};

/* `name` is the test's middle part without the suffix; `stem`, the function's name before its width. */
static void add(struct sweep_family *family, const struct function *function, const char *name,
                const char *stem, enum type source, enum type target, const struct mode *mode) {
    const char *saturation = function == &to_saturated ? "_sat" : "";
    sweep_add(family,
              (struct sweep_test){
                  .name = format("convert/%s%s%s/%s", name, saturation, mode->suffix, type_info[source].name),
                  .spelling = format("SIZED(%s%s, %s%s)", stem, name, saturation, mode->suffix),
                  .function = function,
                  .type = source,
                  .target = target,
                  .rounding = mode->rounding,
                  .rounding_given = *mode->suffix,
                  .half_is_storage = !*stem,
              });
}

static void define(struct sweep_family *family) {
    add(family, &load, "vload_half", "", F16, F32, &modes[0]);
    add(family, &load_aligned, "vloada_half", "", F16, F32, &modes[0]);
    for (enum type source = F32; source <= F64; source++) {
        for (size_t m = 0; m < COUNT_OF(modes); m++) {
            add(family, &store, "vstore_half", "", source, F16, &modes[m]);
            add(family, &store_aligned, "vstorea_half", "", source, F16, &modes[m]);
        }
    }
    for (enum type source = 0; source < TYPE_COUNT; source++) {
        for (enum type target = 0; target < TYPE_COUNT; target++) {
            const bool is_float = type_info[target].is_float;
            for (size_t m = 0; m < COUNT_OF(modes); m++) {
                add(family, is_float ? &to_float : &to_integer, type_info[target].cl_name, "convert_", source,
                    target, &modes[m]);
                if (!is_float)
                    add(family, &to_saturated, type_info[target].cl_name, "convert_", source, target,
                        &modes[m]);
            }
        }
    }
}

static struct sweep_family conversions = {
    .define = define,
    .bearing = FLAG_OPT_DISABLE,
    .inputs = {[QUICK] = 6144, [STANDARD] = 1 << 17, [EXHAUSTIVE] = 1 << 22},
    .quick_pack = 256,
    .deep_pack = 16,
    .cell_cost = 0.03,
};
REGISTER_SWEEP_FAMILY(conversions, 30)
