#include "harness/judge/scalar_screen.h"

#include <math.h>
#include <string.h>

enum { FRACTION_BITS = 52, BIAS = 1023, FAR = 900 /* binades in which `low` and `per_ulp` fit a double */ };

static double double_of(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static struct prepared_result prepare_float(enum type type, real want) {
    const struct type_info *info = &type_info[type];
    const real rounded = round_to(type, want, TO_NEAREST);
    struct prepared_result expected = {
        .bits = bits_of(type, rounded), .finite = isfinite(rounded), .high = (double)want};
    if (!expected.finite) {
        expected.certain = !(fabsl(want) < 4 * info->highest);
        return expected;
    }
    expected.certain = rounded == want || fabsl(want) < 0x1p-1200L;
    const uint64_t bits = bits_of(F64, expected.high), fraction = bits & ((UINT64_C(1) << FRACTION_BITS) - 1);
    const int binade = (int)(bits >> FRACTION_BITS & 2047) - BIAS;
    if (fraction > 1 && fraction < (UINT64_C(1) << FRACTION_BITS) - 2 && binade > info->min_exponent &&
        binade < info->max_exponent && binade > -FAR && binade < FAR) {
        expected.low = (double)(want - expected.high);
        expected.per_ulp = double_of((uint64_t)(BIAS + info->precision - 1 - binade) << FRACTION_BITS);
    }
    return expected;
}

void prepare_answer(const struct operation *operation, const struct input *input, const struct answer *answer,
                    struct prepared_answer *prepared) {
    prepared->least = INFINITY;
    prepared->most = 0;
    for (int k = 0; k < operation->operand_count; k++) {
        const double size = isnan(input->x[k]) ? INFINITY : fabs((double)input->x[k]);
        prepared->least = size < prepared->least ? size : prepared->least;
        prepared->most = size > prepared->most ? size : prepared->most;
    }
    prepared->ordinary = prepared->least > 0 && prepared->most < INFINITY && input->x[0] != 1;
    for (int r = 0; r < operation->result_count; r++) {
        const enum type type = operation->results[r];
        const real want = answer->y[r];
        prepared->results[r] =
            type_info[type].is_float ? prepare_float(type, want)
            : isnan(want)
                ? (struct prepared_result){0}
                : (struct prepared_result){.certain = true, .finite = true, .bits = bits_of(type, want)};
    }
}

double screened_error(const struct operation *operation, const struct rules *rules,
                      const struct prepared_answer *prepared, const uint64_t *got) {
    if (prepared->least < rules->bound.least ||
        (rules->bound.most > 0 && prepared->most > rules->bound.most) ||
        (rules->finite_only && prepared->most == INFINITY))
        return NAN;
    /* Without a limit, a larger error may have a flushed operand to account for it. */
    const double allowed = rules->kind == LIMIT_ULPS   ? rules->bound.ulps
                           : rules->kind == LIMIT_NONE ? 1
                                                       : 0.5;
    const double doubt = operation->results[0] == F64 ? 0x1p53 * WIDE_SLACK : 0x1p-20;
    double worst = 0;
    for (int r = 0; r < operation->result_count; r++) {
        const struct prepared_result *expected = &prepared->results[r];
        if (expected->certain && got[r] == expected->bits && (expected->finite || !rules->finite_only))
            continue;
        if (expected->per_ulp == 0 || !prepared->ordinary)
            return NAN;
        const double value = operation->results[r] == F64 ? double_of(got[r])
                                                          : (double)value_of(operation->results[r], got[r]);
        const double error = fabs(value - expected->high - expected->low) * expected->per_ulp;
        if (!(error < allowed - doubt))
            return NAN;
        worst = error > worst ? error : worst;
    }
    return worst;
}
