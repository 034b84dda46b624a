#include "harness/judge/judge.h"

#include <math.h>

#include "harness/judge/ulp.h"

/* One result, and one answer that it might be allowed under. */
struct result_check {
    const struct operation *operation;
    const struct rules *rules;
    const struct input *input;
    bool flushed; /* an operand was, which frees the sign of a zero */
    int result;
    enum type type;
    real got, want, rest;
    double slack;
};

static struct finding finding_of(const struct result_check *check, enum standing standing,
                                 enum failure_kind fault, real ulps, real share) {
    return (struct finding){.standing = standing,
                            .fault = fault,
                            .ulps = (double)(ulps > 1e300L ? 1e300L : ulps),
                            .share = (double)(share > 1e300L ? 1e300L : share),
                            .result = check->result,
                            .want = check->want};
}

static struct finding accept(const struct result_check *check, real ulps, real share) {
    return finding_of(check, WITHIN_RULES, NO_FAULT, ulps, share);
}

static struct finding undecided(const struct result_check *check, enum standing standing) {
    return finding_of(check, standing, NO_FAULT, NAN, 0);
}

/* Where neither a limit nor the edge cases bind, a fault is only noted. */
static struct finding breach(const struct result_check *check, enum failure_kind fault, real ulps,
                             real share) {
    bool binding = check->rules->kind != LIMIT_NONE || check->rules->edge_cases;
    return finding_of(check, binding ? IN_BREACH : WITHIN_RULES,
                      binding || fault == FAILURE_NOT_FINITE ? fault : NO_FAULT, ulps, share);
}

static bool is_exact_kind(const struct rules *rules) {
    return rules->kind == LIMIT_EXACT || rules->kind == LIMIT_ROUNDED;
}

static bool zero_sign_is_wrong(const struct result_check *check, real expected) {
    const struct rules *rules = check->rules;
    return check->got == 0 && !signbit(check->got) != !signbit(expected) && !rules->free_zero_sign &&
           !check->flushed && !(rules->positive_zero && !signbit(check->got));
}

static bool all_operands_are_zero(const struct result_check *check) {
    for (int k = 0; k < check->operation->operand_count; k++)
        if (check->input->x[k] != 0)
            return false;
    return true;
}

/* C99 Annex F and OpenCL prescribe every exact zero, and the values at zero, infinite and NaN operands.
 * A prescribed value that the type lacks, such as atan(inf), falls under the limit instead. */
static bool is_prescribed(const struct result_check *check) {
    const struct function *function = check->operation->function;
    if (function->no_edge_cases)
        return function->keeps_zeros && all_operands_are_zero(check);
    if (check->want == 0)
        return true;
    bool special = function->prescribed_at_one && check->input->x[0] == 1;
    for (int k = 0; k < check->operation->operand_count; k++)
        special |= !isfinite(check->input->x[k]) || (check->input->x[k] == 0 && !function->ordinary_at_zero);
    return special && round_to(check->type, check->want, TO_NEAREST) == check->want;
}

static struct finding judge_not_finite(const struct result_check *check) {
    if (check->rules->finite_only)
        return undecided(check, NOT_JUDGED);
    if (isnan(check->want) ? isnan(check->got) : check->got == check->want)
        return accept(check, 0, 0);
    return breach(check, FAILURE_NOT_FINITE, NAN, INFINITY);
}

static struct finding judge_rounding(const struct result_check *check, real ulps) {
    const enum rounding rounding = check->rules->rounding;
    const real expected = round_to(check->type, check->want * (1 - (real)check->slack), rounding);
    if (check->slack > 0 &&
        expected != round_to(check->type, check->want * (1 + (real)check->slack), rounding))
        return undecided(check, TOO_CLOSE);
    const real share = rounding == TO_NEAREST ? 2 * ulps : ulps;
    if (check->got != expected)
        return breach(check, check->rules->kind == LIMIT_EXACT ? FAILURE_VALUE : FAILURE_ROUNDING, ulps,
                      share > 1 ? share : 1);
    if (zero_sign_is_wrong(check, expected))
        return breach(check, FAILURE_ZERO_SIGN, ulps, 0);
    return fabsl(check->want) > type_info[check->type].highest ? accept(check, 0, 0)
                                                               : accept(check, ulps, share);
}

/* In ulps. `*absolute` says whether it comes from an absolute bound. */
static real allowance(const struct result_check *check, real ulp, bool *absolute) {
    const struct bound *bound = &check->rules->bound;
    const real x = check->input->x[0];
    const struct judged_input judged = {check->operation, check->input, .flush = check->rules->flush_results};
    *absolute = true;
    if (check->rules->kind == LIMIT_ABSOLUTE)
        return check->operation->function->bound(&judged, check->result) / ulp;
    if (bound->absolute > 0 && x >= bound->absolute_from && x <= bound->absolute_to)
        return bound->absolute / ulp;
    *absolute = false;
    if (check->rules->kind != LIMIT_ULPS)
        return check->rules->kind == LIMIT_NONE ? INFINITY : 0;
    return bound->ulps + (bound->ulps_per_argument > 0 ? floorl(bound->ulps_per_argument * fabsl(x)) : 0);
}

static struct finding judge_distance(const struct result_check *check, real ulp, real ulps, real allowed,
                                     bool absolute) {
    const real slack = check->slack, size = fabsl(check->want);
    if (slack > 0 && ulps > 0) {
        /* Both screening oracles come within a few of their own ulps of a power of two that they miss. */
        real reach = slack == WIDE_SLACK ? slack : 0x1p-50;
        bool either_binade = check->got != check->want && ulp_of(check->type, size * (1 - reach)) !=
                                                              ulp_of(check->type, size * (1 + reach));
        /* A sum that cancels is only good to a share of its absolute bound. */
        real doubt = slack * size / ulp + (absolute ? allowed * 0x1p-8 : 0);
        if (either_binade || fabsl(ulps - allowed) <= doubt)
            return undecided(check, TOO_CLOSE);
    }
    /* Rounding to odd keeps the side of the limit, so the verdict needs no `rest`. */
    real precise = isinf(check->got) ? ulps : fabsl(check->got - check->want - check->rest) / ulp;
    real share = ulps == 0 || isinf(allowed) ? 0 : precise / allowed;
    return ulps <= allowed ? accept(check, precise, share)
                           : breach(check, FAILURE_OVER_LIMIT, precise, share);
}

/* A zero may stand for any conforming result that is subnormal before rounding. NOT_JUDGED if this is none.
 */
static enum standing as_flushed_result(const struct result_check *check, real ulp, real allowed,
                                       bool absolute) {
    if (check->got != 0 || check->want == 0 || !(check->rules->flush_results >> check->result & 1))
        return NOT_JUDGED;
    const real size = fabsl(check->want), reach = absolute || isinf(allowed) ? 0 : allowed * ulp;
    const real above = size - reach - power_of_two(type_info[check->type].min_exponent);
    if (fabsl(above) < (real)check->slack * size)
        return TOO_CLOSE;
    return above < 0 ? WITHIN_RULES : NOT_JUDGED;
}

static struct finding judge_float(const struct result_check *check) {
    const struct rules *rules = check->rules;
    const real got = check->got, want = check->want, highest = type_info[check->type].highest;
    if (!isfinite(want))
        return judge_not_finite(check);
    if (fabsl(want) > highest) {
        if (rules->finite_only && isinf(round_to(check->type, want, TO_NEAREST)))
            return undecided(check, NOT_JUDGED);
        bool clear =
            fabsl(want) * (1 - (real)check->slack) >= power_of_two(type_info[check->type].max_exponent + 1);
        if ((clear || check->slack == 0) && got == round_to(check->type, want, rules->rounding))
            return accept(check, 0, 0);
    }
    const real ulp = ulp_of(check->type, want);
    bool absolute;
    const real allowed = allowance(check, ulp, &absolute);
    const enum standing flushed = as_flushed_result(check, ulp, allowed, absolute);
    if (flushed != NOT_JUDGED)
        return flushed == WITHIN_RULES ? accept(check, 0, 0) : undecided(check, TOO_CLOSE);
    const bool prescribed = !is_exact_kind(rules) && is_prescribed(check);
    if (prescribed && !rules->edge_cases && !absolute)
        return got == want && !signbit(got) == !signbit(want) ? accept(check, 0, 0)
                                                              : undecided(check, NOT_JUDGED);
    if (isnan(got) || (isinf(got) && !(want / copysignl(highest, got) > 0.5)) ||
        (isfinite(got) && fabsl(want) > 2 * highest)) {
        bool unlimited = rules->kind == LIMIT_NONE && !prescribed;
        return unlimited ? finding_of(check, WITHIN_RULES, FAILURE_NOT_FINITE, NAN, INFINITY)
                         : breach(check, FAILURE_NOT_FINITE, NAN, INFINITY);
    }
    const real ulps = isinf(got) ? fabsl(ulp_error(check->type, got, want)) : fabsl(got - want) / ulp;
    if (is_exact_kind(rules))
        return judge_rounding(check, ulps);
    if (!prescribed || !rules->edge_cases)
        return judge_distance(check, ulp, ulps, allowed, absolute);
    if (got != want)
        return check->slack > 0 ? undecided(check, TOO_CLOSE)
                                : breach(check, FAILURE_EDGE_CASE, ulps, 1 + ulps / allowed);
    return zero_sign_is_wrong(check, want) ? breach(check, FAILURE_ZERO_SIGN, 0, 0) : accept(check, 0, 0);
}

static struct finding judge_integer(const struct result_check *check) {
    if (isnan(check->want) || check->got == check->want)
        return accept(check, 0, 0);
    real distance = fabsl(check->got - check->want);
    return breach(check, FAILURE_VALUE, distance,
                  1); /* one wrong integer is as bad as another: the first is shown */
}

/* Among results of the same standing the larger error is worse, and one that is not finite the worst. */
static bool is_worse(const struct finding *a, const struct finding *b) {
    if (a->standing != b->standing)
        return a->standing > b->standing;
    return a->share != b->share ? a->share > b->share : a->ulps > b->ulps;
}

static struct finding judge_answer(struct result_check *check, const real *got, const struct answer *answer) {
    struct finding worst = {0};
    bool left_out = false;
    check->slack = answer->slack;
    for (int r = 0; r < check->operation->result_count; r++) {
        check->result = r;
        check->type = check->operation->results[r];
        check->got = got[r];
        check->want = answer->y[r];
        check->rest = answer->rest[r];
        struct finding finding = type_info[check->type].is_float ? judge_float(check) : judge_integer(check);
        left_out |=
            finding.standing == NOT_JUDGED && !isfinite(round_to(check->type, check->want, TO_NEAREST));
        if (r == 0 || is_worse(&finding, &worst))
            worst = finding;
    }
    return left_out ? undecided(check, NOT_JUDGED) : worst;
}

/* No other allowed outcome could look much better. */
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

static struct finding judge_with_alternatives(struct result_check check, const real *got,
                                              const struct answer *answer) {
    const struct function *function = check.operation->function;
    const struct judged_input judged = {check.operation, check.input, check.rules->flush_results, got};
    struct finding best = judge_answer(&check, got, answer);
    for (int n = 0; function->alternative && !is_good_enough(&best, check.rules); n++) {
        struct answer other = *answer;
        if (!function->alternative(&judged, n, other.y))
            break;
        for (int r = 0; r < check.operation->result_count; r++)
            other.rest[r] = other.y[r] == answer->y[r] ? other.rest[r] : 0;
        struct finding finding = judge_answer(&check, got, &other);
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

static struct finding judge_zeroed(struct result_check check, unsigned zeroed, unsigned negative,
                                   const real *got, bool settled) {
    struct input changed = *check.input;
    for (int k = 0; k < check.operation->operand_count; k++) {
        if (zeroed >> k & 1) {
            check.flushed |= changed.x[k] != 0;
            input_set(check.operation, &changed, k, negative >> k & 1 ? -0.0L : 0.0L);
        }
    }
    check.input = &changed;
    if (!is_defined(check.operation, &changed))
        return undecided(&check, NOT_JUDGED);
    struct answer answer =
        settled ? settled_answer(check.operation, &changed) : wide_answer(check.operation, &changed);
    return judge_with_alternatives(check, got, &answer);
}

static struct finding judge_with_flushing(struct result_check check, const real *got,
                                          const struct answer *answer) {
    const struct operation *operation = check.operation;
    const struct rules *rules = check.rules;
    const struct input *input = check.input;
    struct finding best = judge_with_alternatives(check, got, answer);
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
            struct finding other = judge_zeroed(check, zeroed, negative, got, answer->slack == 0);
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
    const struct result_check check = {.operation = operation, .rules = rules, .input = input};
    if (!is_in_domain(operation, rules, input))
        return undecided(&check, NOT_JUDGED);
    const struct finding best = judge_with_flushing(check, got, answer);
    if (best.standing == IN_BREACH && has_waived_subnormal(operation, rules, input))
        return undecided(&check, NOT_JUDGED);
    return best;
}

struct finding judge_settled(const struct operation *operation, const struct rules *rules,
                             const struct input *input, const real *got) {
    if (!is_defined(operation, input))
        return (struct finding){.standing = NOT_JUDGED, .ulps = NAN};
    struct answer answer = settled_answer(operation, input);
    return judge(operation, rules, input, got, &answer);
}
