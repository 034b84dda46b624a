#include "suite/workload/judgement.h"

#include <math.h>

#include "harness/base/memory.h"
#include "harness/judge/ulp.h"

struct judgement judgement_new(struct rounding_rules rules) {
    return (struct judgement){.rules = rules, .fields = json_object(), .used = -1, .max_ulp = -1};
}

void judgement_distance(struct judgement *judgement, enum type type, real got, real want) {
    const real error = fabsl(got - want);
    if (!isfinite(error))
        return;
    judgement->max_absolute = fmax(judgement->max_absolute, (double)error);
    judgement->max_ulp = fmax(judgement->max_ulp, want != 0 ? (double)(error / ulp_of(type, want)) : 0);
    judgement->max_relative = fmax(judgement->max_relative, want != 0 ? (double)(error / fabsl(want)) : 0);
}

void judgement_fail(struct judgement *judgement, const struct problem *problem, char *reason) {
    judgement->failures++;
    if (!judgement->reason)
        judgement->reason = format("in %s, %s", problem->label, reason);
    free(reason);
}

/* It is the better reason, even after a problem that only came out wrong. */
void judgement_fault(struct judgement *judgement, const struct problem *problem, enum cause cause,
                     const char *words) {
    if (!judgement->causes) {
        free(judgement->reason);
        judgement->reason = NULL;
        json_object_del(judgement->fields, "worst");
    }
    judgement->causes |= CAUSE_BIT(cause);
    judgement_fail(judgement, problem, duplicate(words));
}

void judgement_set_worst(struct judgement *judgement, const struct problem *problem, enum type type,
                         struct bounded_result comparison) {
    json_t *worst = json_pack("{s[]}", "args");
    judgement->worst = comparison;
    set_owned_string(worst, "got", value_text(type, comparison.got));
    set_owned_string(worst, "want", value_text(type, comparison.want));
    set_owned_string(worst, "where",
                     format("%s[%zu] in %s", comparison.array, comparison.index, problem->label));
    json_object_set_new(judgement->fields, "worst", worst);
}

static char *excess_words(const struct problem *problem, struct bounded_result comparison, double share) {
    const int digits = problem->type == F32 ? 9 : 17;
    char *excess = problem->exact    ? duplicate("though nothing in it needs rounding")
                   : isfinite(share) ? format("which is %.3g times what rounding can do", share)
                                     : duplicate("which rounding cannot do");
    char *words = format("%s[%zu] is %.*Lg for %.*Lg, %s", comparison.array, comparison.index, digits,
                         comparison.got, digits, comparison.want, excess);
    free(excess);
    return words;
}

void judgement_compare(struct judgement *judgement, const struct problem *problem,
                       struct bounded_result comparison) {
    const real error = fabsl(comparison.error), bound = problem->exact ? 0 : comparison.bound;
    const double share = error == 0 ? 0 : isfinite(error) && bound > 0 ? (double)(error / bound) : INFINITY;
    const bool limited = problem->exact || judgement->rules.binding;
    judgement->values++;
    judgement->measured |= !limited;
    /* The worst case stays the one that the reason tells of. */
    if (!judgement->failures && (share > judgement->used || (limited && share > 1)))
        judgement_set_worst(judgement, problem, problem->type, comparison);
    judgement->used = fmax(judgement->used, share);
    if (limited && share > 1)
        judgement_fail(judgement, problem,
                       judgement->reason ? NULL : excess_words(problem, comparison, share));
}

void judgement_element(struct judgement *judgement, const struct problem *problem,
                       const struct problem_answer *answer, size_t array, size_t index, real relative,
                       real absolute) {
    const real got = float_at(problem->type, answer->arrays[array], index), want = problem->want[index];
    judgement_distance(judgement, problem->type, got, want);
    judgement_compare(judgement, problem,
                      (struct bounded_result){got, want, got - want,
                                              relative * problem->magnitude[index] + absolute,
                                              problem->arrays[array].name, index});
}

enum verdict judgement_finish(struct judgement *judgement) {
    json_t *fields = judgement->fields;
    set_integer(fields, "inputs", (int64_t)judgement->values);
    set_integer(fields, "failures", (int64_t)judgement->failures);
    if (judgement->max_ulp >= 0) {
        set_number(fields, "max_ulp", judgement->max_ulp);
        set_number(fields, "max_relative", judgement->max_relative);
        set_number(fields, "max_absolute", judgement->max_absolute);
    }
    json_object_set_new(fields, "limit_ulp", json_null());
    if (judgement->used >= 0 && !judgement->causes)
        set_number(fields, "limit_used", judgement->used);
    if (judgement->causes)
        json_object_set_new(fields, "causes", causes_to_json(judgement->causes));
    if (judgement->failures && (judgement->causes || !isfinite(judgement->used)))
        set_string(fields, "brief", "fail");
    set_hash(fields, "digest", judgement->digest);
    set_integer(fields, "kernel_ns", (int64_t)judgement->kernel_ns);
    return judgement->failures ? VERDICT_FAIL : judgement->measured ? VERDICT_MEASURED : VERDICT_PASS;
}

void judgement_free(struct judgement *judgement) {
    json_decref(judgement->fields);
    free(judgement->reason);
}

char *relative_words(double relative) {
    if (relative < 1e-4)
        return format("a relative %.2g", relative);
    return format(relative < 0.995 ? "%.2g%%" : "%.0f%%", 100 * relative);
}
