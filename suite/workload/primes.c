/* workload/primes: trial division against a sieve on the host. u32 uses %. f32 and f64 ask whether the
 * quotient is whole.
 *
 * A quotient n / d that is not whole is at least 1 / d from a whole number, which is 1 / n of its size. So a
 * correctly rounded division gives the right answer for n < 2^precision: always in f64. In f32 it goes wrong
 * above 2^24, and sooner where division is not correctly rounded; that test is measured, and fails only
 * below 2^24 with correctly rounded division. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "harness/base/memory.h"
#include "suite/workload/workload.h"

enum { DIVISORS, IS_PRIME };
enum { DIVISOR_LIMIT = 1 << 16, PRIMES_BELOW_LIMIT = 6542 };

/* size[0] is the last number; or 0, and size[1] numbers are taken in each of the windows. */
#define UP_TO(last, type) .kernel = "trial_division", .size = {last}, .types = TYPE_BIT(type), .large = true

static const struct variant variants[] = {
    {"", UP_TO(10000000, U32), .seconds = 1, .slow_on_cpu = true},
    {"", UP_TO(17000000, F32), .seconds = 3, .slow_on_cpu = true},
    {"to 100000000", UP_TO(100000000, U32), .seconds = 1, .depth = STANDARD, .gpu_only = true,
     .slow_unoptimised = true},
    {"windows", "trial_division", {0, 256}, .seconds = 0.005},
    {"windows wide", "trial_division", {0, 5000}, .seconds = 0.02, .large = true},
};

/* From zero, across 10^7, across 2^24, and up to the last u32. */
static size_t window_start(size_t window, size_t width) {
    const size_t starts[] = {0, 10000000 - width / 2, (1 << 24) - width / 2, UINT32_MAX - width + 1};
    return starts[window];
}

/* Clears the multiples of `prime` among the `count` numbers that start at `from`. */
static void strike(uint8_t *is_prime, size_t from, size_t count, size_t prime) {
    for (size_t n = larger(prime, pieces_of(from, prime)) * prime; n < from + count; n += prime)
        is_prime[n - from] = 0;
}

static void list_divisors(uint32_t *divisors) {
    uint8_t *is_prime = memset(allocate(DIVISOR_LIMIT, 1), 1, DIVISOR_LIMIT);
    for (uint32_t n = 2; n < DIVISOR_LIMIT; n++) {
        if (is_prime[n]) {
            *divisors++ = n;
            strike(is_prime, 0, DIVISOR_LIMIT, n);
        }
    }
    free(is_prime);
}

static uint8_t *sieve(const uint32_t *divisors, size_t from, size_t count) {
    uint8_t *is_prime = memset(allocate(count, 1), 1, count);
    for (size_t n = from; n < 2; n++)
        is_prime[n - from] = 0;
    for (size_t i = 0; i < PRIMES_BELOW_LIMIT; i++)
        strike(is_prime, from, count, divisors[i]);
    return is_prime;
}

static bool make_problem(struct problem *problem) {
    const size_t last = problem->variant->size[0], width = problem->variant->size[1];
    if (problem->number >= (last ? 1 : 4))
        return false;
    problem->from = last ? 0 : window_start(problem->number, width);
    problem->size = last ? last + 1 : width;
    problem->one_poison = last > 0;
    snprintf(problem->label, sizeof problem->label, "the numbers from %zu to %zu", problem->from,
             problem->from + problem->size - 1);
    uint32_t *divisors =
        array_zeroed(problem_add(problem, "divisors", USE_READ_ONLY, U32, PRIMES_BELOW_LIMIT));
    list_divisors(divisors);
    problem_add(problem, "is_prime", USE_OUTPUT, U8, problem->size);
    problem->truth = sieve(divisors, problem->from, problem->size);
    return true;
}

static void launch(struct problem_run *run) {
    const struct problem *problem = run->problem;
    const uint32_t from = (uint32_t)problem->from, count = (uint32_t)problem->size,
                   divisors = PRIMES_BELOW_LIMIT;
    const struct launch_argument arguments[] = {VALUE_ARGUMENT(U32, &from), VALUE_ARGUMENT(U32, &count),
                                                SHARED_ARGUMENT(DIVISORS), VALUE_ARGUMENT(U32, &divisors),
                                                SHARED_ARGUMENT(IS_PRIME)};
    /* The average number meets no more than a few hundred divisors. */
    launch_steps(run, (struct steps){.count = pieces_of(count, GROUP), .operations = GROUP * 256}, arguments,
                 COUNT_OF(arguments));
}

static void note_first_wrong(const struct problem *problem, size_t index, uint8_t got,
                             struct judgement *judgement) {
    judgement->figures->first_wrong = format("%zu", problem->from + index);
    judgement_set_worst(
        judgement, problem, U8,
        (struct bounded_result){got, problem->truth[index], .array = "is_prime", .index = index});
    strings_add(&judgement->record.worst->args, judgement->figures->first_wrong);
}

static void judge(const struct problem *problem, const struct launch_results *answer,
                  struct judgement *judgement) {
    const uint8_t *got = answer->arrays[IS_PRIME].values;
    const bool rounded = judgement->rules.binding && judgement->rules.divide == 1;
    const bool limited = problem->type == U32 || (problem->type == F64 && rounded);
    struct workload_details *figures = judgement->figures;
    if (figures->wrong == NO_INDEX)
        figures->wrong = figures->primes = 0;
    for (size_t i = 0; i < problem->size; i++) {
        figures->primes += got[i] == 1;
        if (got[i] == problem->truth[i])
            continue;
        if (figures->wrong++ == 0)
            note_first_wrong(problem, i, got[i], judgement);
        if (limited || (rounded && !((problem->from + i) >> type_info[problem->type].precision)))
            judgement_fail(judgement, problem,
                           *judgement->record.reason
                               ? NULL
                               : format("%zu is %sprime, but the kernel says otherwise", problem->from + i,
                                        problem->truth[i] ? "" : "not "));
    }
    judgement->record.inputs += problem->size;
    judgement->measured |= !limited;
}

static bool model_is_prime(struct arithmetic in, const uint32_t *divisors, uint32_t number) {
    for (size_t i = 0; i < PRIMES_BELOW_LIMIT && divisors[i] * divisors[i] <= number; i++) {
        const double quotient = model_divide(in, number, divisors[i]);
        if (quotient == (uint32_t)quotient)
            return false;
    }
    return number >= 2;
}

static void model(const struct problem *problem, struct arithmetic in, const struct launch_results *observed,
                  struct launch_results *answer) {
    (void)observed;
    uint8_t *is_prime = memcpy(answer->arrays[IS_PRIME].values, problem->truth, problem->size);
    /* Below 2^precision the sieve has the same answer: see above. */
    for (size_t i = 0; type_info[in.type].is_float && i < problem->size; i++)
        if ((problem->from + i) >> type_info[in.type].precision)
            is_prime[i] = model_is_prime(in, problem->arrays[DIVISORS].values, (uint32_t)(problem->from + i));
}

static const char *watchdog_words(const struct device *device) {
    return !device_has_extension(device, "cl_nv_device_attribute_query")
               ? "The driver does not tell whether a watchdog is on."
           : device->watchdog ? "A watchdog is on: it ends launches that take seconds."
                              : "No watchdog is on.";
}

static void annotate(const struct variant *variant, const struct device *device,
                     struct judgement *judgement) {
    const char *first_wrong = judgement->figures->first_wrong;
    struct text note = {0};
    if (*first_wrong)
        text_add(&note, "With floating-point division in place of %%, the kernel first goes wrong at %s%s.",
                 first_wrong, variant->size[0] ? "" : ", of the numbers tried");
    else if (variant->size[0])
        text_add(&note, "All %" PRId64 " primes up to %zu are right.", judgement->figures->primes,
                 variant->size[0]);
    if (variant->size[0]) {
        text_add(&note, " %s", watchdog_words(device));
        judgement->figures->single_launch_ns = (int64_t)judgement->record.kernel_ns;
    }
    if (note.length)
        judgement->record.note = text_take(&note);
    if (judgement->measured)
        judgement->record.brief = duplicate(*first_wrong ? "off" : "ok");
}

static const struct flaw *flaw(const struct variant *variant, enum type type) {
    (void)variant;
    static const struct flaw too_narrow = {
        .cause = CAUSE_PRECISION,
        .words = "A float has 24 bits, too few to tell whether a quotient is whole: use %."};
    return type == F32 ? &too_narrow : NULL;
}

static const struct workload primes_workload = {
    .name = "primes",
    .types = TYPE_BIT(U32) | TYPE_BIT(F32) | TYPE_BIT(F64),
    .variants = variants,
    .variant_count = COUNT_OF(variants),
    .idle_flags = FLAG_MAD_ENABLE,
    .build_seconds = 0.2,
    .make_problem = make_problem,
    .launch = launch,
    .judge = judge,
    .model = model,
    .annotate = annotate,
    .flaw = flaw,
};
REGISTER_WORKLOAD(primes_workload)
