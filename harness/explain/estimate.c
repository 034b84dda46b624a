#include "harness/explain/estimate.h"

#include "harness/check/builtins.h"
#include "harness/check/chain.h"
#include "harness/check/distance.h"
#include "harness/check/validate.h"
#include "harness/explain/experiments.h"

enum { NUDGES = 4 }; /* of the inputs alone, and as many again with the built-ins' results */

void survey_stages(struct subject *subject) {
    const struct program *program = &subject->target->file->user_case->program;
    if (subject->place >= program->file.test_count)
        return;
    struct estimate *estimate = &subject->estimate;
    bool *needed = stages_of(&program->file, subject->place);
    size_t inputs = 1, outputs = SIZE_MAX;
    int precision = 0;
    for (size_t t = 0; t <= subject->place; t++) {
        const struct case_test *test = &program->file.tests[t];
        if (!needed[t])
            continue;
        add_inexact_builtins(program, test->launch.kernel, &estimate->builtins);
        subject->evidence.has[FACT_COOPERATES] |= kernel_cooperates(program, test->launch.kernel);
        for (size_t i = 0; i < test->argument_count; i++) {
            const struct argument *argument = &test->arguments[i];
            const struct shape shape = argument_result(argument)->shape;
            const struct type_info *info = &type_info[shape.type];
            bool is_input = argument->in.fill != FILL_ABSENT && argument->in.fill != FILL_NULL;
            estimate->nudged |= is_input && info->is_float;
            if (info->is_float && (!precision || info->precision < precision))
                precision = info->precision;
            inputs = is_input ? larger(inputs, shape_values(shape)) : inputs;
            if (t == subject->place && argument->out.fill != FILL_ABSENT)
                outputs = smaller(outputs, shape_values(shape));
        }
    }
    estimate->test = &program->file.tests[subject->place];
    estimate->place = subject->place;
    estimate->unit = ldexp(1, -(precision ? precision : type_info[F32].precision));
    estimate->terms = fmax(1, (double)inputs / (double)outputs);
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

static void add_nudged(struct estimate *estimate, size_t index, const char *directory, bool inputs_only) {
    struct envelope *envelope = &estimate->envelopes[index];
    struct array moved;
    if (!fetch(estimate, directory, index, true, &moved))
        return; /* a nudge may send a kernel down a path on which it fails */
    for (size_t i = 0; i < moved.count; i++) {
        double gap = gap_between(moved, envelope->exact, i);
        estimate->flips += moved.type != F64 && gap > 0 && envelope->reach[i] == 0;
        envelope->reach[i] = fmax(envelope->reach[i], gap);
    }
    if (inputs_only && moved.type == F64) {
        const struct expectation expectation = {.want = envelope->exact, .from_oracle = true};
        double change = distance_between(moved, &expectation).normwise;
        estimate->change = isfinite(change) ? fmax(estimate->change, change) : estimate->change;
    }
    free(moved.values);
}

static bool fill_envelopes(struct estimate *estimate, const struct rerun **runs, size_t count) {
    estimate->envelopes = allocate(estimate->test->argument_count, sizeof *estimate->envelopes);
    for (size_t i = 0; i < estimate->test->argument_count; i++) {
        struct envelope *envelope = &estimate->envelopes[i];
        if (estimate->test->arguments[i].out.fill == FILL_ABSENT)
            continue;
        if (!fetch(estimate, runs[0]->outputs, i, true, &envelope->exact))
            return false;
        envelope->reach = allocate(envelope->exact.count, sizeof *envelope->reach);
        for (size_t r = 1; r < count; r++)
            add_nudged(estimate, i, runs[r]->outputs, runs[r]->change.builtin_bits == 0);
    }
    return true;
}

void estimate_by_nudges(struct subject *subject) {
    struct estimate *estimate = &subject->estimate;
    const struct case_target *file = subject->target->file;
    struct error obstacle = {"there is no CPU device with f64"};
    const bool is_possible =
        file->oracle && test_can_be_promoted(&file->user_case->program, subject->place, &obstacle);
    const struct rerun *runs[1 + 2 * NUDGES];
    size_t count = 0;
    for (int nudge = 0; is_possible && nudge <= 2 * NUDGES; nudge++) {
        if (nudge > NUDGES ? estimate->builtins.count == 0 : nudge > 0 && !estimate->nudged)
            continue;
        const struct launch_change change = {.device = file->oracle,
                                             .flags = file->defining,
                                             .in_double = true,
                                             .nudge = nudge,
                                             .builtin_bits = nudge > NUDGES ? -ilogb(estimate->unit) : 0};
        runs[count++] = rerun(subject, change);
    }
    if (subject->is_waiting)
        return;
    estimate->is_ready = count && meets_limits(runs[0]->record) && fill_envelopes(estimate, runs, count);
    if (!estimate->is_ready)
        evidence_say(&subject->evidence, "There is no run in double to estimate from: %s",
                     count ? runs[0]->record->reason : obstacle.text);
}

void estimate_free(struct estimate *estimate) {
    for (size_t i = 0; estimate->envelopes && i < estimate->test->argument_count; i++) {
        free(estimate->envelopes[i].exact.values);
        free(estimate->envelopes[i].reach);
    }
    free(estimate->envelopes);
    strings_free(&estimate->builtins);
}

/* One value's few nudges, and its one plain result, can be close by luck: so it is allowed the relative error
 * that is typical of its buffer. */
static double typical_error(const struct envelope *envelope, struct array plain) {
    float *errors = allocate(envelope->exact.count, sizeof *errors);
    size_t count = 0;
    for (size_t i = 0; i < envelope->exact.count; i++) {
        double reach = fmax(envelope->reach[i], plain.values ? gap_between(plain, envelope->exact, i) : 0);
        double relative = reach / fabs((double)array_value(envelope->exact, i));
        if (relative < FLT_MAX)
            errors[count++] = (float)relative;
    }
    double typical = median_of(errors, count);
    free(errors);
    return typical;
}

static size_t count_beyond(const struct estimate *estimate, size_t index, struct array got,
                           struct rounding_allowance allowance) {
    const struct envelope *envelope = &estimate->envelopes[index];
    const struct type_info *info = &type_info[got.type];
    struct array plain = {0};
    if (allowance.plain)
        fetch(estimate, allowance.plain->outputs, index, false, &plain);
    const double unit = ldexp(allowance.any_order ? sqrt(estimate->terms) : 1, -info->precision);
    const double relative = info->is_float ? fmax(unit, typical_error(envelope, plain)) : 0;
    const double least =
        info->is_float ? ldexp(1, info->min_exponent + 1 - (allowance.flushes ? 0 : info->precision)) : 0;
    size_t beyond = 0;
    for (size_t i = 0; i < got.count; i++) {
        const double size = fabs((double)array_value(envelope->exact, i));
        double reach = fmax(envelope->reach[i], plain.values ? gap_between(plain, envelope->exact, i) : 0);
        reach = fmax(reach, isfinite(size) ? relative * size : 0);
        beyond += gap_between(got, envelope->exact, i) > allowance.factor * reach + least;
    }
    free(plain.values);
    /* The nudges flip some of the values that stand on an edge, and rounding flips others. */
    return info->is_float || beyond > estimate->flips ? beyond : 0;
}

size_t values_beyond(const struct estimate *estimate, const struct rerun *run,
                     struct rounding_allowance allowance) {
    size_t beyond = 0;
    for (size_t i = 0; i < estimate->test->argument_count; i++) {
        struct array got = {0};
        if (estimate->envelopes[i].exact.values) /* an output that is lost is not shown to be right */
            beyond +=
                fetch(estimate, run->outputs, i, false, &got) ? count_beyond(estimate, i, got, allowance) : 1;
        free(got.values);
    }
    return beyond;
}

bool expected_values_fit(const struct subject *subject, struct rounding_allowance allowance) {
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
            .tolerance = out->tolerance};
        struct array rounded = array_converted(estimate->envelopes[i].exact, out->shape.type);
        fit = !expectation.want.values || distance_between(rounded, &expectation).failures == 0 ||
              count_beyond(estimate, i, expectation.want, allowance) == 0;
        free(rounded.values);
        free(expectation.want.values);
    }
    return fit;
}
