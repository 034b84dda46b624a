/* Whether rounding accounts for the error of a user's kernel. There are two questions: does the device
 * compute what the source says, as a plain CPU run does? And is what the source says what was expected? */
#include "harness/check/builtins.h"
#include "harness/explain/experiments.h"

/* Multiples of the estimate. */
enum {
    CLEARLY_WITHIN = 4,
    STILL_ROUNDING = 32, /* the estimate rests on a few nudges */
    FAR_BEYOND = 1024,
    COARSE_ROUNDING = 8192, /* the ulps that the half_ functions may be off */
};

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

/* A plain run adds in the kernel's order. Without one, any order is allowed for. */
static struct rounding_allowance allowing(const struct subject *subject, double factor,
                                          const struct rerun *plain) {
    return (struct rounding_allowance){factor, plain, .any_order = !plain,
                                       .flushes = !subject->device->floats[F32].denormals};
}

bool is_rid_of_error(struct subject *subject, const struct rerun *other) {
    const struct rounding_allowance allowance = subject->evidence.has[FACT_BEYOND_ROUNDING]
                                                    ? allowing(subject, STILL_ROUNDING, usable_plain(subject))
                                                    : allowing(subject, CLEARLY_WITHIN, NULL);
    return values_beyond(&subject->estimate, other, allowance) == 0;
}

static bool integers_differ(const struct subject *subject, const struct record *record) {
    const struct case_test *test = subject->estimate.test;
    for (size_t i = 0; i < record->output_count; i++)
        if (record->outputs[i].failures &&
            !type_info[test->arguments[record->outputs[i].arg].out.shape.type].is_float)
            return true;
    return false;
}

static void note_coarse(struct subject *subject) {
    const struct rerun *own = rerun(subject, (struct launch_change){0});
    subject->evidence.has[FACT_ASKS_FOR_COARSE] = true;
    subject->evidence.has[FACT_WITHIN_ROUNDING] =
        subject->estimate.is_ready &&
        values_beyond(&subject->estimate, own, allowing(subject, COARSE_ROUNDING, NULL)) == 0;
}

/* A function without an accuracy limit can be as wrong as it likes, so no device is to blame for it. */
static bool calls_unbounded_builtin(struct subject *subject) {
    const struct strings *builtins = &subject->estimate.builtins;
    for (size_t i = 0; i < builtins->count; i++) {
        if (!is_unbounded_builtin(builtins->items[i]))
            continue;
        evidence_say(&subject->evidence, "The kernel calls %s, for which devices owe few digits or none.",
                     builtins->items[i]);
        subject->evidence.has[FACT_INEXACT_BUILTIN] = true;
        note_coarse(subject);
        return true;
    }
    return false;
}

/* Only the expected values can speak. */
static void weigh_without_estimate(struct subject *subject, const struct rerun *plain) {
    const struct record *own = subject->record;
    bool *has = subject->evidence.has;
    const bool is_small =
        !integers_differ(subject, own) && worst_of_outputs(own).max_ulp <= LOOSEST_BUILTIN_ULPS;
    const bool is_cured = meets_limits(strict_run(subject)->record);
    if (has[FACT_VARIES] && has[FACT_MISSES]) {
        has[FACT_BEYOND_ROUNDING] = true;
    } else if (!has[FACT_MISSES] || (is_small && !has[FACT_NOT_FINITE]) ||
               (is_cured && !(subject->strict_switches & SWITCH_RELAXED))) {
        has[FACT_WITHIN_ROUNDING] = true;
    } else if (is_cured) {
        note_coarse(subject);
    } else if (!calls_unbounded_builtin(subject)) {
        has[FACT_NO_ESTIMATE] = true;
        has[FACT_PLAIN_IS_RIGHT] = plain && meets_limits(plain->record);
    }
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

/* The first question, for a device whose bits are not the plain ones. */
static bool is_near_plain(struct subject *subject, const struct rerun *plain) {
    struct evidence *evidence = &subject->evidence;
    bool *has = evidence->has;
    const size_t beyond =
        values_beyond(&subject->estimate, strict_run(subject), allowing(subject, STILL_ROUNDING, plain));
    if (beyond > 0) {
        evidence_say(evidence, "%zu value%s off by more than %d times what rounding is estimated to do.",
                     beyond, beyond == 1 ? " is" : "s are", STILL_ROUNDING);
        if (has[FACT_VARIES] || subject->record->plain_flags || !calls_unbounded_builtin(subject)) {
            has[FACT_BEYOND_ROUNDING] = true;
            has[FACT_PLAIN_IS_RIGHT] = plain != NULL;
        }
        return false;
    }
    has[FACT_REORDERED] = has[FACT_VARIES];
    has[FACT_INEXACT_BUILTIN] =
        !has[FACT_VARIES] && !subject->record->plain_flags && subject->estimate.builtins.count;
    char *list = strings_join(&subject->estimate.builtins, ", ");
    if (has[FACT_INEXACT_BUILTIN])
        evidence_say(evidence, "The kernel calls %s, which each driver may round in its own way.", list);
    free(list);
    return true;
}

/* The strict run does not tell what the relaxing flags do. */
static bool relaxing_only_rounds(struct subject *subject, const struct rerun *plain) {
    struct rounding_allowance allowance = allowing(subject, STILL_ROUNDING, plain);
    allowance.any_order = allowance.flushes = true;
    if (!(subject->strict_switches & SWITCH_RELAXED) ||
        values_beyond(&subject->estimate, rerun(subject, (struct launch_change){0}), allowance) == 0)
        return true;
    evidence_say(&subject->evidence,
                 "Its relaxing flags move the result by more than rounding is estimated to do.");
    note_coarse(subject);
    return false;
}

/* The plain run trusts the built-in functions of one driver, so its errors are no measure of theirs. */
static bool builtins_may_only_round(struct subject *subject) {
    struct evidence *evidence = &subject->evidence;
    const struct estimate *estimate = &subject->estimate;
    const struct rerun *strict = strict_run(subject);
    if (!estimate->builtins.count || (evidence->causes & CAUSE_BIT(CAUSE_DENORMALS)) ||
        values_beyond(estimate, strict, allowing(subject, STILL_ROUNDING, NULL)) == 0)
        return true;
    if (calls_unbounded_builtin(subject))
        return false;
    evidence->has[FACT_BUILTINS_IN_DOUBT] = true;
    evidence->has[FACT_FAR_BEYOND_NUDGES] =
        !worst_of_outputs(strict->record).not_finite &&
        values_beyond(estimate, strict, allowing(subject, FAR_BEYOND, NULL)) > 0;
    evidence_say(
        evidence,
        "The error is over %d times what nudges of the inputs and of the built-in functions' results do.",
        evidence->has[FACT_FAR_BEYOND_NUDGES] ? FAR_BEYOND : STILL_ROUNDING);
    return true;
}

/* The second question, and then the distance between the kernel's own types and double. */
static void compare_with_double(struct subject *subject, const struct rerun *plain) {
    struct evidence *evidence = &subject->evidence;
    bool *has = evidence->has;
    if (has[FACT_MISSES] && !expected_values_fit(subject, allowing(subject, CLEARLY_WITHIN, plain))) {
        evidence_say(evidence, "The same kernel in double misses the expected values too.");
        has[FACT_DOUBLE_MISSES] = true;
        return;
    }
    const bool plain_misses = plain && !meets_limits(plain->record);
    if (plain_misses && !has[FACT_BUILTINS_IN_DOUBT])
        evidence_say(evidence,
                     "The plain CPU run fails too: the kernel's types are too narrow for what is asked.");
    has[FACT_TYPE_MATTERS] = plain_misses || (has[FACT_MATCHES_PLAIN] && !evidence->causes);
    has[FACT_OVERFLOWS] = plain_misses && worst_of_outputs(plain->record).not_finite > 0;
    has[FACT_NEEDS_DIGITS] = plain && integers_differ(subject, plain->record) && subject->estimate.flips == 0;
    has[FACT_WITHIN_ROUNDING] = true;
}

void weigh_rounding(struct subject *subject) {
    struct evidence *evidence = &subject->evidence;
    const struct rerun *plain = usable_plain(subject);
    strict_run(subject);
    if (subject->is_waiting)
        return;
    if (subject->estimate.is_ready) {
        say_amplification(subject);
        if ((evidence->has[FACT_MATCHES_PLAIN] || is_near_plain(subject, plain)) &&
            relaxing_only_rounds(subject, plain) && builtins_may_only_round(subject))
            compare_with_double(subject, plain);
    } else {
        weigh_without_estimate(subject, plain);
    }
    /* A setting that moves some bits is a cause only of a difference of that size. */
    if (!subject->record->plain_flags &&
        (evidence->has[FACT_WITHIN_ROUNDING] || evidence->has[FACT_ASKS_FOR_COARSE]))
        evidence->causes |= switched_causes(subject->strict_switches);
}
