#include "suite/workload/testimony.h"

#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/repro/recorder.h"

struct culprit {
    size_t array, index;
    struct legal legal;
    real distance; /* 0 if there is no culprit */
};

/* The element that broke its own bound, if the failure is of that kind. */
static struct culprit named_by(const struct problem *problem, const struct tally *tally) {
    const struct comparison *worst = &tally->worst;
    const real bound = problem->exact ? 0 : worst->bound;
    const bool breaks_it = worst->array && !tally->causes && !(fabsl(worst->got - worst->want) <= bound);
    for (size_t a = 0; breaks_it && a < problem->array_count; a++)
        if (strcmp(problem->arrays[a].name, worst->array) == 0)
            return (struct culprit){a, worst->index,
                                    legal_within(problem->arrays[a].type, worst->got, worst->want, bound), 1};
    return (struct culprit){0};
}

/* Where no bound applies to a single element, one may be half as far from the model as the farthest is, and
 * no farther than the model's largest value. */
static void compare_with_model(const struct problem *problem, size_t a, const void *values, const void *model,
                               struct culprit *culprit) {
    const struct operand *array = &problem->arrays[a];
    const enum type type = array->type;
    real largest = 0;
    for (size_t i = 0; i < array->count; i++)
        largest = fmaxl(largest, fabsl(value_of(type, load_bits(type, model, i))));
    for (size_t i = 0; i < array->count; i++) {
        const real got = value_of(type, load_bits(type, values, i)),
                   want = value_of(type, load_bits(type, model, i));
        const real distance = isnan(got) ? INFINITY : fabsl(got - want);
        const real tolerance = problem->exact || !type_info[type].is_float ? 0 : fminl(distance / 2, largest);
        if (distance > culprit->distance &&
            (array->columns == array->stride || i % array->stride < array->columns))
            *culprit = (struct culprit){a, i, legal_within(type, got, want, tolerance), distance};
    }
}

/* Padding has to keep its poison's bits. */
static void check_padding(const struct bench *bench, size_t a, const void *values, struct culprit *culprit) {
    const struct operand *array = &bench->problem->arrays[a];
    const uint64_t poison = poison_bits(array->type, bench->buffers[a].poison);
    const enum type bits = integer_type(type_info[array->type].size, false);
    for (size_t i = array->count; array->columns != array->stride && i-- > 0;)
        if (i % array->stride >= array->columns && load_bits(bits, values, i) != poison)
            *culprit =
                (struct culprit){a, i, legal_within(bits, load_bits(bits, values, i), poison, 0), INFINITY};
}

/* A fault that the guards found may leave the values right but for rounding. Such a distance is no fault. */
static bool is_rounding(const struct problem *problem, const struct culprit *culprit) {
    return !problem->exact && type_info[culprit->legal.type].is_float &&
           culprit->distance < 0.25L * fabsl(culprit->legal.want);
}

static struct culprit search(struct bench *bench, const struct answer *first, const struct tally *tally) {
    const struct problem *problem = bench->problem;
    struct answer model = answer_new(problem);
    bench->workload->model(problem, (struct arithmetic){.type = problem->type}, first, &model);
    struct culprit culprit = {0};
    for (size_t a = 0; a < problem->array_count; a++) {
        const struct operand *array = &problem->arrays[a];
        if (array->role != ROLE_OUTPUT)
            continue;
        void *last = allocate(array_bytes(array), 1);
        ocl_read(bench->buffers[a].buffer, 0, array_bytes(array), last);
        compare_with_model(problem, a, last, model.arrays[a], &culprit);
        if (culprit.distance == 0)
            compare_with_model(problem, a, first->arrays[a], model.arrays[a], &culprit);
        check_padding(bench, a, last, &culprit);
        free(last);
    }
    answer_free(&model);
    return tally->causes && is_rounding(problem, &culprit) ? (struct culprit){0} : culprit;
}

void testify(struct bench *bench, const struct answer *first, const struct tally *tally) {
    if (!recorder_is_running())
        return;
    struct culprit culprit = named_by(bench->problem, tally);
    if (culprit.distance == 0)
        culprit = search(bench, first, tally);
    if (culprit.distance > 0)
        recorder_wrong_value((struct recorded_buffer){.buffer = bench->buffers[culprit.array].buffer},
                             culprit.index, culprit.legal);
    recorder_stop();
}
