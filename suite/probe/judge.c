/* From a probe's results to what was observed, and whether the claim was kept. */
#include <math.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/launch/poison.h"
#include "suite/probe/probe.h"

/* What one result shows. The first two are the ways. */
enum showing { SHOWS_STRICT, SHOWS_OTHER, SHOWS_BOTH, SHOWS_NEITHER, SHOWS_POISON, SHOWINGS };

struct showing_tally {
    size_t count[SHOWINGS], first[SHOWINGS];
    unsigned forms[SHOWINGS]; /* a bit for each form that showed it */
    bool wide;
};

static bool matches(const struct probe *probe, real got, real answer) {
    if (isnan(got) || isnan(answer))
        return isnan(got) && isnan(answer);
    return got == answer && (!probe->sign_of_zero || !signbit(got) == !signbit(answer));
}

/* Within 16 ulps or more: no profile allows divide and sqrt over 4. */
static bool is_near(enum type type, real got, real answer) {
    return fabsl(got - answer) <= fabsl(answer) * power_of_two(5 - type_info[type].precision);
}

static enum showing showing_of(const struct probe_trials *tried, size_t index) {
    const struct probe *probe = tried->probe;
    const real *answers = tried->trials[index].answers;
    uint64_t bits = load_bits(tried->type, tried->results, index);
    if (bits == poison_bits(tried->type, POISON_HUGE))
        return SHOWS_POISON;
    real got = value_of(tried->type, bits);
    bool strict = matches(probe, got, answers[STRICT_WAY]);
    bool other = probe->two_answers ? matches(probe, got, answers[OTHER_WAY]) : !strict;
    if (probe->only_rounds && !is_near(tried->type, got, answers[STRICT_WAY]))
        other = false;
    return strict ? (other ? SHOWS_BOTH : SHOWS_STRICT) : other ? SHOWS_OTHER : SHOWS_NEITHER;
}

static struct showing_tally tally_of(const struct probe_trials *tried) {
    struct showing_tally tally = {0};
    for (size_t i = 0; i < tried->form_count * tried->trials_per_form; i++) {
        enum showing showing = showing_of(tried, i);
        size_t form = i / tried->trials_per_form;
        if (tried->probe->has_control && form + 1 == tried->form_count && showing != SHOWS_POISON) {
            tally.wide |= showing == SHOWS_OTHER;
            continue;
        }
        if (tally.count[showing]++ == 0)
            tally.first[showing] = i;
        tally.forms[showing] |= 1U << form;
    }
    return tally;
}

/* The form of the worst case, then the others that go wrong in the same way. */
static char *forms_text(const struct probe *probe, unsigned forms) {
    struct text text = {0};
    for (size_t f = 0, told = 0; f < MOST_FORMS; f++)
        if (forms >> f & 1)
            text_add(&text, "%s'%s'",
                     told++ == 0 ? ""
                     : told == 2 ? "; likewise "
                                 : ", ",
                     probe->forms[f].text);
    return text_take(&text);
}

static void set_worst(struct record *record, const struct probe_trials *tried, size_t index, unsigned forms,
                      enum way wanted) {
    const enum type type = tried->type;
    const struct form *form = &tried->probe->forms[index / tried->trials_per_form];
    const struct trial *trial = &tried->trials[index];
    struct worst *worst =
        record_set_worst(record, type, value_of(type, load_bits(type, tried->results, index)),
                         trial->answers[wanted], forms_text(tried->probe, forms));
    worst->index = (int64_t)index;
    for (int i = 0; i < form->operands; i++)
        strings_adopt(&worst->args, value_text(type, trial->x[i]));
}

/* Unsafe math may compute anything, and so may the embedded profile's mad. */
static bool anything_goes(const struct device *device, unsigned flags) {
    return (flags & FLAG_UNSAFE_MATH) || (device->embedded && (flags & FLAG_MAD_ENABLE));
}

/* The kind of result that fails the probe; SHOWINGS if there is none. */
static enum showing offence_in(const struct showing_tally *tally, enum way claimed, bool lenient) {
    if (tally->count[SHOWS_POISON])
        return SHOWS_POISON;
    if (tally->count[SHOWS_NEITHER] && (!lenient || claimed != EITHER_WAY))
        return SHOWS_NEITHER;
    enum showing contrary = claimed == STRICT_WAY ? SHOWS_OTHER : SHOWS_STRICT;
    return claimed != EITHER_WAY && tally->count[contrary] ? contrary : SHOWINGS;
}

static char *reason_for(const struct probe *probe, enum showing offence, struct claim claim, size_t count,
                        size_t inputs) {
    if (offence == SHOWS_POISON)
        return format("%zu of %zu results were never written", count, inputs);
    if (offence == SHOWS_NEITHER)
        return format("%zu of %zu results are neither %s nor %s", count, inputs, probe->words[STRICT_WAY],
                      probe->words[OTHER_WAY]);
    return format("%zu of %zu results are %s, but %s", count, inputs, probe->words[offence], claim.basis);
}

struct record probe_judge(const struct probe_trials *tried, const struct device *device, unsigned flags) {
    const struct probe *probe = tried->probe;
    const struct showing_tally tally = tally_of(tried);
    const size_t inputs = tried->form_count * tried->trials_per_form;
    const bool unsafe = flags & FLAG_UNSAFE_MATH, wide = tally.wide && tally.count[SHOWS_OTHER] && !unsafe;
    const struct claim claim = unsafe || wide ? (struct claim){.way = EITHER_WAY}
                               : probe->claim ? probe->claim(device, tried->type, flags)
                                              : (struct claim){STRICT_WAY, probe->always};
    const enum showing offence = offence_in(&tally, claim.way, anything_goes(device, flags));
    const char *observed = offence == SHOWS_POISON      ? "unwritten"
                           : tally.count[SHOWS_NEITHER] ? "neither"
                           : wide                       ? "wide"
                           : offence != SHOWINGS        ? probe->words[offence]
                                                        : probe->words[tally.count[SHOWS_OTHER] > 0];
    struct record record = record_of_verdict(claim.way == EITHER_WAY ? VERDICT_MEASURED : VERDICT_PASS, NULL);
    record.claimed = duplicate(claim.way == EITHER_WAY ? "either" : probe->words[claim.way]);
    record.observed = duplicate(observed);
    record.brief = duplicate(observed);
    record.inputs = inputs;
    record.digest = hex_hash(digest_values(tried->type, tried->results, inputs, 0));
    if (offence == SHOWINGS)
        return record;
    record.verdict = VERDICT_FAIL;
    record.failures = tally.count[offence];
    record.reason = reason_for(probe, offence, claim, tally.count[offence], inputs);
    record.failure_kind = offence == SHOWS_POISON ? FAILURE_UNWRITTEN : FAILURE_VALUE;
    set_worst(&record, tried, tally.first[offence], tally.forms[offence],
              claim.way == OTHER_WAY ? OTHER_WAY : STRICT_WAY);
    return record;
}
