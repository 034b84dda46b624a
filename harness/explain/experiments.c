/* The table of experiments, and those that need to know nothing of the kind of test. */
#include "harness/explain/experiments.h"

#include <string.h>

#include "harness/sweep/catalog.h"

bool has_result(const struct record *record) {
    return record && record->verdict >= VERDICT_PASS && record->verdict <= VERDICT_FAIL;
}

bool meets_limits(const struct record *record) {
    return record &&
           (record->verdict == VERDICT_PASS || (record->verdict == VERDICT_MEASURED && !*record->licensed));
}

bool have_same_bits(const struct record *a, const struct record *b) {
    return a && b && *a->digest && strcmp(a->digest, b->digest) == 0;
}

/* Worse than a wrong number. */
static bool is_broken(const struct record *record) {
    return !has_result(record) || (record->causes & KERNEL_FAULTS);
}

void say_worst(struct subject *subject, const char *before_want) {
    const struct worst *worst = subject->record->worst;
    if (!worst || !worst->args.count)
        return;
    char *arguments = strings_join(&worst->args, ", ");
    evidence_say(&subject->evidence, "For %s%s%s%s it gives %s, %s %s.", arguments, *worst->where ? " (" : "",
                 worst->where, *worst->where ? ")" : "", worst->got, before_want, worst->want);
    free(arguments);
}

static void run_as_it_is(struct subject *subject) {
    const struct record *record = subject->record = rerun(subject, (struct launch_change){0})->record;
    if (!record)
        return;
    struct evidence *evidence = &subject->evidence;
    bool *has = evidence->has;
    if (subject->target->file)
        read_sanitizer(subject);
    evidence->causes = (record->causes & KERNEL_FAULTS) |
                       (record->failure_kind == FAILURE_UNWRITTEN ? CAUSE_BIT(CAUSE_UNWRITTEN_OUTPUT) : 0);
    has[FACT_USERS_KERNEL] = subject->target->file != NULL;
    has[FACT_ONE_OPERATION] = sweep_test_named(record->test, NULL) != NULL;
    has[FACT_OBSERVES] = *record->observed;
    has[FACT_SKIPPED] = record->verdict == VERDICT_SKIP;
    has[FACT_FLAGS_REJECTED] = record->failure_kind == FAILURE_BAD_OPTIONS;
    has[FACT_ORACLE_VARIES] = record->failure_kind == FAILURE_ORACLE_VARIES;
    has[FACT_BUILD_ERROR] = record->verdict == VERDICT_BUILD_ERROR;
    has[FACT_TIMEOUT] = record->verdict == VERDICT_TIMEOUT;
    has[FACT_GUARD_FAULT] = evidence->causes != 0;
    has[FACT_MISSES] = has_result(record) && !meets_limits(record);
    has[FACT_VARIES] = record->causes & CAUSE_BIT(CAUSE_NONDETERMINISTIC);
    has[FACT_NOT_FINITE] = record->not_finite > 0;
    has[FACT_BEYOND_ROUNDING] = is_failure(record->verdict) && !has[FACT_USERS_KERNEL];
    const char *why = *record->reason ? record->reason : record->licensed;
    if (!meets_limits(record) || has[FACT_USERS_KERNEL])
        evidence_say(evidence, "The verdict is %s%s%s.", verdict_names[record->verdict], *why ? ": " : "",
                     why);
    if (has[FACT_BEYOND_ROUNDING])
        say_worst(subject, "and should give");
    if (has[FACT_VARIES])
        evidence_say(evidence, "The results change from run to run.");
}

static void (**suite_experiments)(struct subject *subject);
static size_t suite_experiment_count;

void suite_experiment_register(void (*run)(struct subject *subject)) {
    APPEND(suite_experiments, suite_experiment_count, run);
}

static void ask_the_suite(struct subject *subject) {
    for (size_t i = 0; i < suite_experiment_count; i++)
        suite_experiments[i](subject);
    subject->evidence.has[FACT_CLEAN] = !subject->evidence.has[FACT_COOPERATES];
}

/* For a test of which nothing is known but its verdict. */
static void accept_pass(struct subject *subject) {
    const struct record *record = subject->record;
    if (record->workload)
        return;
    subject->evidence.has[record->verdict == VERDICT_PASS ? FACT_AS_EXPECTED : FACT_UNLIMITED] = true;
    if (record->verdict == VERDICT_PASS && !*record->observed)
        evidence_say(&subject->evidence, "All %zu results are right.", (size_t)record->inputs);
}

/* Workloads and case files repeat their launches themselves. */
static void run_again(struct subject *subject) {
    const struct record *first = subject->record;
    const struct record *second = has_result(first) && !first->workload
                                      ? record_under(subject, (struct launch_change){.again = true})
                                      : NULL;
    if (!second)
        return;
    const bool by_verdict = first->order_dependent || !*first->digest;
    if (by_verdict ? first->verdict == second->verdict : have_same_bits(first, second)) {
        evidence_say(&subject->evidence, "A second run gave the same %s.", by_verdict ? "verdict" : "bits");
    } else {
        evidence_say(&subject->evidence, "A second run gave other results, with the verdict %s.",
                     verdict_names[second->verdict]);
        subject->evidence.has[FACT_UNREPEATABLE] = true;
    }
}

/* Only another platform counts, since one compiler has the same faults on all its devices. A GPU that the
 * user did not select is left alone. */
static bool is_independent(const struct subject *subject, const struct device *other) {
    return strcmp(other->platform, subject->device->platform) != 0 &&
           (other->is_cpu || subject->target->explainer->session->selected[other->id]);
}

bool is_right(struct subject *subject, const struct rerun *run) {
    const bool *has = subject->evidence.has;
    if (is_broken(run->record))
        return false;
    if (!subject->estimate.is_ready || has[FACT_DOUBLE_MISSES])
        return meets_limits(run->record);
    return (has[FACT_MISSES] && run->record->verdict == VERDICT_PASS) || is_rid_of_error(subject, run);
}

/* Rounding aside. Only a case's outputs have the figures to tell. */
static bool err_alike(const struct record *a, const struct record *b) {
    const struct output_figures x = worst_of_outputs(a), y = worst_of_outputs(b);
    return !a->output_count || have_same_bits(a, b) ||
           (x.max_ulp > 0 && x.not_finite == y.not_finite &&
            fabs(x.normwise - y.normwise) <= x.normwise / 100);
}

static const char *outcome_words(const struct record *other, bool right) {
    return other->verdict == VERDICT_ERROR ? "not judged"
           : right                         ? (meets_limits(other) ? "right" : "off by rounding alone")
           : !has_result(other)            ? verdict_names[other->verdict]
           : meets_limits(other)           ? "about as far off"
                                           : "wrong";
}

/* Adds its words to `outcomes`, unless it cannot run the cell. */
static void try_driver(struct subject *subject, const struct device *device, struct strings *outcomes) {
    bool *has = subject->evidence.has;
    const unsigned unrelaxed = subject->strict_switches & (SWITCH_RELAXED | SWITCH_DENORMALS);
    const struct rerun *run = rerun(subject, (struct launch_change){.device = device, .switches = unrelaxed});
    const struct record *own = subject->record, *other = run->record;
    if (!other || other->verdict == VERDICT_SKIP)
        return;
    /* Without an estimate, nothing tells which of two results that have no limit is the better. */
    if (has[FACT_NO_ESTIMATE] && meets_limits(own) && other->verdict == VERDICT_MEASURED) {
        strings_adopt(outcomes,
                      format("%s bits on device %d (%s)", have_same_bits(own, other) ? "the same" : "other",
                             device->id, device->platform));
        return;
    }
    const bool right = is_right(subject, run);
    /* A wrong number there does not confirm a crash or an overrun here, nor does a crash a wrong number. */
    has[FACT_WRONG_ELSEWHERE] |= !right && is_broken(other) == is_broken(own);
    const bool is_another_error = !right && !err_alike(own, other);
    has[FACT_OTHERWISE_WRONG] |= is_another_error;
    const bool has_right_witness = has[FACT_CURED] || has[FACT_PLAIN_IS_RIGHT] || has[FACT_RIGHT_ELSEWHERE];
    if (!has_right_witness && (right || is_another_error))
        subject->witness = run;
    has[FACT_RIGHT_ELSEWHERE] |= right;
    strings_adopt(outcomes, format("%s%s on device %d (%s)", outcome_words(other, right),
                                   have_same_bits(own, other) ? " with the same bits" : "", device->id,
                                   device->platform));
}

/* Simulators are slow. They serve where there is no other driver, or where a kernel that they have run to its
 * end is wrong on all others. */
static bool needs_simulator(const struct subject *subject, const struct strings *outcomes) {
    const bool *has = subject->evidence.has;
    if (!has[FACT_USERS_KERNEL])
        return !outcomes->count;
    return !has[FACT_RIGHT_ELSEWHERE] && (has[FACT_CLEAN] || (has[FACT_BUILD_ERROR] && !outcomes->count));
}

/* A hang costs a deadline on each driver, so one is enough. */
static void compare_drivers(struct subject *subject) {
    const struct session *session = subject->target->explainer->session;
    struct strings outcomes = {0};
    for (int simulated = 0; simulated <= needs_simulator(subject, &outcomes) && !subject->is_waiting;
         simulated++) {
        for (size_t d = 0; d < session->device_count; d++) {
            const struct device *device = &session->devices[d];
            const bool has_enough = subject->evidence.has[FACT_TIMEOUT] && !session->selected[d] &&
                                    !simulated && (outcomes.count || subject->is_waiting);
            if (device->simulated == simulated && is_independent(subject, device) && !has_enough)
                try_driver(subject, device, &outcomes);
        }
    }
    char *list = strings_join(&outcomes, "; ");
    if (outcomes.count)
        evidence_say(&subject->evidence, "The same cell elsewhere: %s.", list);
    else
        evidence_say(&subject->evidence, "There is no other vendor's driver to compare with.");
    free(list);
    strings_free(&outcomes);
}

/* A faulty kernel may get one problem right by luck, on one driver. */
static void compare_variants(struct subject *subject) {
    const struct target *target = subject->target;
    for (const struct subject *other = target->subjects; other < target->subjects + target->subject_count;
         other++)
        if (other->evidence.has[FACT_WRONG_ELSEWHERE] && !other->evidence.has[FACT_RIGHT_ELSEWHERE])
            subject->evidence.has[FACT_VARIANT_WRONG_EVERYWHERE] = true;
}

#define UNLESS_FAILED FACT_SKIPPED, FACT_BEYOND_ROUNDING

const struct experiment experiments[] = {
    {run_as_it_is, {.when = {NO_FACT}}},
    {read_outputs, {.when = {FACT_USERS_KERNEL}, .unless = {FACT_SKIPPED, FACT_SANITIZER_FINDING}}},
    {ask_the_suite, {.unless = {FACT_USERS_KERNEL, FACT_SKIPPED}}},
    {accept_pass, {.unless = {FACT_USERS_KERNEL, FACT_ONE_OPERATION, UNLESS_FAILED}}},
    {measure_builtin, {.when = {FACT_ONE_OPERATION}, .unless = {UNLESS_FAILED}}},
    {detect_flushing, {.when = {FACT_ONE_OPERATION}, .unless = {UNLESS_FAILED}}},
    {vary_observation, {.when = {FACT_OBSERVES}, .unless = {UNLESS_FAILED}}},
    {run_again, {.unless = {FACT_USERS_KERNEL}}},
    /* What comes and goes by itself may seem cured by any setting. */
    {seek_end_of_failure,
     {.when = {FACT_BEYOND_ROUNDING}, .unless = {FACT_VARIES, FACT_UNREPEATABLE, FACT_FLAGS_REJECTED}}},
    {start_rounding_runs, {.when = {FACT_DIFFERS}}},
    {seek_plain_result, {.when = {FACT_DIFFERS}, .unless = {FACT_VARIES}}},
    {estimate_rounding, {.when = {FACT_DIFFERS}}},
    {weigh_rounding, {.when = {FACT_DIFFERS}}},
    {compare_drivers,
     {.any = {FACT_BEYOND_ROUNDING, FACT_DOUBLE_MISSES, FACT_NO_ESTIMATE}, .unless = {FACT_FLAGS_REJECTED}}},
    {vary_group_size,
     {.when = {FACT_USERS_KERNEL},
      .any = {FACT_BEYOND_ROUNDING, FACT_DOUBLE_MISSES},
      .unless = {FACT_TIMEOUT, FACT_BUILD_ERROR, FACT_GUARD_FAULT, FACT_VARIES}}},
    {compare_variants, {.when = {FACT_BEYOND_ROUNDING}, .unless = {FACT_USERS_KERNEL, FACT_ONE_OPERATION}}},
    {seek_cure, {.when = {FACT_DIFFERS}, .any = {FACT_WITHIN_ROUNDING, FACT_RELAXED, FACT_COARSE_CALL}}},
    {compare_traces,
     {.when = {FACT_USERS_KERNEL},
      .any = {FACT_RIGHT_ELSEWHERE, FACT_OTHERWISE_WRONG, FACT_CURED, FACT_PLAIN_IS_RIGHT, FACT_RELAXED,
              FACT_NOT_FINITE}}},
    {locate_by_reading, {.when = {FACT_USERS_KERNEL}, .unless = {FACT_SKIPPED, FACT_AS_EXPECTED}}},
    {quote_lines, {.when = {FACT_USERS_KERNEL}}},
    {time_flag_sets,
     {.when = {FACT_USERS_KERNEL}, .any = {FACT_DIFFERS, FACT_AS_EXPECTED}, .unless = {FACT_GUARD_FAULT}}},
    {0},
};
