#include "harness/judge/judge.h"

#include <math.h>

#include "harness/judge/ulp.h"

/* One result, and one answer that it might be legal under. */
struct trial {
    const struct operation *operation;
    const struct rules *rules;
    const struct input *input;
    bool flushed; /* an operand was, which frees the sign of a zero */
    int result;
    enum type type;
    real got, want, rest;
    double slack;
};

static struct finding finding_of(const struct trial *trial, enum standing standing, enum fault fault,
                                 real ulps, real share) {
    return (struct finding){.standing = standing,
                            .fault = fault,
                            .ulps = (double)(ulps > 1e300L ? 1e300L : ulps),
                            .share = (double)(share > 1e300L ? 1e300L : share),
                            .result = trial->result,
                            .want = trial->want};
}

static struct finding accept(const struct trial *trial, real ulps, real share) {
    return finding_of(trial, WITHIN_RULES, NO_FAULT, ulps, share);
}

static struct finding undecided(const struct trial *trial, enum standing standing) {
    return finding_of(trial, standing, NO_FAULT, NAN, 0);
}

/* Where neither a limit nor the edge cases bind, a fault is only noted. */
static struct finding breach(const struct trial *trial, enum fault fault, real ulps, real share) {
    bool binding = trial->rules->kind != LIMIT_NONE || trial->rules->edge_cases;
    return finding_of(trial, binding ? IN_BREACH : WITHIN_RULES,
                      binding || fault == FAULT_NOT_FINITE ? fault : NO_FAULT, ulps, share);
}

static bool is_exact_kind(const struct rules *rules) {
    return rules->kind == LIMIT_EXACT || rules->kind == LIMIT_ROUNDED;
}

static bool zero_sign_is_wrong(const struct trial *trial, real expected) {
    const struct rules *rules = trial->rules;
    return trial->got == 0 && !signbit(trial->got) != !signbit(expected) && !rules->free_zero_sign &&
           !trial->flushed && !(rules->positive_zero && !signbit(trial->got));
}

static bool all_operands_are_zero(const struct trial *trial) {
    for (int k = 0; k < trial->operation->operand_count; k++)
        if (trial->input->x[k] != 0)
            return false;
    return true;
}

/* C99 Annex F and OpenCL prescribe every exact zero, and the values at zero, infinite and NaN operands.
 * A prescribed value that the type lacks, such as atan(inf), falls under the limit instead. */
static bool is_prescribed(const struct trial *trial) {
    const struct function *function = trial->operation->function;
    if (function->no_edge_cases)
        return function->keeps_zeros && all_operands_are_zero(trial);
    if (trial->want == 0)
        return true;
    bool special = function->prescribed_at_one && trial->input->x[0] == 1;
    for (int k = 0; k < trial->operation->operand_count; k++)
        special |= !isfinite(trial->input->x[k]) || (trial->input->x[k] == 0 && !function->ordinary_at_zero);
    return special && round_to(trial->type, trial->want, TO_NEAREST) == trial->want;
}

static struct finding judge_not_finite(const struct trial *trial) {
    if (trial->rules->finite_only)
        return undecided(trial, NOT_JUDGED);
    if (isnan(trial->want) ? isnan(trial->got) : trial->got == trial->want)
        return accept(trial, 0, 0);
    return breach(trial, FAULT_NOT_FINITE, NAN, INFINITY);
}

static struct finding judge_rounding(const struct trial *trial, real ulps) {
    const enum rounding rounding = trial->rules->rounding;
    const real expected = round_to(trial->type, trial->want * (1 - (real)trial->slack), rounding);
    if (trial->slack > 0 &&
        expected != round_to(trial->type, trial->want * (1 + (real)trial->slack), rounding))
        return undecided(trial, TOO_CLOSE);
    const real share = rounding == TO_NEAREST ? 2 * ulps : ulps;
    if (trial->got != expected)
        return breach(trial, trial->rules->kind == LIMIT_EXACT ? FAULT_VALUE : FAULT_ROUNDING, ulps,
                      share > 1 ? share : 1);
    if (zero_sign_is_wrong(trial, expected))
        return breach(trial, FAULT_ZERO_SIGN, ulps, 0);
    return fabsl(trial->want) > type_info[trial->type].highest ? accept(trial, 0, 0)
                                                               : accept(trial, ulps, share);
}

/* In ulps. `*absolute` says whether it comes from an absolute bound. */
static real allowance(const struct trial *trial, real ulp, bool *absolute) {
    const struct bound *bound = &trial->rules->bound;
    const real x = trial->input->x[0];
    *absolute = true;
    if (trial->rules->kind == LIMIT_ABSOLUTE)
        return trial->operation->function->bound(trial->operation, trial->input, trial->rules->flush_results,
                                                 trial->result) /
               ulp;
    if (bound->absolute > 0 && x >= bound->absolute_from && x <= bound->absolute_to)
        return bound->absolute / ulp;
    *absolute = false;
    if (trial->rules->kind != LIMIT_ULPS)
        return trial->rules->kind == LIMIT_NONE ? INFINITY : 0;
    return bound->ulps + (bound->ulps_per_argument > 0 ? floorl(bound->ulps_per_argument * fabsl(x)) : 0);
}

static struct finding judge_distance(const struct trial *trial, real ulp, real ulps, real allowed,
                                     bool absolute) {
    const real slack = trial->slack, size = fabsl(trial->want);
    if (slack > 0 && ulps > 0) {
        /* Both screening oracles come within a few of their own ulps of a power of two that they miss. */
        real reach = slack == WIDE_SLACK ? slack : 0x1p-50;
        bool either_binade = trial->got != trial->want && ulp_of(trial->type, size * (1 - reach)) !=
                                                              ulp_of(trial->type, size * (1 + reach));
        /* A sum that cancels is only good to a share of its absolute bound. */
        real doubt = slack * size / ulp + (absolute ? allowed * 0x1p-8 : 0);
        if (either_binade || fabsl(ulps - allowed) <= doubt)
            return undecided(trial, TOO_CLOSE);
    }
    /* Rounding to odd keeps the side of the limit, so the verdict needs no `rest`. */
    real precise = isinf(trial->got) ? ulps : fabsl(trial->got - trial->want - trial->rest) / ulp;
    real share = ulps == 0 || isinf(allowed) ? 0 : precise / allowed;
    return ulps <= allowed ? accept(trial, precise, share) : breach(trial, FAULT_OVER_LIMIT, precise, share);
}

/* A zero may stand for any conforming result that is subnormal before rounding. NOT_JUDGED if this is none.
 */
static enum standing as_flushed_result(const struct trial *trial, real ulp, real allowed, bool absolute) {
    if (trial->got != 0 || trial->want == 0 || !(trial->rules->flush_results >> trial->result & 1))
        return NOT_JUDGED;
    const real size = fabsl(trial->want), reach = absolute || isinf(allowed) ? 0 : allowed * ulp;
    const real above = size - reach - power_of_two(type_info[trial->type].min_exponent);
    if (fabsl(above) < (real)trial->slack * size)
        return TOO_CLOSE;
    return above < 0 ? WITHIN_RULES : NOT_JUDGED;
}

static struct finding judge_float(const struct trial *trial) {
    const struct rules *rules = trial->rules;
    const real got = trial->got, want = trial->want, highest = type_info[trial->type].highest;
    if (!isfinite(want))
        return judge_not_finite(trial);
    if (fabsl(want) > highest) {
        if (rules->finite_only && isinf(round_to(trial->type, want, TO_NEAREST)))
            return undecided(trial, NOT_JUDGED);
        bool clear =
            fabsl(want) * (1 - (real)trial->slack) >= power_of_two(type_info[trial->type].max_exponent + 1);
        if ((clear || trial->slack == 0) && got == round_to(trial->type, want, rules->rounding))
            return accept(trial, 0, 0);
    }
    const real ulp = ulp_of(trial->type, want);
    bool absolute;
    const real allowed = allowance(trial, ulp, &absolute);
    const enum standing flushed = as_flushed_result(trial, ulp, allowed, absolute);
    if (flushed != NOT_JUDGED)
        return flushed == WITHIN_RULES ? accept(trial, 0, 0) : undecided(trial, TOO_CLOSE);
    const bool prescribed = !is_exact_kind(rules) && is_prescribed(trial);
    if (prescribed && !rules->edge_cases && !absolute)
        return got == want && !signbit(got) == !signbit(want) ? accept(trial, 0, 0)
                                                              : undecided(trial, NOT_JUDGED);
    if (isnan(got) || (isinf(got) && !(want / copysignl(highest, got) > 0.5)) ||
        (isfinite(got) && fabsl(want) > 2 * highest)) {
        bool unlimited = rules->kind == LIMIT_NONE && !prescribed;
        return unlimited ? finding_of(trial, WITHIN_RULES, FAULT_NOT_FINITE, NAN, INFINITY)
                         : breach(trial, FAULT_NOT_FINITE, NAN, INFINITY);
    }
    const real ulps = isinf(got) ? fabsl(ulp_error(trial->type, got, want)) : fabsl(got - want) / ulp;
    if (is_exact_kind(rules))
        return judge_rounding(trial, ulps);
    if (!prescribed || !rules->edge_cases)
        return judge_distance(trial, ulp, ulps, allowed, absolute);
    if (got != want)
        return trial->slack > 0 ? undecided(trial, TOO_CLOSE)
                                : breach(trial, FAULT_EDGE_CASE, ulps, 1 + ulps / allowed);
    return zero_sign_is_wrong(trial, want) ? breach(trial, FAULT_ZERO_SIGN, 0, 0) : accept(trial, 0, 0);
}

static struct finding judge_integer(const struct trial *trial) {
    if (isnan(trial->want) || trial->got == trial->want)
        return accept(trial, 0, 0);
    real distance = fabsl(trial->got - trial->want);
    return breach(trial, FAULT_VALUE, distance,
                  1); /* one wrong integer is as bad as another: the first is shown */
}

/* Among results of the same standing the larger error is worse, and one that is not finite the worst. */
static bool is_worse(const struct finding *a, const struct finding *b) {
    if (a->standing != b->standing)
        return a->standing > b->standing;
    return a->share != b->share ? a->share > b->share : a->ulps > b->ulps;
}

static struct finding judge_answer(struct trial *trial, const real *got, const struct answer *answer) {
    struct finding worst = {0};
    bool left_out = false;
    trial->slack = answer->slack;
    for (int r = 0; r < trial->operation->result_count; r++) {
        trial->result = r;
        trial->type = trial->operation->results[r];
        trial->got = got[r];
        trial->want = answer->y[r];
        trial->rest = answer->rest[r];
        struct finding finding = type_info[trial->type].is_float ? judge_float(trial) : judge_integer(trial);
        left_out |=
            finding.standing == NOT_JUDGED && !isfinite(round_to(trial->type, trial->want, TO_NEAREST));
        if (r == 0 || is_worse(&finding, &worst))
            worst = finding;
    }
    return left_out ? undecided(trial, NOT_JUDGED) : worst;
}

/* No other legal outcome could look much better. */
static bool is_good_enough(const struct finding *finding, const struct rules *rules) {
    if (finding->standing == WITHIN_RULES)
        return rules->kind != LIMIT_NONE || finding->ulps <= 1;
    return finding->standing != IN_BREACH;
}

/* A breach stays described by the plain answer. An excuse replaces it, or an unlimited error. */
static void keep_better(struct finding *best, const struct finding *other) {
    bool excuses = other->standing == NOT_JUDGED || other->standing == TOO_CLOSE;
    if (excuses || (other->standing == WITHIN_RULES && is_worse(best, other)))
        *best = *other;
}

static struct finding judge_with_alternatives(struct trial trial, const real *got,
                                              const struct answer *answer) {
    const struct function *function = trial.operation->function;
    struct finding best = judge_answer(&trial, got, answer);
    for (int n = 0; function->alternative && !is_good_enough(&best, trial.rules); n++) {
        struct answer other = *answer;
        if (!function->alternative(trial.operation, trial.input, trial.rules->flush_results, got, n, other.y))
            break;
        for (int r = 0; r < trial.operation->result_count; r++)
            other.rest[r] = other.y[r] == answer->y[r] ? other.rest[r] : 0;
        struct finding finding = judge_answer(&trial, got, &other);
        finding.alternative = true;
        keep_better(&best, &finding);
    }
    return best;
}

static bool is_in_domain(const struct operation *operation, const struct rules *rules,
                         const struct input *input) {
    for (int k = 0; k < operation->operand_count; k++) {
        real size = fabsl(input->x[k]);
        if (size < rules->bound.least || (rules->bound.most > 0 && size > rules->bound.most) ||
            (rules->finite_only && !isfinite(size)))
            return false;
    }
    return true;
}

static struct finding judge_zeroed(struct trial trial, unsigned zeroed, unsigned negative, const real *got,
                                   bool settled) {
    struct input changed = *trial.input;
    for (int k = 0; k < trial.operation->operand_count; k++) {
        if (zeroed >> k & 1) {
            trial.flushed |= changed.x[k] != 0;
            input_set(trial.operation, &changed, k, negative >> k & 1 ? -0.0L : 0.0L);
        }
    }
    trial.input = &changed;
    if (!is_defined(trial.operation, &changed))
        return undecided(&trial, NOT_JUDGED);
    struct answer answer =
        settled ? settled_answer(trial.operation, &changed) : wide_answer(trial.operation, &changed);
    return judge_with_alternatives(trial, got, &answer);
}

static struct finding judge_with_flushing(struct trial trial, const real *got, const struct answer *answer) {
    const struct operation *operation = trial.operation;
    const struct rules *rules = trial.rules;
    const struct input *input = trial.input;
    struct finding best = judge_with_alternatives(trial, got, answer);
    if (is_good_enough(&best, rules))
        return best;
    /* Any subnormal operands may have been flushed, to zeros of either sign; a free zero may have flipped. */
    unsigned open = 0;
    for (int k = 0; k < operation->operand_count; k++) {
        bool is_free_zero =
            rules->free_zero_sign && input->x[k] == 0 && type_info[operation->operands[k]].is_float;
        if (is_free_zero ||
            ((rules->flush_operands >> k & 1) && is_subnormal(operation->operands[k], input->x[k])))
            open |= 1U << k;
    }
    for (unsigned zeroed = open; zeroed && !is_good_enough(&best, rules); zeroed = (zeroed - 1) & open) {
        unsigned signs = operation->lanes > 1 ? 0 : zeroed; /* no geometric result rests on one */
        for (unsigned negative = signs;; negative = (negative - 1) & signs) {
            struct finding other = judge_zeroed(trial, zeroed, negative, got, answer->slack == 0);
            keep_better(&best, &other);
            if (negative == 0 || is_good_enough(&best, rules))
                break;
        }
    }
    return best;
}

/* The four outcomes of flushing are among the edge cases. Where those are waived, a subnormal operand may
 * count as zero in one step and not in the next. An absolute limit is far above such errors, and stands. */
static bool has_waived_subnormal(const struct operation *operation, const struct rules *rules,
                                 const struct input *input) {
    if (rules->edge_cases || rules->kind == LIMIT_ABSOLUTE || rules->bound.absolute > 0)
        return false;
    for (int k = 0; k < operation->operand_count; k++)
        if ((rules->flush_operands >> k & 1) && is_subnormal(operation->operands[k], input->x[k]))
            return true;
    return false;
}

struct finding judge(const struct operation *operation, const struct rules *rules, const struct input *input,
                     const real *got, const struct answer *answer) {
    const struct trial trial = {.operation = operation, .rules = rules, .input = input};
    if (!is_in_domain(operation, rules, input))
        return undecided(&trial, NOT_JUDGED);
    const struct finding best = judge_with_flushing(trial, got, answer);
    if (best.standing == IN_BREACH && has_waived_subnormal(operation, rules, input))
        return undecided(&trial, NOT_JUDGED);
    return best;
}

struct finding judge_settled(const struct operation *operation, const struct rules *rules,
                             const struct input *input, const real *got) {
    if (!is_defined(operation, input))
        return (struct finding){.standing = NOT_JUDGED, .ulps = NAN};
    struct answer answer = settled_answer(operation, input);
    return judge(operation, rules, input, got, &answer);
}
