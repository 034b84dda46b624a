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

static bool pose(struct problem *problem, size_t number) {
    if (number > 0)
        return false;
    problem->exact = true;
    problem->order_dependent = is_unfenced(problem->variant);
    snprintf(problem->label, sizeof problem->label, "%d sums of %d %s", GROUPS, GROUP,
             data_names[DATA_WHOLE]);
    const struct operand *x = array_filled(
        problem_add(problem, "x", ROLE_INPUT, problem->type, GROUPS * GROUP), DATA_WHOLE, problem->seed);
    problem_add(problem, "sums", ROLE_OUTPUT, problem->type, GROUPS);
    problem_expect(problem, GROUPS);
    for (size_t i = 0; i < x->count; i++)
        problem->want[i / GROUP] += float_at(x->type, x->initial, i);
    return true;
}

static void launch(struct attempt *attempt) {
    const struct ocl_argument arguments[] = {ARG_ARRAY(attempt, X), ARG_ARRAY(attempt, SUMS)};
    attempt_steps(attempt, (struct steps){.count = GROUPS, .operations = GROUP}, arguments,
                  COUNT_OF(arguments));
}

static void judge(const struct problem *problem, const struct answer *answer, struct tally *tally) {
    if (!is_unfenced(problem->variant)) {
        for (size_t i = 0; i < GROUPS; i++)
            tally_element(tally, problem, answer, SUMS, i, 0, 0);
        return;
    }
    int64_t wrong = 0;
    for (size_t i = 0; i < GROUPS; i++)
        wrong += float_at(problem->type, answer->arrays[SUMS], i) != problem->want[i];
    tally->values += GROUPS;
    tally->measured = true;
    set_integer(tally->fields, "wrong", wrong);
}

static void model(const struct problem *problem, struct arithmetic in, const struct answer *observed,
                  struct answer *answer) {
    (void)observed;
    for (size_t i = 0; i < GROUPS; i++)
        set_float_at(in.type, answer->arrays[SUMS], i,
                     model_loop(in, problem->arrays[X].initial, NULL, i * GROUP, (i + 1) * GROUP, 1));
}

static void annotate(const struct variant *variant, const struct device *device, struct tally *tally) {
    (void)device;
    if (!is_unfenced(variant))
        return;
    const bool forgiven = get_integer(tally->fields, "wrong") == 0;
    set_bool(tally->fields, "forgiven", forgiven);
    set_string(tally->fields, "brief", forgiven ? "ok" : "off");
    set_owned_string(tally->fields, "note",
                     format("This device %s. Relying on such a tail is not portable.",
                            forgiven
                                ? "forgave a reduction tail without barriers"
                                : "does not forgive a reduction tail without barriers: the sums are wrong"));
}

static const struct flaw *flaw(const struct variant *variant, enum type type) {
    (void)type;
    static const struct flaw race = {
        CAUSE_NONDETERMINISTIC,
        "Without barriers, the result depends on the order in which the device runs the work-items.",
        "with barriers"};
    return is_unfenced(variant) ? &race : NULL;
}

const struct workload reduce_tail_workload = {
    .name = "reduce_tail",
    .types = TYPE_BIT(F32),
    .variants = variants,
    .variant_count = COUNT_OF(variants),
    .idle_flags = FLAG_ANY & ~FLAG_OPT_DISABLE,
    .build_seconds = 0.3,
    .pose = pose,
    .launch = launch,
    .judge = judge,
    .model = model,
    .annotate = annotate,
    .flaw = flaw,
};
