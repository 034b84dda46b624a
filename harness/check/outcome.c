#include "harness/check/outcome.h"

#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/check/distance.h"

struct judging {
    const struct chain *chain;
    size_t place;
    const struct strings *names;
    unsigned in_force;
    json_t *fields, *outputs;
    char *mismatch;       /* the first failing output in words */
    struct error trouble; /* why an output could not be judged */
    size_t values, failures, unlike, differing, judged, unbound, floats;
    double max_ulp, limit_used, limit_ulp; /* the limit is NAN unless all floats have the same in ulps */
};

char *tolerance_text(struct tolerance tolerance) {
    static const char *const units[] = {
        [TOLERANCE_ABSOLUTE] = "", [TOLERANCE_ULP] = " ulp", [TOLERANCE_RELATIVE] = " rel"};
    return tolerance.kind == TOLERANCE_NONE ? duplicate("")
                                            : format("%.9Lg%s", tolerance.amount, units[tolerance.kind]);
}

static bool fetch_expected(struct judging *judging, size_t index, struct array *want) {
    const struct case_test *test = &judging->chain->program.file.tests[judging->place];
    const struct contents *out = &test->arguments[index].out;
    const json_t *spec = judging->chain->task->spec;
    *want = (struct array){0};
    if (out->fill != FILL_ORACLE)
        return chain_values(judging->chain, out, index, want, &judging->trouble);
    const char *failure = get_string(json_object_get(spec, "oracle_errors"), test->name);
    if (*failure)
        return fail(&judging->trouble, "the oracle gave no result: %s", failure);
    return output_fetch(get_string(spec, "oracle"), judging->place, index, oracle_type(out->shape.type),
                        shape_values(out->shape), want, &judging->trouble);
}

static char *mismatch_words(struct array got, const struct expectation *expectation,
                            const struct distance *distance, const char *name) {
    const real value = array_value(got, distance->worst),
               want = array_value(expectation->want, distance->worst);
    const struct tolerance tolerance = expectation->tolerance;
    const char *whose = expectation->from_oracle  ? "the oracle"
                        : distance->failures == 1 ? "the expected value"
                                                  : "the expected values";
    struct text words = {0};
    const bool one = distance->failures == 1;
    if (got.count == 1)
        text_add(&words, "%s ", name);
    else
        text_add(&words, "%zu of the %zu values of %s ", distance->failures, got.count, name);
    if (!expectation_binds(expectation, got.type)) {
        text_add(&words, "%s NaN or infinite where the oracle is finite", one ? "is" : "are");
    } else if (tolerance.amount > 0) {
        char *limit = tolerance_text(tolerance);
        text_add(&words, "%s %s by more than %s", one ? "misses" : "miss", whose, limit);
        free(limit);
    } else {
        text_add(&words, "%s from %s", one ? "differs" : "differ", whose);
    }
    if (isinf(value) && isfinite(want) && isinf(round_to(got.type, want, TO_NEAREST)))
        text_add(&words, "; the right value is too large for %s", type_info[got.type].cl_name);
    else if (isfinite(value) && isfinite(want) && type_info[got.type].is_float)
        text_add(&words, "; %s is off by %.3Lg", one ? "it" : "the worst", fabsl(value - want));
    return text_take(&words);
}

static void add_figures(json_t *output, struct array got, const struct expectation *expectation,
                        const struct distance *distance) {
    set_integer(output, "failures", (int64_t)distance->failures);
    set_integer(output, "differing", (int64_t)distance->differing);
    if (distance->unlike)
        set_integer(output, "not_finite", (int64_t)distance->unlike);
    const bool has_figures = distance->unlike < got.count;
    if (type_info[got.type].is_float) {
        set_number(output, "max_ulp", has_figures ? distance->max_ulp : NAN);
        set_number(output, "median_ulp", has_figures ? distance->median_ulp : NAN);
    }
    set_number(output, "max_abs", has_figures ? distance->max_absolute : NAN);
    /* Errors only where 0 is expected have no relative size. */
    set_number(output, "max_rel",
               has_figures && (distance->max_relative > 0 || distance->max_absolute == 0)
                   ? distance->max_relative
                   : NAN);
    set_number(output, "normwise", has_figures ? distance->normwise : NAN);
    set_integer(output, "worst_index", (int64_t)distance->worst);
    set_owned_string(output, "got", value_text(got.type, array_value(got, distance->worst)));
    set_owned_string(output, "want", value_text(got.type, array_value(expectation->want, distance->worst)));
}

static void set_worst(struct judging *judging, const json_t *output, const char *name) {
    json_t *worst = json_pack("{s[]}", "args");
    set_string(worst, "got", get_string(output, "got"));
    set_string(worst, "want", get_string(output, "want"));
    set_owned_string(worst, "where",
                     format("index %zu of %s", (size_t)get_integer(output, "worst_index"), name));
    json_object_set_new(judging->fields, "worst", worst);
}

static void add_up(struct judging *judging, struct array got, const struct expectation *expectation,
                   const struct distance *distance) {
    const struct tolerance tolerance = expectation->tolerance;
    const bool binds = expectation_binds(expectation, got.type);
    judging->judged++;
    judging->failures += distance->failures;
    judging->unlike += distance->unlike;
    judging->differing += distance->differing;
    const bool vacuous = expectation->from_oracle && !distance->finite && !distance->unlike;
    judging->unbound += !binds || vacuous;
    if (vacuous)
        set_string(judging->fields, "note",
                   "An output holds only NaNs and infinities, in the oracle too, so no number was compared. "
                   "Are the inputs in the kernel's domain?");
    if (binds)
        judging->limit_used = fmax(judging->limit_used, distance->limit_used);
    if (!type_info[got.type].is_float)
        return;
    double limit = binds && tolerance.kind == TOLERANCE_ULP ? (double)tolerance.amount : NAN;
    judging->limit_ulp = judging->floats++ == 0 || limit == judging->limit_ulp ? limit : NAN;
    judging->max_ulp = fmax(judging->max_ulp, distance->max_ulp);
}

static json_t *describe_output(const struct judging *judging, size_t index, struct array got) {
    const struct case_test *test = &judging->chain->program.file.tests[judging->place];
    const struct contents *out = &test->arguments[index].out;
    const struct parameter *parameter = parameter_of(&judging->chain->program, test->launch.kernel, index);
    json_t *output = json_object();
    set_integer(output, "arg", (int64_t)index);
    set_string(output, "name", parameter ? parameter->name : "");
    set_owned_string(output, "type", shape_text(out->shape));
    set_string(output, "against", out->fill == FILL_ORACLE ? "oracle" : "expected");
    if (out->tolerance.kind != TOLERANCE_NONE)
        set_owned_string(output, "tolerance", tolerance_text(out->tolerance));
    set_hash(output, "digest", digest_values(got.type, got.values, got.count, 0));
    return output;
}

/* Of a kernel that varies, every run must be right. */
static void judge_output(struct judging *judging, size_t index, const struct launch_outcome *found) {
    const struct contents *out = &judging->chain->program.file.tests[judging->place].arguments[index].out;
    const char *name = judging->names->items[index];
    struct array got = found->first.arrays[index];
    struct expectation expectation = {
        .from_oracle = out->fill == FILL_ORACLE,
        .tolerance = out->tolerance,
        .may_flush = device_may_flush(&judging->chain->task->device, got.type, judging->in_force) &&
                     device_has_type(&judging->chain->task->device, got.type)};
    json_t *output = describe_output(judging, index, got);
    json_array_append_new(judging->outputs, output);
    judging->values += got.count;
    if (!fetch_expected(judging, index, &expectation.want))
        return;
    struct distance distance = distance_between(got, &expectation);
    for (size_t i = 0; found->varies && i < found->other_count && distance.failures == 0; i++) {
        struct distance again = distance_between(found->others[i].arrays[index], &expectation);
        got = again.failures ? found->others[i].arrays[index] : got;
        distance = again.failures ? again : distance;
    }
    add_figures(output, got, &expectation, &distance);
    if (!judging->mismatch && (distance.failures || !judging->judged || distance.max_ulp > judging->max_ulp))
        set_worst(judging, output, name);
    if (!judging->mismatch && distance.failures)
        judging->mismatch = mismatch_words(got, &expectation, &distance, name);
    add_up(judging, got, &expectation, &distance);
    free(expectation.want.values);
}

/* The order in which work-items swap a float into place changes its rounding, if only now and then. */
static bool may_vary(const struct judging *judging) {
    const char *text = judging->chain->program.text;
    return judging->floats && (strstr(text, "_cmpxchg") || strstr(text, "atomic_compare_exchange"));
}

static void add_totals(struct judging *judging, const struct launch_outcome *found) {
    json_t *fields = judging->fields;
    const struct launch_fault *fault = &found->fault;
    set_integer(fields, "inputs", (int64_t)judging->values);
    set_integer(fields, "failures", (int64_t)judging->failures);
    if (judging->floats)
        set_number(fields, "max_ulp", judging->max_ulp);
    set_number(fields, "limit_ulp", judging->limit_ulp);
    if (!isnan(judging->limit_used))
        set_number(fields, "limit_used", judging->limit_used);
    if (fault->words)
        set_string(fields, "brief", fault->cause == CAUSE_UNWRITTEN_OUTPUT ? "unset" : "overrun");
    else if (judging->unlike)
        set_string(fields, "brief", "NaN/inf");
    if (fault->words && !judging->failures) /* no value to show: the fault is elsewhere */
        json_object_del(fields, "worst");
    if (fault->words && fault->argument != NO_ARGUMENT)
        set_integer(fields, "argument", (int64_t)fault->argument);
    unsigned causes = (fault->words ? CAUSE_BIT(fault->cause) : 0) |
                      (found->varies ? CAUSE_BIT(CAUSE_NONDETERMINISTIC) : 0);
    if (causes)
        json_object_set_new(fields, "causes", causes_to_json(causes));
    if (found->varies || may_vary(judging))
        set_bool(fields, "order_dependent", true);
    if (found->varies)
        set_string(fields, "note", "The results change from run to run.");
    set_hash(fields, "digest", found->first.digest);
    set_integer(fields, "kernel_ns", (int64_t)found->kernel_ns);
    json_object_set(fields, "outputs", judging->outputs);
}

static void decide(struct outcome_of_test *outcome, const struct judging *judging,
                   const struct launch_fault *fault) {
    const struct task *task = judging->chain->task;
    const char *failure = fault->words ? fault->words : judging->mismatch;
    const bool licensed = !fault->words && (flags_in_force(task->cells[0].flags) & LICENCES);
    const bool should_fail = judging->chain->program.file.tests[judging->place].launch.expect_failure;
    if (!failure && *judging->trouble.text) {
        outcome->verdict = VERDICT_ERROR;
        outcome->reason = duplicate(judging->trouble.text);
    } else if (!failure && !should_fail) {
        outcome->verdict = judging->unbound || !judging->judged ? VERDICT_MEASURED : VERDICT_PASS;
    } else if (failure && should_fail) {
        outcome->verdict = VERDICT_PASS;
        set_string(outcome->fields, "brief", "xfail");
        set_string(outcome->fields, "expected_failure", failure);
    } else if (licensed) {
        outcome->verdict = VERDICT_MEASURED;
        set_string(outcome->fields, "licensed", failure ? failure : "the expected failure did not come");
        if (!judging->floats)
            set_string(outcome->fields, "brief", "differs");
    } else {
        outcome->verdict = VERDICT_FAIL;
        outcome->reason = duplicate(failure ? failure : "expect_test_fail is set, but every output is right");
    }
}

struct outcome_of_test judge_test(const struct chain *chain, size_t place, const struct launch_outcome *found,
                                  const struct strings *names, unsigned in_force) {
    const struct case_test *test = &chain->program.file.tests[place];
    struct judging judging = {.chain = chain,
                              .place = place,
                              .names = names,
                              .in_force = in_force,
                              .fields = json_object(),
                              .outputs = json_array(),
                              .limit_used = NAN,
                              .limit_ulp = NAN};
    for (size_t i = 0; i < test->argument_count; i++)
        if (test->arguments[i].out.fill != FILL_ABSENT)
            judge_output(&judging, i, found);
    add_totals(&judging, found);
    struct outcome_of_test outcome = {.fields = judging.fields, .diverges = judging.differing > 0};
    decide(&outcome, &judging, &found->fault);
    json_decref(judging.outputs);
    free(judging.mismatch);
    return outcome;
}

void outcome_of_test_free(struct outcome_of_test *outcome) {
    free(outcome->reason);
    json_decref(outcome->fields);
    *outcome = (struct outcome_of_test){0};
}
