#include "harness/explain/evidence.h"

#include <stdarg.h>
#include <stdio.h>

#include "harness/base/memory.h"

/* A row adds its causes. The first row that has a summary gives the conclusion, and ends the search.
 * `kernel`, `device` and `rounding` each need a fact that speaks for them: lack of evidence is `unknown`. */
static const struct {
    struct evidence_test test;
    struct explanation result;
} rules[] = {
#define CAUSE(name)                                                                                          \
    { .causes = CAUSE_BIT(CAUSE_##name) }
#define CONCLUDE(name, words)                                                                                \
    { .conclusion = CONCLUSION_##name, .summary = (words) }
    {{.any = {FACT_VARIES, FACT_UNREPEATABLE, FACT_ORACLE_VARIES}}, CAUSE(NONDETERMINISTIC)},
    {{.when = {FACT_AMPLIFIES}}, CAUSE(ILL_CONDITIONED)},
    {{.when = {FACT_REORDERED}}, CAUSE(SUMMATION_ORDER)},
    {{.when = {FACT_INEXACT_BUILTIN}}, CAUSE(BUILTIN_ACCURACY)},
    {{.when = {FACT_BUILTINS_IN_DOUBT, FACT_RIGHT_ELSEWHERE}}, CAUSE(BUILTIN_ACCURACY)},
    {{.when = {FACT_ONE_OPERATION, FACT_MISSES}, .unless = {FACT_GUARD_FAULT, FACT_CURED, FACT_UNREPEATABLE}},
     CAUSE(BUILTIN_ACCURACY)},
    {{.when = {FACT_TYPE_MATTERS}, .unless = {FACT_RIGHT_ELSEWHERE}}, CAUSE(PRECISION)},

    /* Nothing was compared. */
    {{.when = {FACT_SKIPPED}}, CONCLUDE(UNKNOWN, "It did not run.")},
    {{.when = {FACT_FLAGS_REJECTED}},
     CONCLUDE(UNKNOWN, "The driver rejects these flags, so nothing ran. Check their spelling.")},
    {{.when = {FACT_UNJUDGED}}, CONCLUDE(UNKNOWN, "There is no difference to explain until that is mended.")},
    {{.when = {FACT_TIMEOUT, FACT_WRONG_ELSEWHERE}, .unless = {FACT_RIGHT_ELSEWHERE, FACT_CURED}},
     CONCLUDE(UNKNOWN, "No device gave a result. If the deadline is too short, raise --timeout; if not, the "
                       "kernel hangs.")},

    {{.when = {FACT_ONE_OPERATION, FACT_MISSES}},
     CONCLUDE(DEVICE, "The specification does not allow this result. 'clgauge repro' writes a program to "
                      "send to the vendor.")},

    /* Faults that show in the kernel itself. */
    {{.when = {FACT_KNOWN_FLAW}}, CONCLUDE(KERNEL, "The kernel has this flaw on purpose.")},
    {{.when = {FACT_GUARD_FAULT, FACT_WRONG_ELSEWHERE}},
     CONCLUDE(KERNEL, "This is no rounding: on several drivers the kernel does not keep to its buffers, or "
                      "they have the wrong sizes.")},
    {{.when = {FACT_GUARD_FAULT}, .unless = {FACT_RIGHT_ELSEWHERE, FACT_CURED}},
     CONCLUDE(KERNEL, "This is no rounding: the kernel does not keep to its buffers, or they have the wrong "
                      "sizes.")},
    {{.when = {FACT_USERS_KERNEL, FACT_BUILD_ERROR}, .unless = {FACT_RIGHT_ELSEWHERE, FACT_CURED}},
     CONCLUDE(KERNEL, "This is a bug in the kernel: the compiler rejects it.")},
    {{.when = {FACT_ORACLE_VARIES}},
     CONCLUDE(KERNEL, "This is a bug in the kernel: its results depend on the order in which work-items "
                      "run, in double too.")},
    {{.when = {FACT_USERS_KERNEL, FACT_VARIES, FACT_BEYOND_ROUNDING}},
     CONCLUDE(KERNEL, "This is a bug in the kernel: most likely a race between work-items, or memory that "
                      "is read before it is set. 'clgauge stress' checks the hardware.")},
    {{.when = {FACT_ASKS_FOR_COARSE, FACT_MISSES}},
     CONCLUDE(KERNEL,
              "This is a bug in the kernel: its flags or its native_ functions allow this error. Drop them "
              "where the result depends on accuracy, NaNs or infinities.")},

    /* The same kernel is right in another run. */
    {{.when = {FACT_USERS_KERNEL, FACT_RIGHT_ELSEWHERE},
      .any = {FACT_GUARD_FAULT, FACT_BUILD_ERROR},
      .unless = {FACT_CURED}},
     CONCLUDE(UNKNOWN, "The kernel may rely on something that only some devices give, such as an extension "
                       "or a work-group size.")},
    {{.when = {FACT_COOPERATES},
      .any = {FACT_RIGHT_ELSEWHERE, FACT_CURED, FACT_PLAIN_IS_RIGHT},
      .unless = {FACT_BUILD_ERROR}},
     CONCLUDE(UNKNOWN, "This is no rounding. The driver may be at fault, but a race in the kernel would "
                       "look the same. Oclgrind with OCLGRIND_DATA_RACES=1 looks for one.")},
    {{.when = {FACT_RIGHT_ELSEWHERE}, .unless = {FACT_VARIANT_WRONG_EVERYWHERE}},
     CONCLUDE(DEVICE, "This is no rounding, and the same kernel is right on another driver. Unless it has "
                      "undefined behaviour, the driver or the device is at fault.")},
    {{.any = {FACT_CURED, FACT_PLAIN_IS_RIGHT},
      .unless = {FACT_WRONG_ELSEWHERE, FACT_VARIANT_WRONG_EVERYWHERE, FACT_GUARD_FAULT}},
     CONCLUDE(DEVICE, "This is no rounding, and the same kernel is right when compiled otherwise. Unless it "
                      "has undefined behaviour, the driver or the device is at fault.")},

    /* It is wrong in other runs too. */
    {{.when = {FACT_BEYOND_ROUNDING, FACT_WRONG_ELSEWHERE},
      .unless = {FACT_RIGHT_ELSEWHERE, FACT_CURED, FACT_PLAIN_IS_RIGHT, FACT_ONE_OPERATION}},
     CONCLUDE(KERNEL, "This is no rounding, and other vendors' drivers fail too: look at the kernel, and at "
                      "what it is expected to give.")},
    {{.when = {FACT_BEYOND_ROUNDING}, .any = {FACT_RIGHT_ELSEWHERE, FACT_WRONG_ELSEWHERE}},
     CONCLUDE(UNKNOWN, "This is no rounding, but the experiments do not tell the kernel from the device. "
                       "Oclgrind looks for undefined behaviour in the kernel.")},
    {{.any = {FACT_BEYOND_ROUNDING, FACT_FAR_BEYOND_NUDGES}, .unless = {FACT_WRONG_ELSEWHERE}},
     CONCLUDE(UNKNOWN, "The kernel or the driver may be at fault. A second vendor's driver would tell.")},
    {{.when = {FACT_NO_ESTIMATE}},
     CONCLUDE(UNKNOWN,
              "Without a run in double, rounding cannot be told from a bug. Give a reference_kernel.")},
    {{.when = {FACT_DOUBLE_MISSES}},
     CONCLUDE(KERNEL,
              "This is a bug in the kernel, or in the expected values: more precision does not help.")},
    {{.when = {FACT_OVERFLOWS}},
     CONCLUDE(KERNEL, "This is a bug in the kernel: it meets a NaN or an infinity that double avoids. "
                      "Rescale, or use a wider type.")},
    {{.when = {FACT_NEEDS_DIGITS}},
     CONCLUDE(KERNEL, "This is a bug in the kernel: its integer results need more digits than its floating "
                      "type has.")},

    /* What rounding cannot account for, however small the other errors are. */
    {{.when = {FACT_UNREPEATABLE}},
     CONCLUDE(UNKNOWN, "The same inputs gave other results. 'clgauge stress' checks the hardware.")},
    {{.when = {FACT_NOT_FINITE}},
     CONCLUDE(UNKNOWN, "A NaN or an infinity stands against a number, which is no rounding. Look for an "
                       "overflow, a division by zero, or a flag that promises that there is none.")},

    {{.when = {FACT_AS_EXPECTED}}, CONCLUDE(ROUNDING, "The result is right: there is no fault to explain.")},
    {{.when = {FACT_WITHIN_ROUNDING, FACT_MISSES}},
     CONCLUDE(ROUNDING, "Rounding accounts for this (an estimate). Widen the tolerance, or compute in a "
                        "stabler way or a wider type.")},
    {{.when = {FACT_WITHIN_ROUNDING, FACT_USERS_KERNEL}},
     CONCLUDE(ROUNDING, "Rounding accounts for this (an estimate).")},
    {{.when = {FACT_WITHIN_ROUNDING, FACT_ONE_OPERATION}},
     CONCLUDE(ROUNDING, "The specification allows this error, so a CPU may well give other bits.")},
    {{.when = {FACT_WITHIN_ROUNDING}},
     CONCLUDE(ROUNDING, "The device and the CPU are both right, and round differently.")},

    {{.when = {FACT_UNLIMITED}},
     CONCLUDE(UNKNOWN, "No limit applies here, so the result is neither right nor wrong.")},
    {{.when = {NO_FACT}},
     CONCLUDE(UNKNOWN, "No experiment accounts for the difference. Another vendor's driver may show whether "
                       "it is this device's own.")},
};

/* Otherwise a difference without a cause is `unexplained`. */
static const struct evidence_test needs_cause = {.unless = {FACT_SKIPPED, FACT_UNJUDGED, FACT_AS_EXPECTED,
                                                            FACT_UNLIMITED, FACT_KNOWN_FLAW,
                                                            FACT_DOUBLE_MISSES}};

static size_t count_held(const struct evidence *evidence, const enum fact *facts, size_t count) {
    size_t held = 0;
    for (size_t i = 0; i < count; i++)
        held += facts[i] != NO_FACT && evidence->has[facts[i]];
    return held;
}

bool evidence_passes(const struct evidence *evidence, const struct evidence_test *test) {
    for (size_t i = 0; i < COUNT_OF(test->when); i++)
        if (test->when[i] != NO_FACT && !evidence->has[test->when[i]])
            return false;
    return (test->any[0] == NO_FACT || count_held(evidence, test->any, COUNT_OF(test->any)) > 0) &&
           count_held(evidence, test->unless, COUNT_OF(test->unless)) == 0;
}

void evidence_say(struct evidence *evidence, const char *pattern, ...) {
    char sentence[4096];
    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(sentence, sizeof sentence, pattern,
              arguments); /* NOLINT(clang-analyzer-valist.Uninitialized) */
    va_end(arguments);
    strings_adopt(&evidence->findings, valid_utf8(sentence));
}

/* A problem is ill-conditioned if it turns one rounding into the loss of two decimal digits. The loosest
 * limit of a built-in is 16 ulps, so from here on the problem costs more than any single operation may. */
void note_amplification(struct evidence *evidence, double factor) {
    evidence->has[FACT_AMPLIFIES] |= factor >= 100;
}

struct explanation explanation_of(const struct evidence *evidence) {
    struct explanation explanation = {0};
    unsigned causes = evidence->causes;
    for (size_t i = 0; !explanation.summary; i++) {
        if (evidence_passes(evidence, &rules[i].test)) {
            explanation = rules[i].result;
            causes |= explanation.causes;
        }
    }
    /* Amplification is no cause by itself: there must be an error to amplify. */
    if (!(causes & ~CAUSE_BIT(CAUSE_ILL_CONDITIONED)) && evidence_passes(evidence, &needs_cause))
        causes |= CAUSE_BIT(CAUSE_UNEXPLAINED);
    explanation.causes = causes;
    return explanation;
}
