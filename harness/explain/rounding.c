/* Whether rounding accounts for the error of a user's kernel. There are two questions: does the device
 * compute what the source says, as a plain CPU run does? And is what the source says what was expected? */
#include "harness/explain/experiments.h"

enum { LOOSEST_BUILTIN_ULPS = 16 }; /* of pow, erf and tgamma */

/* NULL also if the results vary: one run is then no measure of the others. */
static const struct rerun *usable_plain(struct subject *subject) {
    return subject->evidence.has[FACT_VARIES] ? NULL : plain_run(subject, "");
}

/* The device's own run that is nearest to the source. */
static const struct rerun *strict_run(struct subject *subject) {
    const struct rerun *run = rerun(subject, (struct launch_change){.switches = subject->strict_switches});
    return has_result(run->record) ? run : rerun(subject, (struct launch_change){0});
}

bool is_rid_of_error(struct subject *subject, const struct rerun *other) {
    return values_beyond(&subject->estimate, other) == 0;
}

static bool integers_differ(const struct subject *subject, const struct record *record) {
    const struct case_test *test = subject->estimate.test;
    for (size_t i = 0; i < record->output_count; i++)
        if (record->outputs[i].failures &&
            !type_info[test->arguments[record->outputs[i].arg].out.shape.type].is_float)
            return true;
    return false;
}

static void note_relaxed(struct subject *subject) {
    evidence_say(&subject->evidence, "Its relaxing flags move the result by more than rounding can.");
    subject->evidence.has[FACT_RELAXED] = true;
}

/* The estimate allows for the few digits of such a function. A larger error is its doing only if it goes when
 * the precise twin is called. */
static bool unbounded_calls_account_for_it(struct subject *subject) {
    const struct calls calls = inexact_calls(subject, true);
    const struct rerun *precise = careful_run(subject, calls, subject->strict_switches);
    const bool account = precise && (subject->estimate.is_ready ? is_rid_of_error(subject, precise)
                                                                : meets_limits(precise->record));
    if (precise && !account)
        evidence_say(&subject->evidence, "The error stays when its native_ and half_ functions are precise.");
    subject->evidence.has[FACT_COARSE_CALL] = account;
    free(calls.nodes);
    return account;
}

/* Only the expected values can speak. */
static void weigh_without_estimate(struct subject *subject) {
    const struct record *own = subject->record;
    bool *has = subject->evidence.has;
    const bool is_small =
        !integers_differ(subject, own) && worst_of_outputs(own).max_ulp <= LOOSEST_BUILTIN_ULPS;
    const bool is_cured = has[FACT_MISSES] && meets_limits(strict_run(subject)->record);
    if (is_small && !has[FACT_NOT_FINITE])
        has[FACT_WITHIN_ROUNDING] = true;
    else if (is_cured && (subject->strict_switches & SWITCH_RELAXED))
        note_relaxed(subject);
    else if (!has[FACT_MISSES] || !unbounded_calls_account_for_it(subject))
        has[FACT_NO_ESTIMATE] = true;
}

static void say_amplification(struct subject *subject) {
    const struct estimate *estimate = &subject->estimate;
    const double amplification = estimate->change / estimate->unit;
    if (estimate->change > 0) {
        evidence_say(
            &subject->evidence,
            "Nudging the oracle's inputs by one rounding (%.1g) moves its outputs by %.2g normwise: an "
            "amplification of about %.2g (an estimate).",
            estimate->unit, estimate->change, amplification);
        subject->record->amplification = amplification;
    }
    if (estimate->flips > 0)
        evidence_say(&subject->evidence, "Nudges of one rounding change %zu of the integer results.",
                     estimate->flips);
    note_amplification(&subject->evidence, estimate->flips > 0 ? INFINITY : amplification);
}

/* The first question. */
static bool computes_the_source(struct subject *subject, const struct rerun *plain) {
    struct evidence *evidence = &subject->evidence;
    bool *has = evidence->has;
    const bool is_relaxed = subject->strict_switches & SWITCH_RELAXED;
    const size_t beyond = values_beyond(
        &subject->estimate, is_relaxed ? strict_run(subject) : rerun(subject, (struct launch_change){0}));
    if (beyond > 0) {
        evidence_say(evidence, "%zu value%s off by more than rounding is estimated to do.", beyond,
                     beyond == 1 ? " is" : "s are");
        if (!has[FACT_VARIES] && unbounded_calls_account_for_it(subject))
            return false;
        has[FACT_BEYOND_ROUNDING] = true;
        has[FACT_PLAIN_IS_RIGHT] = plain && is_rid_of_error(subject, plain);
        subject->witness = has[FACT_PLAIN_IS_RIGHT] ? plain : NULL;
        return false;
    }
    has[FACT_REORDERED] = has[FACT_VARIES];
    has[FACT_INEXACT_BUILTIN] = !has[FACT_VARIES] && !has[FACT_MATCHES_PLAIN] &&
                                !subject->record->plain_flags && subject->estimate.builtins.count;
    char *list = strings_join(&subject->estimate.builtins, ", ");
    if (has[FACT_INEXACT_BUILTIN])
        evidence_say(evidence, "The kernel calls %s, which each driver may round in its own way.", list);
    free(list);
    return true;
}

/* The strict run does not tell what the relaxing flags do. */
static bool relaxing_only_rounds(struct subject *subject) {
    if (!(subject->strict_switches & SWITCH_RELAXED))
        return true;
    const bool loses_numbers = worst_of_outputs(subject->record).not_finite >
                               worst_of_outputs(strict_run(subject)->record).not_finite;
    if (!loses_numbers && is_rid_of_error(subject, rerun(subject, (struct launch_change){0})))
        return true;
    note_relaxed(subject);
    return false;
}

/* The second question, and then the distance between the kernel's own types and double. */
static void compare_with_double(struct subject *subject, const struct rerun *plain) {
    struct evidence *evidence = &subject->evidence;
    bool *has = evidence->has;
    if (has[FACT_MISSES] && !expected_values_fit(subject)) {
        evidence_say(evidence,
                     "The same kernel %s misses the expected values too, by more than rounding can.",
                     subject->estimate.in_double ? "in double" : "unoptimized");
        has[FACT_DOUBLE_MISSES] = true;
        return;
    }
    say_amplification(subject);
    const bool plain_misses = plain && !meets_limits(plain->record);
    if (plain_misses)
        evidence_say(evidence,
                     "The plain CPU run fails too: the kernel's types are too narrow for what is asked.");
    has[FACT_TYPE_MATTERS] = plain_misses || (has[FACT_MATCHES_PLAIN] && !evidence->causes);
    has[FACT_OVERFLOWS] = plain_misses && worst_of_outputs(plain->record).not_finite > 0;
    has[FACT_WITHIN_ROUNDING] = true;
}

void weigh_rounding(struct subject *subject) {
    struct evidence *evidence = &subject->evidence;
    const struct rerun *plain = usable_plain(subject);
    strict_run(subject);
    if (subject->is_waiting)
        return;
    if (subject->estimate.is_ready) {
        if (computes_the_source(subject, plain) && relaxing_only_rounds(subject))
            compare_with_double(subject, plain);
    } else {
        weigh_without_estimate(subject);
    }
    /* A setting that moves some bits is a cause only of a difference of that size. */
    if (evidence->has[FACT_RELAXED])
        evidence->causes = 0;
    else if (!subject->record->plain_flags && evidence->has[FACT_WITHIN_ROUNDING])
        evidence->causes |= switched_causes(subject->strict_switches);
}
