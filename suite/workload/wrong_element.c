/* Finds the element of a failed problem that a reproducer can hold against a range. */
#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/repro/recorder.h"
#include "suite/workload/workload.h"

struct culprit {
    size_t array, index;
    struct accepted_range range;
    real distance; /* 0 if there is no culprit */
};

/* The element that broke its own bound, if the failure is of that kind. */
static struct culprit named_by(const struct problem *problem, const struct judgement *judgement) {
    const struct bounded_result *worst = &judgement->worst;
    const real bound = problem->exact ? 0 : worst->bound;
    const bool breaks_it = worst->array && !(fabsl(worst->got - worst->want) <= bound);
    for (size_t a = 0; breaks_it && a < problem->array_count; a++)
        if (strcmp(problem->arrays[a].name, worst->array) == 0)
            return (struct culprit){
                a, worst->index, accepted_within(problem->arrays[a].type, worst->got, worst->want, bound), 1};
    return (struct culprit){0};
}

/* Where no bound applies to a single element, one may be half as far from the model as the farthest is, and
 * no farther than the model's largest value. */
static void compare_with_model(const struct problem *problem, size_t a, const void *values, const void *model,
                               struct culprit *culprit) {
    const struct launch_argument *array = &problem->arrays[a];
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
            *culprit = (struct culprit){a, i, accepted_within(type, got, want, tolerance), distance};
    }
}

/* Padding has to keep the bits of its poison, which in the recorded run is the first. */
static struct culprit written_padding(const struct problem *problem, const struct launch_fault *fault) {
    if (!fault->words || fault->cause != CAUSE_OUT_OF_BOUNDS_WRITE ||
        (size_t)fault->index >= problem->arrays[fault->argument].count)
        return (struct culprit){0};
    const enum type type = problem->arrays[fault->argument].type,
                    bits = integer_type(type_info[type].size, false);
    return (struct culprit){
        fault->argument, (size_t)fault->index,
        accepted_within(bits, fault->written, zone_poison_bits(type, fault->argument, POISON_NAN), 0), 1};
}

/* A fault that the guards found may leave the values right but for rounding. Such a distance is no fault. */
static bool is_rounding(const struct problem *problem, const struct culprit *culprit) {
    return !problem->exact && type_info[culprit->range.type].is_float &&
           culprit->distance < 0.25L * fabsl(culprit->range.want);
}

static struct culprit search(const struct problem_run *run, const struct launch_outcome *outcome) {
    const struct problem *problem = run->problem;
    struct launch_results model = run_model(run, 0, &outcome->first);
    struct culprit culprit = {0};
    for (size_t a = 0; a < problem->array_count; a++) {
        if (problem->arrays[a].use != USE_OUTPUT)
            continue;
        compare_with_model(problem, a, outcome->first.arrays[a].values, model.arrays[a].values, &culprit);
        for (size_t i = 0; i < outcome->other_count; i++)
            compare_with_model(problem, a, outcome->others[i].arrays[a].values, model.arrays[a].values,
                               &culprit);
    }
    launch_results_free(&model);
    return culprit;
}

void record_wrong_element(const struct problem_run *run, const struct launch_outcome *outcome,
                          const struct judgement *judgement) {
    if (!recorder_is_running())
        return;
    struct culprit culprit = judgement->causes ? written_padding(run->problem, &outcome->fault)
                                               : named_by(run->problem, judgement);
    if (culprit.distance == 0)
        culprit = search(run, outcome);
    if (culprit.distance > 0 && !(judgement->causes && is_rounding(run->problem, &culprit)))
        recorder_wrong_element(culprit.array, culprit.index, culprit.range);
    recorder_stop();
}
