#include "harness/repro/legal.h"

#include <math.h>

#include "harness/judge/judge.h"

struct legal legal_within(enum type type, real got, real exact, real tolerance) {
    const struct type_info *info = &type_info[type];
    const real want = info->is_float ? round_to(type, exact, TO_NEAREST) : exact;
    if (!isfinite(exact) || tolerance == 0)
        return (struct legal){type, got, want, want, want, 0};
    const real low = fmaxl(exact - tolerance, info->lowest), high = fminl(exact + tolerance, info->highest);
    return (struct legal){type,
                          got,
                          want,
                          fminl(want, info->is_float ? round_to(type, low, UPWARD) : ceill(low)),
                          fmaxl(want, info->is_float ? round_to(type, high, DOWNWARD) : floorl(high)),
                          0};
}

/* One result is varied while the others are right. */
struct search {
    const struct operation *operation;
    const struct rules *rules;
    const struct input *input;
    int result;
    real results[MAX_RESULTS];
};

static real rounded(const struct search *search, int result, real value) {
    const enum type type = search->operation->results[result];
    if (type_info[type].is_float)
        return round_to(type, value, search->rules->rounding);
    return isnan(value) ? 0 : value;
}

static bool is_legal(struct search *search, real value) {
    search->results[search->result] = value;
    return judge_settled(search->operation, search->rules, search->input, search->results).standing !=
           IN_BREACH;
}

/* The last legal value of a floating type on the way from `inside` to `outside`. */
static real edge_toward(struct search *search, real inside, real outside) {
    const enum type type = search->operation->results[search->result];
    for (;;) {
        const real middle = round_to(type, (inside + outside) / 2, TO_NEAREST);
        if (middle == inside || middle == outside)
            return inside;
        *(is_legal(search, middle) ? &inside : &outside) = middle;
    }
}

/* Takes in `value` and its legal neighbours, unless the wrong result lies between. */
static void widen(struct search *search, struct legal *legal, real value) {
    const real got = legal->got, most = type_info[legal->type].highest;
    if (!isfinite(value) || !is_legal(search, value) ||
        (got >= fminl(value, legal->low) && got <= fmaxl(value, legal->high)))
        return;
    legal->low = fminl(legal->low, edge_toward(search, value, got < value ? fmaxl(got, -most) : -most));
    legal->high = fmaxl(legal->high, edge_toward(search, value, got > value ? fminl(got, most) : most));
}

/* A quotient may owe only its low bits. */
static void find_modulus(struct search *search, struct legal *legal) {
    for (int modulus = 2; modulus <= 1 << 16; modulus *= 2) {
        if (is_legal(search, legal->want + modulus) || is_legal(search, legal->want - modulus)) {
            const real want = fmodl(legal->want, modulus);
            if (fmodl(legal->got, modulus) != want)
                *legal = (struct legal){legal->type, fmodl(legal->got, modulus), want, want, want, modulus};
            return;
        }
    }
}

/* The answer on a device that flushes every subnormal operand. */
static real flushed_answer(const struct search *search) {
    struct input input = *search->input;
    for (int k = 0; k < search->operation->operand_count; k++)
        if (is_subnormal(search->operation->operands[k], input.x[k]))
            input_set(search->operation, &input, k, copysignl(0, input.x[k]));
    return is_defined(search->operation, &input) ? settled_answer(search->operation, &input).y[search->result]
                                                 : NAN;
}

struct legal legal_result(const struct operation *operation, const struct rules *rules,
                          const struct input *input, int result, real got, real want) {
    struct search search = {operation, rules, input, result, {0}};
    const struct answer answer = settled_answer(operation, input);
    for (int r = 0; r < operation->result_count; r++)
        search.results[r] = rounded(&search, r, answer.y[r]);
    want = rounded(&search, result, want);
    struct legal legal = {operation->results[result], got, want, want, want, 0};
    if (type_info[legal.type].is_float && isfinite(want)) {
        widen(&search, &legal, want);
        widen(&search, &legal, 0);
        widen(&search, &legal, rounded(&search, result, flushed_answer(&search)));
    } else if (!type_info[legal.type].is_float && !isnan(answer.y[result])) {
        find_modulus(&search, &legal);
    }
    return legal;
}
