/* Whether a difference is rounding, the kernel's or the device's. Two questions settle it: does the device
 * compute what the source says, as a plain CPU run does? And is what the source says what was expected? */
#include <string.h>

#include "harness/base/memory.h"
#include "harness/check/builtins.h"
#include "harness/check/subject.h"

enum {
    ROUNDING_FACTOR = 32, /* times the estimate, which rests on a few nudges */
    CLEARLY_WITHIN = 4,
    FAR_BEYOND = 1024,
    LOOSEST_BUILTIN_ULPS = 16, /* of pow, erf and tgamma */
    ILL_CONDITIONED = 100,     /* an amplification that costs two digits */
};

struct reasoning {
    const struct subject *subject;
    const struct estimate *estimate;
    struct explanation *explanation;
    struct sample plain;
    struct toggling toggling;
    bool varies;
};

static struct yardstick yardstick(const struct reasoning *reasoning, double factor, bool with_plain) {
    return (struct yardstick){.factor = factor,
                              .plain = with_plain ? reasoning->plain : (struct sample){0},
                              .any_order = reasoning->varies || !with_plain,
                              .flushes = !reasoning->subject->device->floats[F32].denormals};
}

static struct sample witness(const struct reasoning *reasoning) {
    return lab_witness(reasoning->subject->lab, reasoning->subject->place, reasoning->subject->device);
}

static struct sample defender(const struct reasoning *reasoning) {
    return lab_defender(reasoning->subject->lab, reasoning->subject->place, reasoning->subject->device);
}

static void say_of(const struct reasoning *reasoning, struct sample sample, const char *finding) {
    char *whose = whose_sample(reasoning->subject, sample);
    explanation_say(reasoning->explanation, "Another driver, %s, %s.", whose, finding);
    free(whose);
}

static void conclude_rounding(const struct reasoning *reasoning) {
    const struct subject *subject = reasoning->subject;
    explanation_conclude(
        reasoning->explanation, CONCLUSION_ROUNDING, "Rounding accounts for this (an estimate).%s",
        sample_holds(subject->base) ? ""
                                    : " Widen the tolerance, or compute in a stabler way or a "
                                      "wider type.");
}

static void conclude_device(const struct reasoning *reasoning) {
    struct explanation *explanation = reasoning->explanation;
    if (!(explanation->causes & (CAUSE_BIT(CAUSE_BUILTIN_ACCURACY) | CAUSE_BIT(CAUSE_OPTIMIZER))))
        explanation_blame(explanation, CAUSE_UNEXPLAINED);
    explanation_conclude(
        explanation, CONCLUSION_DEVICE,
        "This device disagrees with the others beyond rounding. Unless the kernel has undefined "
        "behaviour, that is a fault of the driver or the device.");
}

static void conclude_unknown(const struct reasoning *reasoning) {
    explanation_blame(reasoning->explanation, CAUSE_UNEXPLAINED);
    explanation_conclude(
        reasoning->explanation, CONCLUSION_UNKNOWN,
        "The kernel or the driver's built-in functions may be at fault; a second vendor's driver "
        "would tell.");
}

/* A function without an accuracy limit can be as wrong as it likes, so no device is to blame for it. */
static bool conclude_unbounded(const struct reasoning *reasoning) {
    const struct strings *builtins = &reasoning->estimate->builtins;
    for (size_t i = 0; i < builtins->count; i++) {
        if (!is_unbounded_builtin(builtins->items[i]))
            continue;
        bool holds = sample_holds(reasoning->subject->base);
        explanation_blame(reasoning->explanation, CAUSE_BUILTIN_ACCURACY);
        explanation_conclude(reasoning->explanation, holds ? CONCLUSION_ROUNDING : CONCLUSION_KERNEL,
                             "%s: it calls %s, for which devices owe few digits or none.",
                             holds ? "The kernel's coarse rounding can account for this (an estimate)"
                                   : "This is a bug in the kernel",
                             builtins->items[i]);
        return true;
    }
    return false;
}

static void say_amplification(const struct reasoning *reasoning) {
    const struct estimate *estimate = reasoning->estimate;
    const double amplification = estimate->change / estimate->unit;
    if (!estimate->available) {
        explanation_say(reasoning->explanation, "There is no run in double to estimate from: %s",
                        estimate->obstacle.text);
        return;
    }
    if (estimate->change > 0) {
        explanation_say(
            reasoning->explanation,
            "Nudging the oracle's inputs by one rounding (%.1g) moves its outputs by %.2g normwise: an "
            "amplification of about %.2g (an estimate).",
            estimate->unit, estimate->change, amplification);
        set_number(reasoning->subject->base.record, "amplification", amplification);
    }
    if (estimate->flips > 0)
        explanation_say(reasoning->explanation, "Nudges of one rounding change %zu of the integer results.",
                        estimate->flips);
    if (amplification >= ILL_CONDITIONED || estimate->flips > 0)
        explanation_blame(reasoning->explanation, CAUSE_ILL_CONDITIONED);
}

static bool integers_differ(struct sample sample) {
    const json_t *outputs = json_object_get(sample.record, "outputs");
    for (size_t i = 0; i < json_array_size(outputs); i++) {
        const json_t *output = json_array_get(outputs, i);
        if (!json_object_get(output, "max_ulp") && get_integer(output, "failures"))
            return true;
    }
    return false;
}

/* Without a run in double, only the expected values and other drivers can speak. */
static void judge_by_witness(const struct reasoning *reasoning) {
    const struct sample strict = reasoning->toggling.strict;
    const bool has_builtins = reasoning->estimate->builtins.count > 0;
    if (sample_holds(reasoning->subject->base) || sample_holds(strict) ||
        (!integers_differ(strict) && sample_most(strict, "not_finite") == 0 &&
         sample_most(strict, "max_ulp") <= LOOSEST_BUILTIN_ULPS)) {
        conclude_rounding(reasoning);
        return;
    }
    const struct sample other = defender(reasoning);
    if (sample_ran(other))
        say_of(reasoning, other,
               sample_holds(other) ? "gives the expected values" : "misses the expected values too");
    if (conclude_unbounded(reasoning))
        return;
    if (sample_holds(other) || sample_holds(reasoning->plain))
        conclude_device(reasoning);
    else if (has_builtins && !sample_ran(other))
        conclude_unknown(reasoning);
    else
        explanation_conclude(
            reasoning->explanation, CONCLUSION_KERNEL,
            "This is a bug in the kernel, or in the expected values. A reference_kernel would show "
            "whether more precision helps.");
}

static bool flushing_explains(const struct reasoning *reasoning) {
    const struct subject *subject = reasoning->subject;
    if (subject->device->floats[F32].denormals ||
        !samples_agree(reasoning->toggling.strict,
                       lab_plain(subject->lab, subject->place, "-cl-denorms-are-zero")))
        return false;
    explanation_say(
        reasoning->explanation,
        "The device has no subnormals, and the CPU gives the same bits when it flushes them too.");
    explanation_blame(reasoning->explanation, CAUSE_DENORMALS);
    return true;
}

static void blame_builtins(const struct reasoning *reasoning) {
    char *list = strings_join(&reasoning->estimate->builtins, ", ");
    explanation_say(reasoning->explanation,
                    "The kernel calls %s, which each driver may round in its own way.", list);
    explanation_blame(reasoning->explanation, CAUSE_BUILTIN_ACCURACY);
    free(list);
}

/* The first question. Concludes, and returns false, if the answer is no. */
static bool device_follows_source(const struct reasoning *reasoning) {
    const struct toggling *toggling = &reasoning->toggling;
    if ((toggling->matched && !toggling->needs_no_optimizer) ||
        (!toggling->matched && flushing_explains(reasoning)))
        return true;
    const size_t beyond =
        values_beyond(reasoning->estimate, toggling->strict, yardstick(reasoning, ROUNDING_FACTOR, true));
    if (beyond > 0)
        explanation_say(reasoning->explanation,
                        "%zu value%s off by more than %d times what rounding is estimated to do.", beyond,
                        beyond == 1 ? " is" : "s are", ROUNDING_FACTOR);
    if (reasoning->varies && beyond > 0) {
        explanation_conclude(
            reasoning->explanation, CONCLUSION_KERNEL,
            "This is a bug in the kernel: most likely a race between work-items, or memory that is "
            "read before it is set. 'clgauge stress' checks the hardware.");
    } else if (beyond > 0) {
        if (toggling->matched || !conclude_unbounded(reasoning))
            conclude_device(reasoning);
    } else if (reasoning->varies) {
        explanation_blame(reasoning->explanation, CAUSE_SUMMATION_ORDER);
    } else if (!toggling->matched && reasoning->estimate->builtins.count) {
        blame_builtins(reasoning);
    } else if (!toggling->matched) {
        explanation_blame(reasoning->explanation, CAUSE_UNEXPLAINED);
    }
    return beyond == 0;
}

/* The plain run trusts the built-in functions of one driver. Concludes, and returns false, if they are in
 * doubt. */
static bool builtins_hold(const struct reasoning *reasoning) {
    const struct estimate *estimate = reasoning->estimate;
    const struct sample strict = reasoning->toggling.strict;
    if (!estimate->builtins.count ||
        !values_beyond(estimate, strict, yardstick(reasoning, ROUNDING_FACTOR, false)) ||
        (reasoning->explanation->causes & CAUSE_BIT(CAUSE_DENORMALS)))
        return true;
    if (conclude_unbounded(reasoning))
        return false;
    const struct sample other = witness(reasoning);
    if (sample_ran(other) &&
        values_beyond(estimate, other, yardstick(reasoning, CLEARLY_WITHIN, false)) == 0) {
        say_of(reasoning, other,
               "stays within what rounding is estimated to do, and this one is far from it");
        blame_builtins(reasoning);
        conclude_device(reasoning);
        return false;
    }
    if (sample_ran(other) || sample_most(strict, "not_finite") > 0 ||
        values_beyond(estimate, strict, yardstick(reasoning, FAR_BEYOND, false)) == 0)
        return true;
    explanation_say(reasoning->explanation,
                    "The error is over %d times what nudges of the inputs and of the built-in "
                    "functions' results do.",
                    FAR_BEYOND);
    conclude_unknown(reasoning);
    return false;
}

/* The second question. Concludes, and returns false, if the answer is no. */
static bool source_meets_expectation(const struct reasoning *reasoning) {
    if (sample_holds(reasoning->subject->base) ||
        expected_values_fit(reasoning->estimate, yardstick(reasoning, CLEARLY_WITHIN, true)))
        return true;
    const struct sample other = defender(reasoning);
    explanation_say(reasoning->explanation, "The same kernel in double misses the expected values too.");
    if (sample_ran(other))
        say_of(reasoning, other, sample_holds(other) ? "gives the expected values" : "misses them as well");
    if (sample_holds(other))
        conclude_device(reasoning);
    else
        explanation_conclude(
            reasoning->explanation, CONCLUSION_KERNEL,
            "This is a bug in the kernel, or in the expected values: more precision does not help.%s",
            sample_ran(other) ? "" : " No second vendor's driver was at hand to confirm it.");
    return false;
}

/* What is left is the distance between the kernel's own types and double. */
static void judge_precision(const struct reasoning *reasoning) {
    struct explanation *explanation = reasoning->explanation;
    const struct sample plain = reasoning->plain;
    if (sample_ran(plain) && (!sample_holds(plain) || !explanation->causes))
        explanation_blame(explanation, CAUSE_PRECISION);
    if (sample_ran(plain) && !sample_holds(plain))
        explanation_say(explanation,
                        "The plain CPU run fails too: the kernel's types are too narrow for what is asked.");
    if (!sample_holds(plain) && sample_most(plain, "not_finite") > 0)
        explanation_conclude(
            explanation, CONCLUSION_KERNEL,
            "This is a bug in the kernel: it meets a NaN or an infinity that double avoids. Rescale, "
            "or use a wider type.");
    else if (integers_differ(plain) && reasoning->estimate->flips == 0)
        explanation_conclude(
            explanation, CONCLUSION_KERNEL,
            "This is a bug in the kernel: its integer results need more digits than its floating "
            "type has.");
    else
        conclude_rounding(reasoning);
}

void explain_difference(const struct subject *subject, const struct estimate *estimate) {
    struct reasoning reasoning = {.subject = subject,
                                  .estimate = estimate,
                                  .explanation = subject->explanation,
                                  .plain = lab_plain(subject->lab, subject->place, ""),
                                  .toggling = {.strict = subject->base},
                                  .varies = subject->explanation->causes & CAUSE_BIT(CAUSE_NONDETERMINISTIC)};
    const struct sample plain = reasoning.plain;
    if (!reasoning.varies)
        reasoning.toggling = toggle_settings(subject, plain);
    /* A race in the plain run must not pass for rounding. */
    if (reasoning.varies || sample_faults(plain))
        reasoning.plain = (struct sample){0};
    say_amplification(&reasoning);
    if (!estimate->available && reasoning.varies && !sample_holds(subject->base))
        explanation_conclude(
            subject->explanation, CONCLUSION_KERNEL,
            "This is a bug in the kernel: its results depend on the order in which work-items run.");
    else if (!estimate->available)
        judge_by_witness(&reasoning);
    else if (device_follows_source(&reasoning) && builtins_hold(&reasoning) &&
             source_meets_expectation(&reasoning))
        judge_precision(&reasoning);
}
