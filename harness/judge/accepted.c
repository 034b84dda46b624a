/* The range of results that the judge accepts for one input, found by bisection. */
#include <math.h>

#include "harness/judge/judge.h"

/* One result is varied while the others are right. */
struct edge_search {
    const struct operation *operation;
    const struct rules *rules;
    const struct input *input;
    int result;
    real results[MAX_RESULTS];
};

static real rounded(const struct edge_search *search, int result, real value) {
    const enum type type = search->operation->results[result];
    if (type_info[type].is_float)
        return round_to(type, value, search->rules->rounding);
    return isnan(value) ? 0 : value;
}

static bool is_accepted(struct edge_search *search, real value) {
    search->results[search->result] = value;
    return judge_settled(search->operation, search->rules, search->input, search->results).standing !=
           IN_BREACH;
}

/* The last accepted value of a floating type on the way from `inside` to `outside`. */
static real edge_toward(struct edge_search *search, real inside, real outside) {
    const enum type type = search->operation->results[search->result];
    for (;;) {
        const real middle = round_to(type, (inside + outside) / 2, TO_NEAREST);
        if (middle == inside || middle == outside)
            return inside;
        *(is_accepted(search, middle) ? &inside : &outside) = middle;
    }
}

/* Takes in `value` and its accepted neighbours, unless the wrong result lies between. */
static void widen(struct edge_search *search, struct accepted_range *range, real value) {
    const real got = range->got, most = type_info[range->type].highest;
    if (!isfinite(value) || !is_accepted(search, value) ||
        (got >= fminl(value, range->low) && got <= fmaxl(value, range->high)))
        return;
    range->low = fminl(range->low, edge_toward(search, value, got < value ? fmaxl(got, -most) : -most));
    range->high = fmaxl(range->high, edge_toward(search, value, got > value ? fminl(got, most) : most));
}

/* A quotient may owe only its low bits. */
static void find_modulus(struct edge_search *search, struct accepted_range *range) {
    for (int modulus = 2; modulus <= 1 << 16; modulus *= 2) {
        if (is_accepted(search, range->want + modulus) || is_accepted(search, range->want - modulus)) {
            const real want = fmodl(range->want, modulus);
            if (fmodl(range->got, modulus) != want)
                *range = (struct accepted_range){range->type, fmodl(range->got, modulus), want, want, want,
                                                 modulus};
            return;
        }
    }
}

/* The answer on a device that flushes every subnormal operand. */
static real flushed_answer(const struct edge_search *search) {
    struct input input = *search->input;
    for (int k = 0; k < search->operation->operand_count; k++)
        if (is_subnormal(search->operation->operands[k], input.x[k]))
            input_set(search->operation, &input, k, copysignl(0, input.x[k]));
    return is_defined(search->operation, &input) ? settled_answer(search->operation, &input).y[search->result]
                                                 : NAN;
}

struct accepted_range accepted_results(const struct operation *operation, const struct rules *rules,
                                       const struct input *input, int result, real got, real want) {
    struct edge_search search = {operation, rules, input, result, {0}};
    const struct answer answer = settled_answer(operation, input);
    for (int r = 0; r < operation->result_count; r++)
        search.results[r] = rounded(&search, r, answer.y[r]);
    want = rounded(&search, result, want);
    struct accepted_range range = {operation->results[result], got, want, want, want, 0};
    if (type_info[range.type].is_float && isfinite(want)) {
        widen(&search, &range, want);
        widen(&search, &range, 0);
        widen(&search, &range, rounded(&search, result, flushed_answer(&search)));
    } else if (!type_info[range.type].is_float && !isnan(answer.y[result])) {
        find_modulus(&search, &range);
    }
    return range;
}
