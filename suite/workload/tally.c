#include "suite/workload/tally.h"

#include <math.h>

#include "harness/base/memory.h"

struct tally tally_new(struct rounding_rules rules) {
    return (struct tally){.rules = rules, .fields = json_object(), .used = -1, .max_ulp = -1};
}

/* At a power of two the smaller gap counts. */
static real ulp_at(enum type type, real value) {
    const struct type_info *info = &type_info[type];
    int binade = value == 0 ? info->min_exponent : binade_of(value);
    binade -= fabsl(value) == power_of_two(binade);
    return power_of_two((binade < info->min_exponent ? info->min_exponent : binade) - info->precision + 1);
}

void tally_distance(struct tally *tally, enum type type, real got, real want) {
    const real error = fabsl(got - want);
    if (!isfinite(error))
        return;
    tally->max_absolute = fmax(tally->max_absolute, (double)error);
    tally->max_ulp = fmax(tally->max_ulp, want != 0 ? (double)(error / ulp_at(type, want)) : 0);
    tally->max_relative = fmax(tally->max_relative, want != 0 ? (double)(error / fabsl(want)) : 0);
}

void tally_fail(struct tally *tally, const struct problem *problem, char *reason) {
    tally->failures++;
    if (!tally->reason)
        tally->reason = format("in %s, %s", problem->label, reason);
    free(reason);
}

void tally_set_worst(struct tally *tally, const struct problem *problem, enum type type,
                     struct comparison comparison) {
    json_t *worst = json_pack("{s[]}", "args");
    tally->worst = comparison;
    set_owned_string(worst, "got", value_text(type, comparison.got));
    set_owned_string(worst, "want", value_text(type, comparison.want));
    set_owned_string(worst, "where",
                     format("%s[%zu] in %s", comparison.array, comparison.index, problem->label));
    json_object_set_new(tally->fields, "worst", worst);
}

static char *excess_words(const struct problem *problem, struct comparison comparison, double share) {
    const int digits = problem->type == F32 ? 9 : 17;
    char *excess = problem->exact    ? duplicate("though nothing in it needs rounding")
                   : isfinite(share) ? format("which is %.3g times what rounding can do", share)
                                     : duplicate("which rounding cannot do");
    char *words = format("%s[%zu] is %.*Lg for %.*Lg, %s", comparison.array, comparison.index, digits,
                         comparison.got, digits, comparison.want, excess);
    free(excess);
    return words;
}

void tally_compare(struct tally *tally, const struct problem *problem, struct comparison comparison) {
    const real error = fabsl(comparison.error), bound = problem->exact ? 0 : comparison.bound;
    const double share = error == 0 ? 0 : isfinite(error) && bound > 0 ? (double)(error / bound) : INFINITY;
    const bool limited = problem->exact || tally->rules.binding;
    tally->values++;
    tally->measured |= !limited;
    /* The worst case stays the one that the reason tells of. */
    if (!tally->failures && (share > tally->used || (limited && share > 1)))
        tally_set_worst(tally, problem, problem->type, comparison);
    tally->used = fmax(tally->used, share);
    if (limited && share > 1)
        tally_fail(tally, problem, tally->reason ? NULL : excess_words(problem, comparison, share));
}

void tally_element(struct tally *tally, const struct problem *problem, const struct answer *answer,
                   size_t array, size_t index, real relative, real absolute) {
    const real got = float_at(problem->type, answer->arrays[array], index), want = problem->want[index];
    tally_distance(tally, problem->type, got, want);
    tally_compare(tally, problem,
                  (struct comparison){got, want, got - want, relative * problem->magnitude[index] + absolute,
                                      problem->arrays[array].name, index});
}

enum verdict tally_finish(struct tally *tally) {
    json_t *fields = tally->fields;
    set_integer(fields, "inputs", (int64_t)tally->values);
    set_integer(fields, "failures", (int64_t)tally->failures);
    if (tally->max_ulp >= 0) {
        set_number(fields, "max_ulp", tally->max_ulp);
        set_number(fields, "max_relative", tally->max_relative);
        set_number(fields, "max_absolute", tally->max_absolute);
    }
    json_object_set_new(fields, "limit_ulp", json_null());
    if (tally->used >= 0 && !tally->causes)
        set_number(fields, "limit_used", tally->used);
    if (tally->causes)
        json_object_set_new(fields, "causes", causes_to_json(tally->causes));
    if (tally->failures && (tally->causes || !isfinite(tally->used)))
        set_string(fields, "brief", "fail");
    set_hash(fields, "digest", tally->digest);
    set_integer(fields, "kernel_ns", (int64_t)tally->kernel_ns);
    return tally->failures ? VERDICT_FAIL : tally->measured ? VERDICT_MEASURED : VERDICT_PASS;
}

void tally_free(struct tally *tally) {
    json_decref(tally->fields);
    free(tally->reason);
}

char *relative_words(double relative) {
    if (relative < 1e-4)
        return format("a relative %.2g", relative);
    return format(relative < 0.995 ? "%.2g%%" : "%.0f%%", 100 * relative);
}
