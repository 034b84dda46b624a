#include "harness/check/outcome.h"

#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/check/builtins.h"
#include "harness/check/distance.h"
#include "harness/check/printed_text.h"
#include "harness/check/test_launch.h"

struct judging {
    const struct chain *chain;
    size_t place;
    const struct strings *names;
    unsigned in_force;
    struct record *record; /* its limit_ulp is NAN unless all floats have the same limit in ulps */
    const json_t *oracle;  /* what the parent knows of this test's, or NULL */
    char *mismatch;        /* the first failing output in words */
    struct error trouble;  /* why an output could not be judged; "" if all could */
    size_t unlike, differing, judged, unbound, floats;
    size_t unordered; /* outputs that are not judged, since the order of atomic functions may decide them */
};

/* "4 ulp", "1e-05 rel" or "0.5"; "" for none. */
static char *tolerance_text(struct tolerance tolerance) {
    return tolerance.kind == TOLERANCE_NONE
               ? duplicate("")
               : format("%.9Lg%s", tolerance.amount, tolerance_units[tolerance.kind]);
}

static bool fetch_expected(const struct judging *judging, size_t index, struct array *want,
                           struct error *error) {
    const struct case_test *test = &judging->chain->program.file.tests[judging->place];
    const struct contents *out = &test->arguments[index].out;
    const json_t *spec = judging->chain->task->spec;
    *want = (struct array){0};
    if (out->fill != FILL_ORACLE)
        return chain_values(judging->chain, out, index, want, error);
    const char *failure = get_string(json_object_get(spec, "oracle_errors"), test->name);
    if (*failure)
        return fail(error, "the oracle gave no result: %s", failure);
    return output_fetch(get_string(spec, "oracle"), judging->place, index, oracle_type(out->shape.type),
                        shape_values(out->shape), want, error);
}

/* A kernel that stands in for its own oracle is no exact answer, so no tolerance can be held against it. */
void add_reach(const json_t *oracle, const struct program *program, size_t place, size_t index,
               struct expectation *expectation) {
    const struct argument *argument = &program->file.tests[place].arguments[index];
    const bool is_plain = *get_string(oracle, "obstacle");
    struct array reach;
    struct error ignored; /* the note says why there is none */
    if (is_plain)
        expectation->tolerance = (struct tolerance){0};
    expectation->rounds_integers =
        expectation->tolerance.kind == TOLERANCE_NONE && (is_plain || is_rounded_image(program, argument));
    if (expectation->tolerance.kind == TOLERANCE_NONE &&
        output_fetch(get_string(oracle, "reach"), place, index, F64, expectation->want.count, &reach,
                     &ignored))
        expectation->reach = reach.values;
    expectation->rounds_integers |=
        expectation->reach && !expectation->layout && !type_info[argument->out.shape.type].is_float &&
        kernel_rounds_to_integers(program, program->file.tests[place].launch.kernel);
}

static enum type type_at(struct array got, const struct expectation *expectation, size_t index) {
    return expectation->layout ? layout_slot_at(expectation->layout, index)->type : got.type;
}

static char *mismatch_words(struct array got, const struct expectation *expectation,
                            const struct distance *distance, const char *name) {
    const real value = array_value(got, distance->worst),
               want = array_value(expectation->want, distance->worst);
    const struct tolerance tolerance = expectation->tolerance;
    const char *whose = expectation->from_oracle  ? "the oracle"
                        : distance->failures == 1 ? "the expected value"
                                                  : "the expected values";
    const enum type type = type_at(got, expectation, distance->worst);
    const bool binds = expectation_binds(expectation, type), is_finite = isfinite(value) && isfinite(want);
    if (tolerance.kind == TOLERANCE_NORM && is_finite && isfinite(distance->normwise))
        return format("%s misses %s by %.3g in the 2-norm, and the tolerance is %.9Lg", name, whose,
                      distance->normwise, tolerance.amount);
    struct text words = {0};
    const bool one = distance->failures == 1,
               is_integer_field = type_info[got.type].is_float &&
                                  !type_info[type_at(got, expectation, distance->worst)].is_float;
    if (got.count == 1)
        text_add(&words, "%s ", name);
    else
        text_add(&words, "%zu of the %zu values of %s ", distance->failures, got.count, name);
    if (!binds && is_finite) {
        text_add(&words, "%s further from the oracle than rounding can explain", one ? "is" : "are");
    } else if (!binds) {
        text_add(&words, "%s NaN or infinite where the oracle is finite", one ? "is" : "are");
    } else if (tolerance.amount > 0 && !is_integer_field) {
        char *limit = tolerance_text(tolerance);
        text_add(&words, "%s %s by more than %s", one ? "misses" : "miss", whose, limit);
        free(limit);
    } else {
        text_add(&words, "%s from %s", one ? "differs" : "differ", whose);
    }
    if (isinf(value) && isfinite(want) && isinf(round_to(type, want, TO_NEAREST)))
        text_add(&words, "; the right value is too large for %s", type_info[type].cl_name);
    else if (is_finite && (type_info[type].is_float || !binds))
        text_add(&words, "; %s is off by %.3Lg", one ? "it" : "the worst", fabsl(value - want));
    if (is_finite && !binds && expectation->reach)
        text_add(&words, ", and rounding accounts for %.2Lg at most",
                 rounding_limit(type, want, expectation->reach[distance->worst]));
    return text_take(&words);
}

static void add_figures(struct output_figures *output, struct array got,
                        const struct expectation *expectation, const struct distance *distance) {
    output->failures = distance->failures;
    output->differing = distance->differing;
    output->not_finite = distance->unlike;
    output->worst_index = distance->worst;
    const enum type type = type_at(got, expectation, distance->worst);
    output->got = value_text(type, array_value(got, distance->worst));
    output->want = value_text(type, array_value(expectation->want, distance->worst));
    if (distance->unlike == got.count)
        return;
    if (type_info[got.type].is_float) {
        output->max_ulp = distance->max_ulp;
        output->median_ulp = distance->median_ulp;
    }
    output->max_abs = distance->max_absolute;
    /* Errors only where 0 is expected have no relative size. */
    if (distance->max_relative > 0 || distance->max_absolute == 0)
        output->max_rel = distance->max_relative;
    if (isfinite(distance->normwise))
        output->normwise = distance->normwise;
}

static void add_up(struct judging *judging, struct array got, const struct expectation *expectation,
                   const struct distance *distance) {
    const struct tolerance tolerance = expectation->tolerance;
    const bool binds = expectation_binds(expectation, got.type);
    const bool vacuous = expectation->from_oracle && !distance->finite && !distance->unlike;
    struct record *record = judging->record;
    judging->judged++;
    judging->unlike += distance->unlike;
    judging->differing += distance->differing;
    judging->unbound += !binds || vacuous;
    record->failures += distance->failures;
    record->not_finite += vacuous ? got.count : distance->unlike;
    if (vacuous)
        replace_text(
            &record->note,
            duplicate(
                "An output holds only NaNs and infinities, in the oracle too, so no number was compared. "
                "Are the inputs in the kernel's domain?"));
    if (binds)
        record->limit_used = fmax(record->limit_used, distance->limit_used);
    if (!type_info[got.type].is_float)
        return;
    double limit = binds && tolerance.kind == TOLERANCE_ULP ? (double)tolerance.amount : NAN;
    record->limit_ulp = judging->floats++ == 0 || limit == record->limit_ulp ? limit : NAN;
    record->max_ulp = fmax(record->max_ulp, distance->max_ulp);
}

static struct output_figures *describe_output(const struct judging *judging, size_t index, struct array got) {
    const struct case_test *test = &judging->chain->program.file.tests[judging->place];
    const struct contents *out = &test->arguments[index].out;
    const struct parameter *parameter = parameter_of(&judging->chain->program, test->launch.kernel, index);
    struct output_figures *output = record_add_output(judging->record);
    output->arg = index;
    output->name = duplicate(parameter ? parameter->name : "");
    output->type = shape_text(out->shape);
    output->against = duplicate(out->fill == FILL_ORACLE ? "oracle" : "expected");
    output->tolerance = tolerance_text(out->tolerance);
    output->digest = hex_hash(digest_values(got.type, got.values, got.count, 0));
    return output;
}

static char *value_words(struct shape shape, size_t index, const char *name) {
    char *place = shape_place(shape, index), *words = format("%s of %s", place, name);
    free(place);
    return words;
}

static enum failure_kind kind_of_miss(struct array got, const struct expectation *expectation,
                                      const struct distance *distance) {
    const enum type type = type_at(got, expectation, distance->worst);
    if (distance->unlike)
        return FAILURE_NOT_FINITE;
    if (!expectation_binds(expectation, type))
        return FAILURE_BEYOND_ROUNDING;
    return type_info[type].is_float ? FAILURE_OVER_LIMIT : FAILURE_VALUE;
}

static void enter_distance(struct judging *judging, size_t index, struct output_figures *output,
                           struct array got, const struct expectation *expectation,
                           const struct distance *distance) {
    const struct contents *out = &judging->chain->program.file.tests[judging->place].arguments[index].out;
    const char *name = judging->names->items[index];
    add_figures(output, got, expectation, distance);
    if (!judging->mismatch &&
        (distance->failures || !judging->judged || distance->max_ulp > fmax(judging->record->max_ulp, 0)))
        record_set_worst(judging->record, type_at(got, expectation, distance->worst),
                         array_value(got, distance->worst), array_value(expectation->want, distance->worst),
                         value_words(out->shape, distance->worst, name));
    if (!judging->mismatch && distance->failures) {
        judging->mismatch = mismatch_words(got, expectation, distance, name);
        judging->record->failure_kind = kind_of_miss(got, expectation, distance);
        if (expectation->from_oracle && *get_string(judging->oracle, "dispute"))
            fail(&judging->trouble, "the oracle is not confirmed, so no device is blamed: %s",
                 get_string(judging->oracle, "dispute"));
    }
    judging->unbound += expectation->from_oracle && *get_string(judging->oracle, "dispute");
    add_up(judging, got, expectation, distance);
}

/* Of a kernel that varies, every run must be right. */
static void judge_output(struct judging *judging, size_t index, const struct launch_outcome *found) {
    const struct contents *out = &judging->chain->program.file.tests[judging->place].arguments[index].out;
    struct array got = found->first.arrays[index];
    struct expectation expectation = {
        .from_oracle = out->fill == FILL_ORACLE,
        .tolerance = out->tolerance,
        .layout = out->shape.layout,
        .may_flush = device_may_flush(&judging->chain->task->device, got.type, judging->in_force) &&
                     device_has_type(&judging->chain->task->device, got.type)};
    struct output_figures *output = describe_output(judging, index, got);
    struct error error;
    judging->record->inputs += got.count;
    const bool has_free_order = expectation.from_oracle && out->tolerance.kind == TOLERANCE_NONE &&
                                get_bool(judging->oracle, "tickets");
    if (has_free_order && get_bool(judging->oracle, "varies")) {
        judging->unordered++;
        return;
    }
    if (!fetch_expected(judging, index, &expectation.want, &error)) {
        judging->trouble = error;
        return;
    }
    if (expectation.from_oracle)
        add_reach(judging->oracle, &judging->chain->program, judging->place, index, &expectation);
    struct distance distance = distance_between(got, &expectation);
    for (size_t i = 0; found->varies && i < found->other_count && distance.failures == 0; i++) {
        struct distance again = distance_between(found->others[i].arrays[index], &expectation);
        got = again.failures ? found->others[i].arrays[index] : got;
        distance = again.failures ? again : distance;
    }
    /* Integers that equal those of an exact oracle have passed. */
    expectation.rounds_integers &=
        distance.differing || expectation.layout || *get_string(judging->oracle, "obstacle");
    if (has_free_order && distance.failures)
        judging->unordered++;
    else
        enter_distance(judging, index, output, got, &expectation, &distance);
    free(expectation.want.values);
    free((double *)expectation.reach);
}

/* The order in which work-items swap a float into place changes its rounding, if only now and then. */
static bool may_vary(const struct judging *judging) {
    const char *text = judging->chain->program.text;
    return judging->floats && (strstr(text, "_cmpxchg") || strstr(text, "atomic_compare_exchange"));
}

static void add_findings(const struct judging *judging, const struct launch_outcome *found) {
    struct record *record = judging->record;
    const struct launch_fault *fault = &found->fault;
    if (fault->words) {
        record->brief = duplicate(fault->cause == CAUSE_UNWRITTEN_OUTPUT ? "unset"
                                  : fault->cause == CAUSE_UNINITIALIZED  ? "uninit"
                                                                         : "overrun");
        record->causes = CAUSE_BIT(fault->cause);
        record->argument = fault->argument == NO_ARGUMENT ? NO_INDEX : (int64_t)fault->argument;
        if (!record->failures) /* no value to show: the fault is elsewhere */
            record_drop_worst(record);
    } else if (judging->unlike) {
        record->brief = duplicate("NaN/inf");
    }
    if (found->varies) {
        record->causes |= CAUSE_BIT(CAUSE_NONDETERMINISTIC);
        replace_text(&record->note, duplicate("The results change from run to run."));
    }
    if (judging->unordered)
        replace_text(
            &record->note,
            duplicate(
                "The kernel uses what an atomic counter returns, so its results may follow the order of "
                "the work-items. Those that differ from the oracle's are not judged; a tolerance would have "
                "them judged."));
    if (judging->unordered && !fault->words && !judging->mismatch)
        replace_text(&record->brief, duplicate("order"));
    record->order_dependent = found->varies || judging->unordered || may_vary(judging);
    record->digest = hex_hash(found->first.digest);
    record->kernel_ns = found->kernel_ns;
}

static char *fault_words(const struct launch_fault *fault) {
    return format("%s%s", fault->words,
                  fault->cause == CAUSE_UNWRITTEN_OUTPUT && fault->index != NO_INDEX
                      ? "; if the kernel adds to an output or may skip some of it, give an arg_in too"
                      : "");
}

/* `failure` may be NULL. */
static void decide(const struct judging *judging, const char *failure, bool is_fault) {
    struct record *record = judging->record;
    const bool licensed = !is_fault && (flags_in_force(judging->chain->task->cells[0].flags) & LICENCES);
    const bool should_fail = judging->chain->program.file.tests[judging->place].launch.expect_failure;
    const bool is_disputed = *get_string(judging->oracle, "dispute") && !is_fault && !licensed;
    if ((!failure || is_disputed) && *judging->trouble.text) {
        record->verdict = VERDICT_ERROR;
        record->reason = duplicate(judging->trouble.text);
    } else if (!failure && !should_fail) {
        record->verdict =
            judging->unbound || judging->unordered || !judging->judged ? VERDICT_MEASURED : VERDICT_PASS;
    } else if (failure && should_fail) {
        record->verdict = VERDICT_PASS;
        replace_text(&record->brief, duplicate("xfail"));
        record->expected_failure = duplicate(failure);
    } else if (licensed) {
        record->verdict = VERDICT_MEASURED;
        record->licensed = duplicate(failure ? failure : "the expected failure did not come");
        if (!judging->floats)
            replace_text(&record->brief, duplicate("differs"));
    } else {
        record->verdict = VERDICT_FAIL;
        record->reason = duplicate(failure ? failure : "expect_test_fail is set, but every output is right");
    }
    if (record->verdict != VERDICT_FAIL || is_fault)
        record->failure_kind = FAILURE_OTHER;
}

struct test_result judge_test(const struct chain *chain, size_t place, const struct launch_outcome *found,
                              const struct strings *names, unsigned in_force) {
    const struct case_test *test = &chain->program.file.tests[place];
    struct test_result result = {.record = record_blank()};
    struct judging judging = {chain, place, names, in_force, .record = &result.record};
    char *name = format("%s%s", get_string(chain->task->spec, "prefix"), test->name);
    judging.oracle = json_object_get(json_object_get(chain->task->spec, "oracles"), name);
    free(name);
    for (size_t i = 0; i < test->argument_count; i++)
        if (test->arguments[i].out.fill != FILL_ABSENT)
            judge_output(&judging, i, found);
    judging.judged += test->printed != NULL;
    if (!judging.mismatch)
        judging.mismatch = printed_mismatch(&chain->program, test, found->first.printed);
    if (!*result.record.note)
        replace_text(&result.record.note, printed_remark(test, found->first.printed));
    add_findings(&judging, found);
    char *fault = found->fault.words ? fault_words(&found->fault) : NULL;
    decide(&judging, fault ? fault : judging.mismatch, fault);
    result.record.recorded_misses = (int64_t)recorded_misses(chain, place, found); /* SIZE_MAX is NO_INDEX */
    result.went_wrong = fault || judging.mismatch;
    result.diverges = judging.differing > 0;
    free(fault);
    free(judging.mismatch);
    return result;
}
