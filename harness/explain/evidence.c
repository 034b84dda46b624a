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
#define CONCLUDE(name, words, next)                                                                          \
    { .conclusion = CONCLUSION_##name, .summary = (words), .fix = (next) }
#define UNDECIDED(words, next)                                                                               \
    { .conclusion = CONCLUSION_UNKNOWN, .summary = (words), .fix = (next), .keeps_own_fix = true }
#define RIGHT_OTHERWISE FACT_RIGHT_ELSEWHERE, FACT_CURED, FACT_PLAIN_IS_RIGHT
#define REPRO "'clgauge repro' on the results file (-o FILE) shrinks it to a program for the vendor."
#define INSTALL_OCLGRIND                                                                                     \
    "Install Oclgrind (Debian and Ubuntu: sudo apt-get install oclgrind), and run this again."
    {{.any = {FACT_VARIES, FACT_UNREPEATABLE, FACT_ORACLE_VARIES}}, CAUSE(NONDETERMINISTIC)},
    {{.when = {FACT_AMPLIFIES}}, CAUSE(ILL_CONDITIONED)},
    {{.when = {FACT_REORDERED}}, CAUSE(SUMMATION_ORDER)},
    {{.any = {FACT_INEXACT_BUILTIN, FACT_COARSE_CALL}}, CAUSE(BUILTIN_ACCURACY)},
    {{.when = {FACT_RELAXED}}, CAUSE(RELAXED_MATH)},
    {{.when = {FACT_ONE_OPERATION, FACT_MISSES}, .unless = {FACT_GUARD_FAULT, FACT_CURED, FACT_UNREPEATABLE}},
     CAUSE(BUILTIN_ACCURACY)},
    {{.any = {FACT_TYPE_MATTERS, FACT_OUT_OF_RANGE}}, CAUSE(PRECISION)},

    {{.when = {FACT_SKIPPED}}, UNDECIDED("It did not run.", "Choose a device that can run it.")},
    {{.when = {FACT_FLAGS_REJECTED}},
     UNDECIDED("The driver rejects these flags, so nothing ran.", "Check their spelling.")},
    {{.when = {FACT_SANITIZER_FINDING}},
     CONCLUDE(KERNEL, "The sanitizer finds a fault in it, so no device is to blame.", "Mend this line.")},
    {{.when = {FACT_FREE_ORDER}},
     UNDECIDED(
         "It uses what an atomic counter returns, so an output that differs from the oracle was not judged.",
         "None is needed if any order will do. Else give that output a tolerance, and it is judged.")},
    {{.when = {FACT_UNJUDGED}},
     UNDECIDED("Nothing was compared, so there is no difference to explain.",
               "Mend what the verdict below names, and run this again.")},
    {{.when = {FACT_TIMEOUT, FACT_USERS_KERNEL, FACT_CLEAN}, .unless = {RIGHT_OTHERWISE}},
     UNDECIDED("It hangs here and ends on Oclgrind, but no run has a result that is known to be right.",
               "Give the expected values, or install another vendor's driver to confirm the oracle.")},
    {{.when = {FACT_TIMEOUT}, .unless = {RIGHT_OTHERWISE}},
     UNDECIDED("No run came to an end.",
               "A smaller launch or a longer --timeout would tell a slow kernel from an endless loop.")},
    {{.when = {FACT_ONE_OPERATION, FACT_MISSES}},
     CONCLUDE(DEVICE, "The specification does not allow this result.", REPRO)},

    /* The kernel's own flags and calls leave the result open. */
    {{.when = {FACT_RELAXED}},
     CONCLUDE(KERNEL, "Its own build flags leave this result undefined.",
              "Drop the flags that relax the arithmetic.")},
    {{.when = {FACT_COARSE_CALL}},
     CONCLUDE(KERNEL, "It calls a function whose accuracy and range are left to the device.",
              "Call the precise function.")},
    {{.when = {FACT_OUT_OF_RANGE}},
     CONCLUDE(KERNEL, "It converts a number that the integer type cannot hold, which is left to the device.",
              "Clamp the value first, or convert it with _sat.")},

    {{.when = {FACT_INT_OVERFLOWS}},
     UNDECIDED("An int overflows, which is undefined, so a difference need not be the driver's fault.",
               "Compute this line in uint or long, and run this again.")},

    {{.when = {FACT_NO_ESTIMATE, FACT_NO_CLANG}},
     UNDECIDED("Without clang, rounding cannot be told from a fault, and no line can be found.",
               "Install clang (Debian and Ubuntu: sudo apt-get install clang-19 libclang-19-dev), run make "
               "again, and then this.")},
    {{.when = {FACT_NO_ESTIMATE}},
     UNDECIDED("Without an estimate of what rounding can do, it cannot be told from a fault.",
               "The estimate needs a CPU driver such as PoCL, and a launch of a few seconds; the "
               "evidence says what stopped it.")},

    /* The same kernel is right in another run. */
    {{.when = {FACT_USERS_KERNEL, FACT_BUILD_ERROR, FACT_RIGHT_ELSEWHERE}, .unless = {FACT_CURED}},
     UNDECIDED("Only some drivers build it, so it may rely on an extension or a vendor's dialect.",
               "If the line is plain OpenCL C, send the compiler's message to the vendor.")},
    {{.when = {FACT_GROUP_SIZE_MATTERS, FACT_GROUPS_OPEN}},
     UNDECIDED("It is right in work-groups of some sizes only, and each driver is left to choose the size.",
               "If the kernel needs one size, give it as local_size, in your program too. Else give a wrong "
               "one from the evidence, "
               "and the sanitizer looks for the line.")},
    {{.when = {FACT_GROUP_SIZE_MATTERS}, .unless = {FACT_NO_SANITIZER}},
     UNDECIDED(
         "It is right in smaller work-groups, which points to a race that the sanitizer could not watch.",
         "Look for a missing barrier, above all between sub-groups. The evidence says what stopped the "
         "sanitizer.")},
    {{.when = {FACT_GROUPS_OPEN}, .any = {RIGHT_OTHERWISE}, .unless = {FACT_BUILD_ERROR}},
     UNDECIDED("This is no rounding, but the kernel may depend on the size of its work-groups.",
               "Give the test a local_size, so that all drivers run the same launch.")},
    {{.when = {FACT_CLEAN, FACT_RIGHT_ELSEWHERE, FACT_USERS_KERNEL}},
     CONCLUDE(DEVICE, "The sanitizer finds the kernel clean, and another driver gets it right.", REPRO)},

    /* What a guard, or a second compiler, finds in the kernel. */
    {{.when = {FACT_KNOWN_FLAW}},
     CONCLUDE(KERNEL, "The kernel has this flaw on purpose.", "None is needed.")},
    {{.when = {FACT_GUARD_FAULT, FACT_WRONG_ELSEWHERE}},
     CONCLUDE(KERNEL, "On several drivers it does not keep to its buffers, or leaves a value unset.",
              "Check its indices against the sizes of the buffers and of the launch.")},
    {{.when = {FACT_GUARD_FAULT}, .unless = {FACT_RIGHT_ELSEWHERE, FACT_CURED}},
     CONCLUDE(KERNEL, "It does not keep to its buffers, or leaves a value unset.",
              "Check its indices against the sizes of the buffers and of the launch.")},
    {{.when = {FACT_USERS_KERNEL, FACT_BUILD_ERROR},
      .any = {FACT_CLANG_REJECTS, FACT_WRONG_ELSEWHERE},
      .unless = {FACT_CURED}},
     CONCLUDE(KERNEL, "Two compilers reject it.", "Mend what the compiler's message names.")},

    {{.when = {FACT_CLEAN, FACT_RIGHT_ELSEWHERE}, .unless = {FACT_VARIANT_WRONG_EVERYWHERE}},
     CONCLUDE(DEVICE, "This is no rounding, and the same kernel is right on another driver.", REPRO)},
    {{.when = {FACT_CLEAN},
      .any = {FACT_CURED, FACT_PLAIN_IS_RIGHT},
      .unless = {FACT_WRONG_ELSEWHERE, FACT_VARIANT_WRONG_EVERYWHERE, FACT_GUARD_FAULT}},
     CONCLUDE(DEVICE, "The kernel is clean, and is right when it is compiled otherwise.", REPRO)},

    /* It is no rounding, and an experiment is missing that would tell whose fault it is. */
    {{.when = {FACT_NO_SANITIZER},
      .any = {FACT_BEYOND_ROUNDING, FACT_ORACLE_VARIES, FACT_DOUBLE_MISSES},
      .unless = {FACT_BUILD_ERROR}},
     UNDECIDED("This is no rounding, and only a sanitizer can tell a fault of the kernel from the driver's.",
               INSTALL_OCLGRIND)},
    {{.when = {FACT_COOPERATES}, .any = {RIGHT_OTHERWISE}},
     UNDECIDED("This is no rounding. The driver may be at fault, but a race would look the same.",
               "Run the test on Oclgrind with OCLGRIND_DATA_RACES=1, which looks for one.")},
    {{.when = {FACT_USERS_KERNEL}, .any = {RIGHT_OTHERWISE, FACT_ORACLE_VARIES}, .unless = {FACT_CLEAN}},
     UNDECIDED("The driver may be at fault, but the sanitizer has not cleared the whole launch.",
               "Shrink the launch, or the kernel, until Oclgrind can run all of it; the evidence says what "
               "stopped it.")},
    {{.when = {FACT_USERS_KERNEL},
      .any = {FACT_ORACLE_VARIES, FACT_VARIES},
      .unless = {FACT_WITHIN_ROUNDING}},
     UNDECIDED("Its results change from run to run beyond rounding, and no race was found.",
               "Look for results that follow the order of atomic functions. 'clgauge stress' checks the "
               "hardware.")},
    {{.when = {FACT_WRONG_ELSEWHERE}, .unless = {RIGHT_OTHERWISE, FACT_OTHERWISE_WRONG}},
     UNDECIDED(
         "This is no rounding, and other drivers fail too: the code or the expected values are suspect.",
         "Work out one wrong output by hand, which tells the two apart.")},
    {{.any = {FACT_RIGHT_ELSEWHERE, FACT_WRONG_ELSEWHERE}},
     UNDECIDED("This is no rounding, but the drivers do not agree on it.",
               "Another vendor's driver would decide: install one, and run this again.")},
    {{.any = {FACT_BEYOND_ROUNDING, FACT_DOUBLE_MISSES}},
     UNDECIDED("This is no rounding, and one driver cannot tell the kernel's fault from its own.",
               "Install a second vendor's driver, such as PoCL or Oclgrind, and run this again.")},

    /* What rounding cannot account for, however small the other errors are. */
    {{.when = {FACT_UNREPEATABLE}},
     UNDECIDED("The same inputs gave other results.", "'clgauge stress' checks the hardware.")},
    {{.when = {FACT_OVERFLOWS}},
     CONCLUDE(UNKNOWN,
              "The source itself meets a NaN or an infinity that double avoids: the code or its inputs are "
              "suspect.",
              "If these inputs are meant, rescale them or use a wider type.")},
    {{.when = {FACT_NOT_FINITE}},
     CONCLUDE(UNKNOWN, "A NaN or an infinity stands against a number, which is no rounding.",
              "Check that the operands of this line stay in its domain.")},

    {{.when = {FACT_AS_EXPECTED}},
     CONCLUDE(NO_DIFFERENCE, "The result is as expected: there is nothing to explain.", "None is needed.")},
    {{.when = {FACT_WITHIN_ROUNDING, FACT_MISSES}},
     CONCLUDE(ROUNDING, "Rounding accounts for the error (an estimate).",
              "Widen the tolerance, or compute in a stabler way or a wider type.")},
    {{.when = {FACT_WITHIN_ROUNDING, FACT_USERS_KERNEL}},
     CONCLUDE(ROUNDING, "Rounding accounts for the difference (an estimate).", "None is needed.")},
    {{.when = {FACT_WITHIN_ROUNDING, FACT_ONE_OPERATION}},
     CONCLUDE(ROUNDING, "The specification allows this error, so a CPU may well give other bits.",
              "None is needed.")},
    {{.when = {FACT_WITHIN_ROUNDING}},
     CONCLUDE(ROUNDING, "The device and the CPU are both right, and round differently.", "None is needed.")},

    {{.when = {FACT_UNLIMITED}},
     CONCLUDE(UNKNOWN, "No limit applies here, so the result is neither right nor wrong.",
              "Hold it against the accuracy that your program needs.")},
    {{.when = {NO_FACT}},
     CONCLUDE(UNKNOWN, "No experiment accounts for the difference.",
              "Another vendor's driver would show whether it is this device's own.")},
};

/* Otherwise a difference without a cause is `unexplained`. */
static const struct evidence_test needs_cause = {.unless = {FACT_SKIPPED, FACT_UNJUDGED, FACT_AS_EXPECTED,
                                                            FACT_UNLIMITED, FACT_KNOWN_FLAW,
                                                            FACT_DOUBLE_MISSES, FACT_CLANG_REJECTS}};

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

char *listed(const struct strings *items) {
    enum { MOST = 12 };
    struct text text = {0};
    for (size_t i = 0; i < smaller(items->count, MOST); i++)
        text_add(&text, "%s%s", i == 0 ? "" : i + 1 == items->count ? " and " : ", ", items->items[i]);
    if (items->count > MOST)
        text_add(&text, " and %zu more", items->count - MOST);
    return text_take(&text);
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
    if (!(causes & ~CAUSE_BIT(CAUSE_ILL_CONDITIONED)) &&
        (evidence_passes(evidence, &needs_cause) || explanation.conclusion == CONCLUSION_DEVICE))
        causes |= CAUSE_BIT(CAUSE_UNEXPLAINED);
    explanation.causes = causes;
    return explanation;
}
