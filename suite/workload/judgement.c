#include "suite/workload/judgement.h"

#include <math.h>

#include "harness/base/memory.h"
#include "harness/judge/ulp.h"

struct judgement judgement_new(struct rounding_rules rules) {
    struct judgement judgement = {rules, .record = record_blank()};
    judgement.figures = record_workload(&judgement.record);
    return judgement;
}

void judgement_distance(struct judgement *judgement, enum type type, real got, real want) {
    const real error = fabsl(got - want);
    if (!isfinite(error))
        return;
    judgement->figures->max_absolute = fmax(judgement->figures->max_absolute, (double)error);
    judgement->record.max_ulp =
        fmax(judgement->record.max_ulp, want != 0 ? (double)(error / ulp_of(type, want)) : 0);
    judgement->figures->max_relative =
        fmax(judgement->figures->max_relative, want != 0 ? (double)(error / fabsl(want)) : 0);
}

void judgement_fail(struct judgement *judgement, const struct problem *problem, char *reason) {
    judgement->record.failures++;
    if (!*judgement->record.reason)
        judgement->record.reason = format("in %s, %s", problem->label, reason);
    free(reason);
}

/* It is the better reason, even after a problem that only came out wrong. */
void judgement_fault(struct judgement *judgement, const struct problem *problem, enum cause cause,
                     const char *words) {
    if (!judgement->causes) {
        replace_text(&judgement->record.reason, NULL);
        record_drop_worst(&judgement->record);
    }
    judgement->causes |= CAUSE_BIT(cause);
    judgement_fail(judgement, problem, duplicate(words));
}

void judgement_set_worst(struct judgement *judgement, const struct problem *problem, enum type type,
                         struct bounded_result result) {
    judgement->worst = result;
    record_set_worst(&judgement->record, type, result.got, result.want,
                     format("%s[%zu] in %s", result.array, result.index, problem->label));
}

static char *excess_words(const struct problem *problem, struct bounded_result result, double share) {
    const int digits = problem->type == F32 ? 9 : 17;
    char *excess = problem->exact    ? duplicate("though nothing in it needs rounding")
                   : isfinite(share) ? format("which is %.3g times what rounding can do", share)
                                     : duplicate("which rounding cannot do");
    char *words = format("%s[%zu] is %.*Lg for %.*Lg, %s", result.array, result.index, digits, result.got,
                         digits, result.want, excess);
    free(excess);
    return words;
}

void judgement_compare(struct judgement *judgement, const struct problem *problem,
                       struct bounded_result result) {
    const real error = fabsl(result.error), bound = problem->exact ? 0 : result.bound;
    const double share = error == 0 ? 0 : isfinite(error) && bound > 0 ? (double)(error / bound) : INFINITY;
    const bool limited = problem->exact || judgement->rules.binding;
    judgement->record.inputs++;
    judgement->measured |= !limited;
    /* The worst case stays the one that the reason tells of. */
    if (!judgement->record.failures && (!(share <= judgement->record.limit_used) || (limited && share > 1)))
        judgement_set_worst(judgement, problem, problem->type, result);
    judgement->record.limit_used = fmax(judgement->record.limit_used, share);
    if (limited && share > 1)
        judgement_fail(judgement, problem,
                       *judgement->record.reason ? NULL : excess_words(problem, result, share));
}

void judgement_element(struct judgement *judgement, const struct problem *problem,
                       const struct launch_results *answer, size_t array, size_t index, real relative,
                       real absolute) {
    const real got = float_at(problem->type, answer->arrays[array].values, index),
               want = problem->want[index];
    judgement_distance(judgement, problem->type, got, want);
    judgement_compare(judgement, problem,
                      (struct bounded_result){got, want, got - want,
                                              relative * problem->magnitude[index] + absolute,
                                              problem->arrays[array].name, index});
}

void judgement_finish(struct judgement *judgement) {
    struct record *record = &judgement->record;
    record->causes = judgement->causes;
    if (record->causes)
        record->limit_used = NAN;
    if (record->causes || (record->failures && isinf(record->limit_used)))
        record->brief = duplicate("fail");
    record->digest = hex_hash(judgement->digest);
    record->verdict = record->failures ? VERDICT_FAIL : judgement->measured ? VERDICT_MEASURED : VERDICT_PASS;
}

char *relative_words(double relative) {
    if (relative < 1e-4)
        return format("a relative %.2g", relative);
    return format(relative < 0.995 ? "%.2g%%" : "%.0f%%", 100 * relative);
}
