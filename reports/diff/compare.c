#include "reports/diff/compare.h"

#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/base/operation.h"
#include "harness/record/cause.h"

/* A file holds nine digits, so a smaller step is no change. */
static bool exceeds(double value, double bound) {
    return fabs(value) > fabs(bound) * (1 + 2e-8);
}

/* A wrong answer, no answer, or a dead process. Whether a broken kernel hangs or crashes is chance. */
static int gravity(enum verdict verdict) {
    return verdict >= VERDICT_TIMEOUT ? 3 : verdict > VERDICT_FAIL ? 2 : verdict == VERDICT_FAIL;
}

static enum failure_kind gravity_of_kind(const struct record *record) {
    return record->failure_kind == FAILURE_BEYOND_ROUNDING ? FAILURE_OVER_LIMIT : record->failure_kind;
}

/* A user's kernel is there to be edited: its stimulus then changes, and what it should give does not. */
static bool have_same_inputs(const struct record *old, const struct record *new, bool same_settings) {
    if (!*old->stimulus || !*new->stimulus)
        return same_settings;
    return strcmp(old->stimulus, new->stimulus) == 0 || (same_settings && *new->source);
}

struct error_movement error_movement(const struct record *old, const struct record *new) {
    struct error_movement ulps = {fabs(old->max_ulp), fabs(new->max_ulp), true},
                          share = {old->limit_used, new->limit_used, false};
    /* A share of a limit in ulps would also move when the limit does. */
    if (!isnan(old->limit_ulp) || !isnan(new->limit_ulp))
        return ulps;
    if (exceeds(share.new, share.old))
        return share;
    return exceeds(ulps.new, ulps.old) || !exceeds(share.old, share.new) ? ulps : share;
}

static bool bits_differ(const struct record *old, const struct record *new) {
    return *old->digest && *new->digest &&strcmp(old->digest, new->digest) != 0;
}

static bool same_bits(const struct record *old, const struct record *new) {
    return *old->digest && strcmp(old->digest, new->digest) == 0;
}

/* CHANGE_KIND_COUNT, here and below, stands for no change. */
static enum change_kind compare_verdicts(const struct record *old, const struct record *new) {
    bool failed = is_failure(old->verdict), fails = is_failure(new->verdict);
    if (old->verdict == new->verdict || (gravity(old->verdict) == 3 && gravity(new->verdict) == 3))
        return CHANGE_KIND_COUNT;
    if (new->verdict == VERDICT_SKIP)
        return CHANGE_NOW_SKIPPED;
    if (record_is_flaky(old))
        return CHANGE_FLAKY;
    if (failed && fails)
        return gravity(new->verdict) > gravity(old->verdict) ? CHANGE_WORSE_FAILURE : CHANGE_OTHER_FAILURE;
    return fails ? CHANGE_NEW_FAILURE : failed ? CHANGE_FIXED : CHANGE_VERDICT;
}

static bool has_results(const struct record *record) {
    return record->verdict != VERDICT_SKIP && record->verdict <= VERDICT_FAIL;
}

/* Whether something is wrong that was not, whatever the error. A file of an earlier release tells of neither
 * NaNs in a user's kernel nor causes in the suite, so equal bits settle those. */
static bool has_new_fault(const struct record *old, const struct record *new) {
    const unsigned faults = MEMORY_FAULTS | (old->order_dependent ? 0 : CAUSE_BIT(CAUSE_NONDETERMINISTIC));
    if (new->verdict == VERDICT_PASS || (old->order_dependent && !old->inputs))
        return false;
    return ((new->causes &faults & ~old->causes) && (*new->source || !same_bits(old, new))) ||
           (new->not_finite && !old->not_finite && !(*new->source &&same_bits(old, new)));
}

/* By the rule for the new cell's verdict. */
static enum change_kind compare_numbers(const struct record *old, const struct record *new) {
    struct error_movement error = error_movement(old, new);
    bool grew = exceeds(error.new, error.old), shrank = exceeds(error.old, error.new);
    const uint64_t factor = new->verdict == VERDICT_FAIL ? 1 : 2;
    /* How often a search hits a fault says more of its course than of the fault. */
    const bool more_wrong = strcmp(new->variant, SEARCH_VARIANT) != 0 &&
                            (new->failures > factor * old->failures ||
                             (old->not_finite && new->not_finite > factor * old->not_finite));
    /* As many inputs may fail, with a NaN in place of a zero's sign. */
    const bool graver = old->failure_kind != FAILURE_OTHER && gravity_of_kind(new) > gravity_of_kind(old);
    if (new->verdict == VERDICT_FAIL && (grew || more_wrong || graver))
        return CHANGE_WORSE_FAILURE;
    if (new->verdict == VERDICT_FAIL)
        return shrank || new->failures < old->failures || bits_differ(old, new) ? CHANGE_OTHER_FAILURE
                                                                                : CHANGE_KIND_COUNT;
    if (new->verdict == VERDICT_MEASURED && (exceeds(error.new, 2 * error.old) || more_wrong))
        return CHANGE_DOUBLED;
    return grew                    ? CHANGE_GREW
           : shrank                ? CHANGE_SHRANK
           : bits_differ(old, new) ? CHANGE_BITS
                                   : CHANGE_KIND_COUNT;
}

/* The cell has no unjudged error that could grow: it passes, or it only observes, and sees what it saw. */
static bool holds_on_any_inputs(const struct record *old, const struct record *new) {
    return new->verdict == VERDICT_PASS || (new->verdict == VERDICT_MEASURED &&isnan(new->max_ulp) &&
                                            *new->observed &&strcmp(old->observed, new->observed) == 0);
}

/* Of two cells with results, of which the new is no new failure. `by_verdict` is what the verdicts say. */
static enum change_kind compare_results(const struct record *old, const struct record *new,
                                        enum change_kind by_verdict, bool same_inputs, bool strict) {
    if (same_inputs && has_new_fault(old, new))
        return new->verdict == VERDICT_FAIL ? CHANGE_WORSE_FAILURE : CHANGE_DOUBLED;
    if (old->order_dependent)
        return by_verdict;
    if (!same_inputs)
        return !holds_on_any_inputs(old, new) || (strict && !same_bits(old, new)) ? CHANGE_OTHER_INPUTS
                                                                                  : by_verdict;
    const enum change_kind by_numbers = compare_numbers(old, new);
    if (by_verdict == CHANGE_KIND_COUNT || by_numbers == CHANGE_DOUBLED)
        return by_numbers;
    return new->verdict == VERDICT_MEASURED &&bits_differ(old, new) ? CHANGE_UNJUDGED : by_verdict;
}

bool compare_cell(struct change *change, bool same_settings, bool strict) {
    const struct record *old = change->old, *new = change->new;
    const bool waived =
                   old->verdict_only || new->verdict_only || record_is_flaky(old) || record_is_flaky(new),
               same_inputs = have_same_inputs(old, new, same_settings);
    change->verdicts_only = waived || old->order_dependent || !same_inputs;
    change->kind = compare_verdicts(old, new);
    /* Under another seed, a generated kernel of the same name is another kernel. */
    if (!same_inputs && starts_with(new->test, "fuzz/") && new->verdict != VERDICT_SKIP)
        change->kind = CHANGE_OTHER_INPUTS;
    else if (!waived && has_results(old) && has_results(new) && change->kind != CHANGE_NEW_FAILURE)
        change->kind = compare_results(old, new, change->kind, same_inputs, strict);
    change->worse =
        change->kind <= CHANGE_NOW_SKIPPED || (strict && !change->verdicts_only && bits_differ(old, new));
    return change->kind != CHANGE_KIND_COUNT;
}

static void add_claim(struct diff *diff, size_t pair, char *detail) {
    APPEND(diff->changes, diff->count, (struct change){.kind = CHANGE_CLAIM, .pair = pair, .detail = detail});
}

static void compare_claim(struct diff *diff, size_t pair, const char *name, const char *old,
                          const char *new) {
    if (strcmp(old, new) != 0)
        add_claim(diff, pair, format("%s: %s -> %s", name, old, new));
}

static void compare_type_claims(struct diff *diff, size_t pair, enum type type) {
    const struct float_claims *old = &diff->pairs[pair].old_device->floats[type],
                              *new = &diff->pairs[pair].new_device->floats[type];
    const struct {
        const char *name;
        bool old, new;
    } claims[] = {{"denormals", old->denormals, new->denormals},
                  {"inf_nan", old->inf_nan, new->inf_nan},
                  {"round_to_nearest", old->round_to_nearest, new->round_to_nearest},
                  {"fma", old->fma, new->fma},
                  {"correctly_rounded_divide_sqrt", old->rounded_divide_sqrt, new->rounded_divide_sqrt}};
    compare_claim(diff, pair, type_info[type].name, old->present ? "present" : "absent",
                  new->present ? "present" : "absent");
    for (size_t i = 0; i < COUNT_OF(claims) && old->present && new->present; i++)
        if (claims[i].old != claims[i].new)
            add_claim(diff, pair,
                      format("%s %s: %s", type_info[type].name, claims[i].name,
                             claims[i].old ? "yes -> no" : "no -> yes"));
}

static void add_extensions(struct diff *diff, size_t pair, const char *label, const struct device *having,
                           const struct device *lacking) {
    struct strings all = strings_split(having->extensions, " "), only = {0};
    for (size_t i = 0; i < all.count; i++)
        if (!device_has_extension(lacking, all.items[i]) && !strings_contain(&only, all.items[i]))
            strings_add(&only, all.items[i]);
    char *list = strings_join(&only, " ");
    if (only.count)
        add_claim(diff, pair, format("extensions %s: %s", label, list));
    free(list);
    strings_free(&all);
    strings_free(&only);
}

/* `name` ends with its "=". */
static const char *value_in(const struct strings *settings, const char *name) {
    for (size_t i = 0; i < settings->count; i++)
        if (starts_with(settings->items[i], name))
            return settings->items[i] + strlen(name);
    return "unset";
}

static void compare_environments(struct diff *diff, size_t pair, const struct strings *old,
                                 const struct strings *new) {
    struct strings names = {0};
    for (size_t i = 0; old && new &&i < old->count + new->count; i++) {
        const char *setting = i < old->count ? old->items[i] : new->items[i - old->count];
        const int length = (int)strcspn(setting, "=");
        char *name = format("%.*s=", length, setting);
        const char *before = value_in(old, name), *after = value_in(new, name);
        if (strings_add_new(&names, name) && strcmp(before, after) != 0)
            APPEND(diff->changes, diff->count,
                   (struct change){.kind = CHANGE_ENVIRONMENT,
                                   .pair = pair,
                                   .detail = format("%.*s: %s -> %s", length, name, before, after)});
        free(name);
    }
    strings_free(&names);
}

/* Memory sizes are left out: some drivers report what is free at the moment. */
void compare_claims(struct diff *diff, size_t pair) {
    const struct device *old = diff->pairs[pair].old_device, *new = diff->pairs[pair].new_device;
    for (enum type type = F16; type <= F64; type++)
        compare_type_claims(diff, pair, type);
    compare_claim(diff, pair, "version", old->version_text, new->version_text);
    compare_claim(diff, pair, "c_version", old->c_version_text, new->c_version_text);
    compare_claim(diff, pair, "profile", old->profile, new->profile);
    compare_claim(diff, pair, "ecc", old->ecc ? "yes" : "no", new->ecc ? "yes" : "no");
    if (old->max_group_size != new->max_group_size)
        add_claim(diff, pair, format("max_group_size: %zu -> %zu", old->max_group_size, new->max_group_size));
    add_extensions(diff, pair, "lost", old, new);
    add_extensions(diff, pair, "gained", new, old);
    compare_environments(diff, pair, old->environment, new->environment);
}
