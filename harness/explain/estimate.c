#include "harness/explain/estimate.h"

#include "harness/check/builtins.h"
#include "harness/check/chain.h"
#include "harness/check/distance.h"
#include "harness/explain/experiments.h"

enum { NUDGES = 2 };

static bool leaves_groups_open(const struct program *program, const struct case_test *test) {
    const struct signature *signature = signature_named(&program->signatures, test->launch.kernel);
    const struct kernel_code code = kernel_code(&program->tree, test->launch.kernel);
    bool asks = false;
    EACH_NODE(node, &code) {
        asks |= is_builtin_call(node) &&
                token_is(node_name(code.tree, node),
                         "get_local_id get_local_size get_local_linear_id get_group_id get_num_groups");
    }
    free(code.items);
    return asks && !test->launch.local[0] && !(signature && signature->group_size[0]) &&
           test->launch.global[0] * larger(test->launch.global[1], 1) * larger(test->launch.global[2], 1) > 1;
}

void survey_stages(struct subject *subject) {
    const struct program *program = &subject->target->file->user_case->program;
    if (subject->place >= program->file.test_count)
        return;
    struct estimate *estimate = &subject->estimate;
    bool *needed = stages_of(&program->file, subject->place);
    int precision = 0;
    for (size_t t = 0; t <= subject->place; t++) {
        const struct case_test *test = &program->file.tests[t];
        if (!needed[t])
            continue;
        add_inexact_builtins(program, test->launch.kernel, &estimate->builtins);
        subject->evidence.has[FACT_GROUPS_OPEN] |= leaves_groups_open(program, test);
        for (size_t i = 0; i < test->argument_count; i++) {
            const struct argument *argument = &test->arguments[i];
            const struct shape shape = argument_result(argument)->shape;
            const struct type_info *info = &type_info[shape.type];
            bool is_input = argument->in.fill != FILL_ABSENT && argument->in.fill != FILL_NULL;
            estimate->nudged |= is_input && info->is_float;
            if (info->is_float && (!precision || info->precision < precision))
                precision = info->precision;
        }
    }
    estimate->test = &program->file.tests[subject->place];
    estimate->place = subject->place;
    estimate->unit = ldexp(1, -(precision ? precision : type_info[F32].precision));
    free(needed);
}

static bool fetch(const struct estimate *estimate, const char *directory, size_t index, bool wide,
                  struct array *array) {
    const struct shape shape = estimate->test->arguments[index].out.shape;
    struct error ignored;
    return output_fetch(directory, estimate->place, index, wide ? oracle_type(shape.type) : shape.type,
                        shape_values(shape), array, &ignored);
}

/* Infinite unless both are finite or they are alike. */
static double gap_between(struct array a, struct array b, size_t index) {
    const real x = array_value(a, index), y = array_value(b, index);
    if (x == y || (isnan(x) && isnan(y)))
        return 0;
    return isfinite(x) && isfinite(y) ? (double)fabsl(x - y) : INFINITY;
}

static void add_nudged(struct estimate *estimate, size_t index, const char *directory) {
    const struct expectation expectation = {.want = estimate->envelopes[index].exact, .from_oracle = true};
    struct array moved;
    if (!fetch(estimate, directory, index, true, &moved))
        return; /* a nudge may send a kernel down a path on which it fails */
    const struct distance distance = distance_between(moved, &expectation);
    if (moved.type != F64)
        estimate->flips = larger(estimate->flips, distance.differing);
    else if (isfinite(distance.normwise))
        estimate->change = fmax(estimate->change, distance.normwise);
    free(moved.values);
}

/* Directories of outputs; NULL for what there is not. */
struct estimate_runs {
    const char *exact, *reach, *nudged[NUDGES];
    const char *obstacle; /* why the kernel is not in double, or "" */
    const char *failure;
};

static const struct rerun *oracle_run(struct subject *subject, enum launch_form form, int nudge) {
    const struct case_target *file = subject->target->file;
    return rerun(subject, (struct launch_change){
                              .device = file->oracle, .flags = file->defining, .form = form, .nudge = nudge});
}

static const char *outputs_of(const struct rerun *run, struct estimate_runs *runs) {
    if (run->record && !meets_limits(run->record))
        runs->failure = run->record->reason;
    return meets_limits(run->record) ? run->outputs : NULL;
}

/* A test that has an oracle keeps that one, which other drivers have confirmed. */
static struct estimate_runs ask_for_runs(struct subject *subject) {
    const struct case_target *file = subject->target->file;
    const json_t *spec = file->oracle_plan.job_count ? file->oracle_plan.jobs[0]->spec : NULL;
    const json_t *oracle = json_object_get(json_object_get(spec, "oracles"), subject->cell.test);
    struct estimate_runs runs = {.obstacle = get_string(oracle, "obstacle"),
                                 .failure = "there is no CPU device with f64"};
    if (!file->oracle || !file->oracle->is_cpu)
        return runs;
    if (oracle) {
        runs.exact = get_string(spec, "keep");
    } else {
        const struct rerun *exact = oracle_run(subject, FORM_IN_DOUBLE, 0);
        runs.exact = outputs_of(exact, &runs);
        runs.obstacle = runs.exact ? exact->record->note : "";
    }
    if (*get_string(oracle, "no_reach"))
        runs.failure = get_string(oracle, "no_reach");
    else
        runs.reach = *get_string(oracle, "reach") ? get_string(oracle, "reach")
                                                  : outputs_of(oracle_run(subject, FORM_NOISY, 0), &runs);
    for (int i = 0; i < NUDGES && subject->estimate.nudged; i++)
        runs.nudged[i] = oracle_run(subject, FORM_IN_DOUBLE, i + 1)->outputs;
    return runs;
}

void start_estimate(struct subject *subject) {
    ask_for_runs(subject);
}

static bool fill_envelopes(struct estimate *estimate, const struct estimate_runs *runs, struct error *error) {
    estimate->envelopes = allocate(estimate->test->argument_count, sizeof *estimate->envelopes);
    for (size_t i = 0; i < estimate->test->argument_count; i++) {
        struct envelope *envelope = &estimate->envelopes[i];
        if (estimate->test->arguments[i].out.fill == FILL_ABSENT)
            continue;
        if (!fetch(estimate, runs->exact, i, true, &envelope->exact))
            return fail(error, "the oracle left no outputs");
        if (!output_fetch(runs->reach, estimate->place, i, F64, envelope->exact.count, &envelope->reach,
                          error))
            return false;
        for (size_t n = 0; n < NUDGES && runs->nudged[n] && estimate->in_double; n++)
            add_nudged(estimate, i, runs->nudged[n]);
    }
    return true;
}

void estimate_rounding(struct subject *subject) {
    struct estimate *estimate = &subject->estimate;
    const struct estimate_runs runs = ask_for_runs(subject);
    struct error error;
    if (subject->is_waiting)
        return;
    fail(&error, "%s", runs.failure);
    estimate->in_double = !*runs.obstacle;
    estimate->is_ready = runs.exact && runs.reach && fill_envelopes(estimate, &runs, &error);
    if (!estimate->is_ready)
        evidence_say(&subject->evidence, "There is no estimate of what rounding can do: %s.", error.text);
}

void estimate_free(struct estimate *estimate) {
    for (size_t i = 0; estimate->envelopes && i < estimate->test->argument_count; i++) {
        free(estimate->envelopes[i].exact.values);
        free(estimate->envelopes[i].reach.values);
    }
    free(estimate->envelopes);
    strings_free(&estimate->builtins);
}

static size_t count_beyond(const struct estimate *estimate, size_t index, struct array got) {
    const struct envelope *envelope = &estimate->envelopes[index];
    const struct shape shape = estimate->test->arguments[index].out.shape;
    size_t beyond = 0;
    for (size_t i = 0; i < got.count; i++) {
        const real exact = array_value(envelope->exact, i);
        const double reach = (double)array_value(envelope->reach, i);
        beyond += gap_between(got, envelope->exact, i) >
                  rounding_limit(shape_type_at(shape, i), isfinite(exact) ? exact : 0, reach);
    }
    return beyond;
}

size_t values_beyond(const struct estimate *estimate, const struct rerun *run) {
    size_t beyond = 0;
    for (size_t i = 0; i < estimate->test->argument_count; i++) {
        struct array got = {0};
        if (estimate->envelopes[i].exact.values) /* an output that is lost is not shown to be right */
            beyond += fetch(estimate, run->outputs, i, false, &got) ? count_beyond(estimate, i, got) : 1;
        free(got.values);
    }
    return beyond;
}

bool expected_values_fit(const struct subject *subject) {
    const struct estimate *estimate = &subject->estimate;
    const struct case_file *file = &subject->target->file->user_case->program.file;
    const uint64_t seed = subject->target->explainer->session->request->settings.seed;
    bool fit = true;
    for (size_t i = 0; fit && i < estimate->test->argument_count; i++) {
        const struct contents *out = &estimate->test->arguments[i].out;
        const bool is_from = out->fill == FILL_FROM;
        const struct contents *given =
            is_from ? &file->tests[out->from_test].arguments[out->from_argument].in : out;
        if (given->fill == FILL_ABSENT || given->fill == FILL_FROM || given->fill == FILL_ORACLE)
            continue;
        struct error ignored;
        const struct expectation expectation = {
            {out->shape.type, shape_values(out->shape),
             contents_values(file, given, is_from ? out->from_argument : i, seed, &ignored)},
            .tolerance = out->tolerance,
            .layout = out->shape.layout};
        struct array rounded = array_converted(estimate->envelopes[i].exact, out->shape.type);
        fit = !expectation.want.values || distance_between(rounded, &expectation).failures == 0 ||
              count_beyond(estimate, i, expectation.want) == 0;
        free(rounded.values);
        free(expectation.want.values);
    }
    return fit;
}
