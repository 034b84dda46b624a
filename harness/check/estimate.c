#include "harness/check/estimate.h"

#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/check/builtins.h"
#include "harness/check/chain.h"
#include "harness/check/distance.h"
#include "harness/check/vetting.h"

enum { NUDGES = 4 }; /* of the inputs alone, and as many again with the built-ins' results */

static const struct case_test *test_of(const struct estimate *estimate) {
    return &estimate->file->tests[estimate->place];
}

static void survey(struct estimate *estimate, const struct program *program) {
    bool *needed = stages_of(estimate->file, estimate->place);
    size_t inputs = 1, outputs = SIZE_MAX;
    int precision = 0;
    for (size_t t = 0; t <= estimate->place; t++) {
        const struct case_test *test = &estimate->file->tests[t];
        if (needed[t])
            add_inexact_builtins(program, test->launch.kernel, &estimate->builtins);
        for (size_t i = 0; needed[t] && i < test->argument_count; i++) {
            const struct argument *argument = &test->arguments[i];
            const struct shape shape = argument_result(argument)->shape;
            const struct type_info *info = &type_info[shape.type];
            bool is_input = argument->in.fill != FILL_ABSENT && argument->in.fill != FILL_NULL;
            estimate->nudged |= is_input && info->is_float;
            if (info->is_float && (!precision || info->precision < precision))
                precision = info->precision;
            inputs = is_input ? larger(inputs, shape_values(shape)) : inputs;
            if (t == estimate->place && argument->out.fill != FILL_ABSENT)
                outputs = smaller(outputs, shape_values(shape));
        }
    }
    estimate->unit = ldexp(1, -(precision ? precision : type_info[F32].precision));
    estimate->terms = fmax(1, (double)inputs / (double)outputs);
    free(needed);
}

static bool fetch(const struct estimate *estimate, const char *directory, size_t index, bool wide,
                  struct array *array) {
    const struct shape shape = test_of(estimate)->arguments[index].out.shape;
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

static void plan_nudges(struct lab *lab, const struct estimate *estimate, struct plan *plan) {
    for (int trial = 0; trial <= 2 * NUDGES; trial++) {
        if (trial > NUDGES ? estimate->builtins.count == 0 : trial > 0 && !estimate->nudged)
            continue;
        struct job *job = case_add_job(plan, ORACLE_JOB, lab->user_case, lab->oracle->id);
        case_keep_outputs(job, lab->inquiry->session);
        case_add_cell(job, lab->user_case, estimate->place, lab->oracle, lab->defining);
        set_integer(job->spec, "repeats", NUDGES); /* lest a race pass for the nudges' effect */
        set_integer(job->spec, "nudge", trial);
        set_integer(job->spec, "nudge_builtins", trial > NUDGES ? -ilogb(estimate->unit) : 0);
    }
}

static bool gather(struct estimate *estimate, const struct plan *plan, const json_t *records) {
    const struct case_test *test = test_of(estimate);
    for (size_t i = 0; i < test->argument_count; i++) {
        struct envelope *envelope = &estimate->envelopes[i];
        if (test->arguments[i].out.fill == FILL_ABSENT)
            continue;
        if (!fetch(estimate, get_string(plan->jobs[0]->spec, "keep"), i, true, &envelope->exact))
            return fail(&estimate->obstacle, "%s", get_string(json_array_get(records, 0), "reason"));
        envelope->reach = allocate(envelope->exact.count, sizeof *envelope->reach);
        for (size_t j = 1; j < plan->job_count; j++)
            add_nudged(estimate, i, get_string(plan->jobs[j]->spec, "keep"),
                       get_integer(plan->jobs[j]->spec, "nudge_builtins") == 0);
    }
    return true;
}

struct estimate estimate_rounding(struct lab *lab, size_t place) {
    const struct program *program = &lab->user_case->program;
    struct estimate estimate = {
        .file = &program->file,
        .place = place,
        .seed = lab->inquiry->request->settings.seed,
        .envelopes = allocate(program->file.tests[place].argument_count, sizeof(struct envelope))};
    survey(&estimate, program);
    if (!lab->oracle)
        fail(&estimate.obstacle, "there is no CPU device with f64");
    if (!lab->oracle || !test_can_be_promoted(program, place, &estimate.obstacle))
        return estimate;
    struct plan plan = {0};
    plan_nudges(lab, &estimate, &plan);
    json_t *records = inquiry_run(lab->inquiry, &plan);
    estimate.available = gather(&estimate, &plan, records);
    json_decref(records);
    plan_free(&plan);
    return estimate;
}

void estimate_free(struct estimate *estimate) {
    for (size_t i = 0; estimate->envelopes && i < test_of(estimate)->argument_count; i++) {
        free(estimate->envelopes[i].exact.values);
        free(estimate->envelopes[i].reach);
    }
    free(estimate->envelopes);
    strings_free(&estimate->builtins);
    estimate->envelopes = NULL;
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
                           struct yardstick yardstick) {
    const struct envelope *envelope = &estimate->envelopes[index];
    const struct type_info *info = &type_info[got.type];
    struct array plain = {0};
    if (sample_ran(yardstick.plain))
        fetch(estimate, yardstick.plain.directory, index, false, &plain);
    const double unit = ldexp(yardstick.any_order ? sqrt(estimate->terms) : 1, -info->precision);
    const double relative = info->is_float ? fmax(unit, typical_error(envelope, plain)) : 0;
    const double least =
        info->is_float ? ldexp(1, info->min_exponent + 1 - (yardstick.flushes ? 0 : info->precision)) : 0;
    size_t beyond = 0;
    for (size_t i = 0; i < got.count; i++) {
        const double size = fabs((double)array_value(envelope->exact, i));
        double reach = fmax(envelope->reach[i], plain.values ? gap_between(plain, envelope->exact, i) : 0);
        reach = fmax(reach, isfinite(size) ? relative * size : 0);
        beyond += gap_between(got, envelope->exact, i) > yardstick.factor * reach + least;
    }
    free(plain.values);
    /* The nudges flip some of the values that stand on an edge, and rounding flips others. */
    return info->is_float || beyond > estimate->flips ? beyond : 0;
}

size_t values_beyond(const struct estimate *estimate, struct sample sample, struct yardstick yardstick) {
    size_t beyond = 0;
    for (size_t i = 0; i < test_of(estimate)->argument_count; i++) {
        struct array got = {0};
        if (estimate->envelopes[i].exact.values && fetch(estimate, sample.directory, i, false, &got))
            beyond += count_beyond(estimate, i, got, yardstick);
        free(got.values);
    }
    return beyond;
}

bool expected_values_fit(const struct estimate *estimate, struct yardstick yardstick) {
    bool fit = true;
    for (size_t i = 0; fit && i < test_of(estimate)->argument_count; i++) {
        const struct contents *out = &test_of(estimate)->arguments[i].out;
        struct error ignored;
        if (out->fill == FILL_ABSENT || out->fill == FILL_ORACLE)
            continue;
        struct expectation expectation = {{out->shape.type, shape_values(out->shape), NULL},
                                          .tolerance = out->tolerance};
        if (out->fill != FILL_FROM) {
            expectation.want.values = contents_values(estimate->file, out, i, estimate->seed, &ignored);
        } else {
            const struct contents *origin =
                &estimate->file->tests[out->from_test].arguments[out->from_argument].in;
            bool is_given = origin->fill != FILL_ABSENT && origin->fill != FILL_FROM;
            expectation.want.values = is_given ? contents_values(estimate->file, origin, out->from_argument,
                                                                 estimate->seed, &ignored)
                                               : NULL;
        }
        struct array rounded = array_converted(estimate->envelopes[i].exact, out->shape.type);
        fit = !expectation.want.values || distance_between(rounded, &expectation).failures == 0 ||
              count_beyond(estimate, i, expectation.want, yardstick) == 0;
        free(rounded.values);
        free(expectation.want.values);
    }
    return fit;
}
