/* workload/reduce_tail: whether the device forgives a tree sum whose last levels have no barriers.
 * That is a data race, so any result conforms: it is measured. The same sum with barriers is judged. */
#include <stdio.h>

#include "harness/base/memory.h"
#include "suite/workload/workload.h"

enum { X, SUMS };
enum { GROUPS = 128 };

static const struct variant variants[] = {
    {"", "tail_unfenced", .seconds = 0.002, .cooperates = true},
    {"with barriers", "tail_fenced", .seconds = 0.002, .cooperates = true},
};

static bool is_unfenced(const struct variant *variant) {
    return variant == &variants[0];
}

static bool make_problem(struct problem *problem) {
    if (problem->number > 0)
        return false;
    problem->exact = true;
    problem->order_dependent = is_unfenced(problem->variant);
    snprintf(problem->label, sizeof problem->label, "%d sums of %d %s", GROUPS, GROUP,
             data_names[DATA_WHOLE]);
    const void *x = array_filled(problem_add(problem, "x", USE_READ_ONLY, problem->type, GROUPS * GROUP),
                                 DATA_WHOLE, problem->seed);
    problem_add(problem, "sums", USE_OUTPUT, problem->type, GROUPS);
    problem_expect(problem, GROUPS);
    for (size_t i = 0; i < GROUPS * GROUP; i++)
        problem->want[i / GROUP] += float_at(problem->type, x, i);
    return true;
}

static void launch(struct problem_run *run) {
    const struct launch_argument arguments[] = {SHARED_ARGUMENT(X), SHARED_ARGUMENT(SUMS)};
    launch_steps(run, (struct steps){.count = GROUPS, .operations = GROUP}, arguments, COUNT_OF(arguments));
}

static void judge(const struct problem *problem, const struct launch_results *answer,
                  struct judgement *judgement) {
    if (!is_unfenced(problem->variant)) {
        for (size_t i = 0; i < GROUPS; i++)
            judgement_element(judgement, problem, answer, SUMS, i, 0, 0);
        return;
    }
    int64_t wrong = 0;
    for (size_t i = 0; i < GROUPS; i++)
        wrong += float_at(problem->type, answer->arrays[SUMS].values, i) != problem->want[i];
    judgement->record.inputs += GROUPS;
    judgement->measured = true;
    judgement->figures->wrong = wrong;
}

static void model(const struct problem *problem, struct arithmetic in, const struct launch_results *observed,
                  struct launch_results *answer) {
    (void)observed;
    for (size_t i = 0; i < GROUPS; i++)
        set_float_at(in.type, answer->arrays[SUMS].values, i,
                     model_loop(in, problem->arrays[X].values, NULL, i * GROUP, (i + 1) * GROUP, 1));
}

static void annotate(const struct variant *variant, const struct device *device,
                     struct judgement *judgement) {
    (void)device;
    if (!is_unfenced(variant))
        return;
    const bool forgiven = judgement->figures->wrong == 0;
    judgement->figures->forgiven = forgiven;
    judgement->record.brief = duplicate(forgiven ? "ok" : "off");
    judgement->record.note =
        format("This device %s. Relying on such a tail is not portable.",
               forgiven ? "forgave a reduction tail without barriers"
                        : "does not forgive a reduction tail without barriers: the sums are wrong");
}

static const struct flaw *flaw(const struct variant *variant, enum type type) {
    (void)type;
    static const struct flaw race = {
        CAUSE_NONDETERMINISTIC,
        "Without barriers, the result depends on the order in which the device runs the work-items.",
        "with barriers"};
    return is_unfenced(variant) ? &race : NULL;
}

static const struct workload reduce_tail_workload = {
    .name = "reduce_tail",
    .types = TYPE_BIT(F32),
    .variants = variants,
    .variant_count = COUNT_OF(variants),
    .idle_flags = FLAG_ANY & ~FLAG_OPT_DISABLE,
    .build_seconds = 0.3,
    .make_problem = make_problem,
    .launch = launch,
    .judge = judge,
    .model = model,
    .annotate = annotate,
    .flaw = flaw,
};
REGISTER_WORKLOAD(reduce_tail_workload)
