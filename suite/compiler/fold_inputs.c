/* Chooses the literals of a folding test, and the run-time operands that go with them. */
#include <math.h>

#include "harness/base/memory.h"
#include "harness/inputs/random.h"
#include "harness/inputs/sample.h"
#include "suite/compiler/fold.h"

enum { ATTEMPTS = 64 }; /* at an input with a defined result */

struct chooser {
    struct fold *fold;
    struct sampler sampler;
};

/* Operands for which compilers have a rule of their own, the most telling first: pow(x, 0.5) becomes a root,
 * x / 3 a product, x + 0 nothing, x % -7 a product and shifts. Beyond a type's range stands its end. */
static const real float_literals[] = {0.5, 3,  0,  -1, 2,   -0.0L, 1,        -0.5,
                                      NAN, -2, 10, 4,  0.1, 1e300, INFINITY, 0x1p-140},
                  integer_literals[] = {7, -0x1p63L, 33,      -1, 2,  3,   -7,  0,
                                        1, 10,       0x1p64L, -2, 64, 255, 641, -16};
_Static_assert(COUNT_OF(float_literals) == COUNT_OF(integer_literals), "each has one for every site");

/* What a compiler's own arithmetic most often gets wrong. */
static const real float_openers[] = {NAN, -0.0L, -INFINITY, 2.5, INFINITY, -1, 0, -0.5};

size_t fold_site_count(const struct fold_test *test, enum fold_variant variant, int width, enum depth depth) {
    if (variant == FOLD_RUN_TIME)
        return 1;
    if (variant != FOLD_LITERAL)
        return depth != QUICK ? COUNT_OF(float_literals) / (width > 1 ? 2 : 1) : test->is_long ? 4 : 6;
    const size_t literals = depth != QUICK ? 32 : test->is_long ? 4 : 12;
    return (literals + (size_t)width - 1) / (size_t)width;
}

static void set_special(const struct chooser *chooser, struct random *random, int operand, size_t reach,
                        struct input *input) {
    const struct specials *specials = &chooser->sampler.specials[operand];
    input->bits[operand] = specials->bits[random_below(random, smaller(reach, specials->thresholds_end))];
    input->x[operand] = value_of(chooser->fold->operation.operands[operand], input->bits[operand]);
}

/* Even numbers are special values, from a list that widens; odd ones are the sweep's own random inputs. */
static void draw(const struct chooser *chooser, size_t number, int attempt, struct input *input) {
    const struct operation *operation = &chooser->fold->operation;
    struct random random = random_at(chooser->sampler.seed + (uint64_t)attempt, number);
    sample(&chooser->sampler, (2 * (uint64_t)random_below(&random, 1 << 20) + 1) * GROUP + number % GROUP,
           input);
    if (number % 2)
        return;
    for (int k = 0; k < operation->operand_count; k++)
        set_special(chooser, &random, k, 12 + 4 * number + (size_t)attempt, input);
    if (attempt == 0 && number / 2 < COUNT_OF(float_openers) && type_info[operation->operands[0]].is_float)
        input_set(operation, input, 0, float_openers[number / 2]);
}

static bool is_judged(const struct fold *fold, const struct input *input) {
    const struct operation *operation = &fold->operation;
    struct input tamed = *input;
    if (operation->function->tame)
        operation->function->tame(operation, tamed.x);
    for (int k = 0; k < operation->operand_count; k++)
        if (tamed.x[k] != input->x[k] && !isnan(input->x[k]))
            return false;
    if (!is_defined(operation, input))
        return false;
    struct answer answer = settled_answer(operation, input);
    real right[MAX_RESULTS];
    for (int r = 0; r < operation->result_count; r++)
        right[r] = type_info[operation->results[r]].is_float
                       ? round_to(operation->results[r], answer.y[r], fold->rules.rounding)
                       : answer.y[r];
    return judge(operation, &fold->rules, input, right, &answer).standing != NOT_JUDGED;
}

/* Adds input `number`, with `literal` in place of that operand unless `operand` is negative. */
static bool add_input(const struct chooser *chooser, size_t number, int operand, real literal) {
    struct fold *fold = chooser->fold;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        struct input input = {0};
        draw(chooser, number, attempt, &input);
        if (operand >= 0)
            input_set(&fold->operation, &input, operand, literal);
        if (is_judged(fold, &input)) {
            APPEND(fold->inputs, fold->input_count, input);
            return true;
        }
    }
    return false;
}

/* Inputs `from` to `to`, or as many whole vectors of them as can be found. */
static void add_site(const struct chooser *chooser, size_t from, size_t to, int operand, real literal) {
    struct fold *fold = chooser->fold;
    const size_t first = fold->input_count;
    for (size_t number = from; number < to && add_input(chooser, number, operand, literal); number++)
        continue;
    fold->input_count -= (fold->input_count - first) % (size_t)fold->width;
    if (fold->input_count > first)
        APPEND(fold->sites, fold->site_count, (struct site){first, fold->input_count - first, 0});
}

struct fold fold_new(const struct fold_test *test, enum fold_variant variant, int width,
                     const struct settings *settings, const struct device *device, const char *options) {
    struct fold fold = {.operation = operation_of(test->swept, 0, width), .width = width};
    fold.rules = rules_for(&fold.operation, device, options);
    struct chooser chooser = {&fold, sampler_new(&fold.operation, settings->seed)};
    const size_t lanes = (size_t)width, sites = fold_site_count(test, variant, width, settings->depth);
    if (variant == FOLD_RUN_TIME) {
        add_site(&chooser, 0, fold_site_count(test, FOLD_LITERAL, width, settings->depth) * lanes, -1, 0);
    } else if (variant == FOLD_LITERAL) {
        fold.literals = (1U << fold.operation.operand_count) - 1;
        for (size_t s = 0; s < sites; s++)
            add_site(&chooser, s * lanes, (s + 1) * lanes, -1, 0);
    } else {
        const int operand = variant == FOLD_LAST_LITERAL ? fold.operation.operand_count - 1 : 0;
        const bool is_float = type_info[fold.operation.operands[operand]].is_float;
        fold.literals = 1U << operand;
        for (size_t s = 0; s < sites; s++)
            add_site(&chooser, 0, FOLD_ITEMS, operand, is_float ? float_literals[s] : integer_literals[s]);
    }
    sampler_free(&chooser.sampler);
    return fold;
}

void fold_free(struct fold *fold) {
    free(fold->inputs);
    free(fold->sites);
}
