#include "reports/diff/compare.h"

#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/base/types.h"
#include "reports/diff/pairing.h"

/* A file holds nine digits, so a smaller step is no change. */
static bool exceeds(double value, double bound) {
    return fabs(value) > fabs(bound) * (1 + 2e-8);
}

/* A wrong answer, no answer, or a dead process. Whether a broken kernel hangs or crashes is chance. */
static int gravity(enum verdict verdict) {
    return verdict >= VERDICT_TIMEOUT ? 3 : verdict > VERDICT_FAIL ? 2 : verdict == VERDICT_FAIL;
}

bool stimulus_differs(const struct record *old, const struct record *new) {
    return *old->stimulus && *new->stimulus &&strcmp(old->stimulus, new->stimulus) != 0;
}

struct movement error_movement(const struct record *old, const struct record *new) {
    struct movement ulps = {fabs(old->max_ulp), fabs(new->max_ulp), true},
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

static bool lost_its_limit(const struct record *old, const struct record *new) {
    return new->verdict == VERDICT_MEASURED && (old->verdict == VERDICT_PASS || old->verdict == VERDICT_FAIL);
}

/* By the rule for the new cell's verdict. */
static enum change_kind compare_numbers(const struct record *old, const struct record *new) {
    struct movement error = error_movement(old, new);
    bool grew = exceeds(error.new, error.old), shrank = exceeds(error.old, error.new);
    if (new->verdict == VERDICT_FAIL && (grew || new->failures > old->failures))
        return CHANGE_WORSE_FAILURE;
    if (new->verdict == VERDICT_FAIL)
        return shrank || new->failures < old->failures || bits_differ(old, new) ? CHANGE_OTHER_FAILURE
                                                                                : CHANGE_KIND_COUNT;
    if (new->verdict == VERDICT_MEASURED &&
        (exceeds(error.new, 2 * error.old) || new->not_finite > 2 * old->not_finite))
        return CHANGE_DOUBLED;
    return grew                    ? CHANGE_GREW
           : shrank                ? CHANGE_SHRANK
           : bits_differ(old, new) ? CHANGE_BITS
                                   : CHANGE_KIND_COUNT;
}

bool compare_cell(struct change *change, bool strict) {
    const struct record *old = change->old, *new = change->new;
    change->verdicts_only |= old->order_dependent || new->order_dependent || old->verdict_only ||
                             new->verdict_only || record_is_flaky(old) || record_is_flaky(new) ||
                             stimulus_differs(old, new);
    change->kind = compare_verdicts(old, new);
    if (change->kind == CHANGE_KIND_COUNT && !change->verdicts_only && gravity(new->verdict) < 2)
        change->kind = compare_numbers(old, new);
    else if (!change->verdicts_only && lost_its_limit(old, new) &&
             compare_numbers(old, new) == CHANGE_DOUBLED)
        change->kind = CHANGE_DOUBLED;
    change->worse =
        change->kind <= CHANGE_NOW_SKIPPED || (strict && !change->verdicts_only && bits_differ(old, new));
    return change->kind != CHANGE_KIND_COUNT;
}

bool diff_add_cells(struct diff *diff, size_t pair, const struct record *old, const struct record *new,
                    bool strict) {
    struct device_pair *devices = &diff->pairs[pair];
    struct change change = {.pair = pair, .old = old, .new = new, .verdicts_only = devices->verdicts_only};
    devices->compared++;
    if (compare_cell(&change, strict))
        APPEND(diff->changes, diff->count, change);
    else
        devices->unchanged++;
    return !devices->verdicts_only && stimulus_differs(old, new);
}

static void add_claim(struct diff *diff, size_t pair, char *detail) {
    APPEND(diff->changes, diff->count, (struct change){.kind = CHANGE_CLAIM, .pair = pair, .detail = detail});
}

static char *claim_text(const json_t *claim) {
    if (json_is_string(claim))
        return duplicate(json_string_value(claim));
    if (json_is_boolean(claim))
        return duplicate(json_is_true(claim) ? "yes" : "no");
    return !claim ? duplicate("absent") : json_is_object(claim) ? duplicate("present") : json_line(claim);
}

static void compare_claim(struct diff *diff, size_t pair, const char *name, const json_t *old,
                          const json_t *new) {
    char *before = claim_text(old), *after = claim_text(new);
    if (strcmp(before, after) != 0)
        add_claim(diff, pair, format("%s: %s -> %s", name, before, after));
    free(before);
    free(after);
}

static void compare_type_claims(struct diff *diff, size_t pair, const char *type) {
    json_t *old = json_object_get(json_object_get(diff->pairs[pair].old, "claims"), type),
           *new = json_object_get(json_object_get(diff->pairs[pair].new, "claims"), type), *value;
    const char *key;
    compare_claim(diff, pair, type, old, new);
    json_object_foreach (old, key, value) {
        char *name = format("%s %s", type, key);
        if (json_object_get(new, key))
            compare_claim(diff, pair, name, value, json_object_get(new, key));
        free(name);
    }
}

static void add_extensions(struct diff *diff, size_t pair, const char *label, const json_t *having,
                           const json_t *lacking) {
    struct strings all = strings_split(get_string(having, "extensions"), " "),
                   others = strings_split(get_string(lacking, "extensions"), " "), only = {0};
    for (size_t i = 0; i < all.count; i++)
        if (!strings_contain(&others, all.items[i]) && !strings_contain(&only, all.items[i]))
            strings_add(&only, all.items[i]);
    char *list = strings_join(&only, " ");
    if (only.count)
        add_claim(diff, pair, format("extensions %s: %s", label, list));
    free(list);
    strings_free(&all);
    strings_free(&others);
    strings_free(&only);
}

/* Memory sizes are left out: some drivers report what is free at the moment. */
void compare_claims(struct diff *diff, size_t pair) {
    static const char *const keys[] = {"version", "c_version", "profile", "max_group_size", "ecc"};
    const json_t *old = diff->pairs[pair].old, *new = diff->pairs[pair].new;
    for (enum type type = F16; type <= F64; type++)
        compare_type_claims(diff, pair, type_info[type].name);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        compare_claim(diff, pair, keys[i], json_object_get(old, keys[i]), json_object_get(new, keys[i]));
    add_extensions(diff, pair, "lost", old, new);
    add_extensions(diff, pair, "gained", new, old);
}

void add_device_gone(struct diff *diff, size_t pair, const json_t *driver_errors) {
    struct text detail = {0};
    char *title = device_title(diff->pairs[pair].old);
    text_add(&detail, "%s is absent", title);
    free(title);
    for (size_t i = 0; i < json_array_size(driver_errors); i++)
        text_add(&detail, "; driver %s did not load: %s",
                 get_string(json_array_get(driver_errors, i), "driver"),
                 get_string(json_array_get(driver_errors, i), "error"));
    APPEND(diff->changes, diff->count,
           (struct change){
               .kind = CHANGE_DEVICE_GONE, .worse = true, .pair = pair, .detail = text_take(&detail)});
}

static int compare_changes(const void *first, const void *second) {
    const struct change *a = first, *b = second;
    if (a->pair != b->pair)
        return a->pair < b->pair ? -1 : 1;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    return a->detail ? strcmp(a->detail, b->detail) : record_compare_cells(change_cell(a), change_cell(b));
}

void diff_conclude(struct diff *diff, size_t other_stimulus) {
    if (diff->count)
        qsort(diff->changes, diff->count, sizeof *diff->changes, compare_changes);
    for (size_t i = 0; i < diff->count; i++)
        diff->worse += diff->changes[i].worse;
    if (other_stimulus)
        strings_adopt(&diff->notes,
                      format("Only verdicts are compared in %zu cell%s whose stimulus differs: the "
                             "kernel source or the inputs changed.",
                             other_stimulus, other_stimulus == 1 ? "" : "s"));
}
