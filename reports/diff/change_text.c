/* A change in words: what moved, by how much, and at which input. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/record/cause.h"
#include "reports/diff/compare.h"

const struct change_name change_names[CHANGE_KIND_COUNT] = {
    [CHANGE_DEVICE_GONE] = {"device-gone", "Missing device"},
    [CHANGE_NEW_FAILURE] = {"new-failure", "Newly failing"},
    [CHANGE_WORSE_FAILURE] = {"worse-failure", "Failing worse"},
    [CHANGE_DOUBLED] = {"doubled", "Measured error more than doubled"},
    [CHANGE_UNJUDGED] = {"unjudged", "No longer held to a limit"},
    [CHANGE_CELL_GONE] = {"cell-gone", "Missing cells"},
    [CHANGE_NOW_SKIPPED] = {"now-skipped", "Now skipped"},
    [CHANGE_FIXED] = {"fixed", "Fixed (newly passing)"},
    [CHANGE_OTHER_INPUTS] = {"other-inputs", "Not compared: the inputs differ"},
    [CHANGE_OTHER_FAILURE] = {"other-failure", "Still failing, differently"},
    [CHANGE_FLAKY] = {"flaky", "Marked flaky"},
    [CHANGE_VERDICT] = {"verdict", "Other verdict"},
    [CHANGE_GREW] = {"grew", "Error grown"},
    [CHANGE_SHRANK] = {"shrank", "Error shrunk"},
    [CHANGE_BITS] = {"bits", "Bits changed within the limit"},
    [CHANGE_CLAIM] = {"claim", "Changed claims"},
    [CHANGE_ENVIRONMENT] = {"environment", "The driver's environment differs"},
    [CHANGE_SLOWER] = {"slower", "Slower"},
    [CHANGE_UNMATCHED] = {"unmatched", "Unmatched, only in the old results"},
    [CHANGE_CELL_ADDED] = {"cell-added", "Unmatched, only in the new results"},
    [CHANGE_DEVICE_ADDED] = {"device-added", "Added device"},
};

static void begin_clause(struct text *words) {
    text_add(words, "%s", words->length ? "; " : "");
}

/* Three digits, or as many as tell the two apart. */
static int digits_to_tell(double a, double b) {
    double gap = fabs(a - b) / fmax(a, b);
    return gap > 0 ? (int)fmin(9, fmax(3, 2 - floor(log10(gap)))) : 3;
}

static void add_movement(struct text *words, const struct change *change) {
    struct error_movement error = error_movement(change->old, change->new);
    if (isnan(error.old) || isnan(error.new) || error.old == error.new)
        return;
    const double limit = error.in_ulps ? change->new->limit_ulp : 1, most = fmax(error.old, error.new);
    int digits = digits_to_tell(error.old, error.new);
    if (most > limit) /* an error over the limit must not read as the limit */
        digits = (int)fmax(digits, digits_to_tell(most, limit) - 1);
    if (most >= 999 && most < 1e6)
        digits = (int)fmax(digits, ceil(log10(most + 1)));
    begin_clause(words);
    if (error.in_ulps)
        text_add(words, "error %.*g -> %.*g ulp (%+.*g", digits, error.old, digits, error.new,
                 fabs(error.new - error.old) >= 999 ? digits : 3, error.new - error.old);
    else
        text_add(words, "error %.*g%% -> %.*g%% of the limit (%+.3g%%", digits, 100 * error.old, digits,
                 100 * error.new, 100 * (error.new - error.old));
    if (error.old > 0 && error.new >= 1.5 * error.old)
        text_add(words, ", %.3g times", error.new / error.old);
    if (!isnan(change->new->limit_ulp))
        text_add(words, ", limit %.6g", change->new->limit_ulp);
    text_add(words, ")");
}

static void add_worst(struct text *words, const struct worst *worst, const char *lead) {
    if (!worst || (!worst->args.count && !*worst->where))
        return;
    char *arguments = strings_join(&worst->args, ", ");
    begin_clause(words);
    text_add(words, "%s %s", lead, worst->args.count ? arguments : worst->where);
    if (*worst->got && *worst->want)
        text_add(words, ": got %s, want %s", worst->got, worst->want);
    free(arguments);
}

static void add_reason(struct text *words, const struct record *record, const char *lead) {
    if (*record->reason) {
        begin_clause(words);
        text_add(words, "%s%s", lead, record->reason);
    }
}

/* The line that names an error, as a backtrace may follow it; else the driver's last words. */
static void add_driver_message(struct text *words, const struct record *record) {
    struct strings lines =
        strings_split(*record->driver_output ? record->driver_output : record->build_log, "\r\n");
    size_t chosen = 0;
    while (chosen + 1 < lines.count && !strcasestr(lines.items[chosen], "error") &&
           !strcasestr(lines.items[chosen], "assert"))
        chosen++;
    if (lines.count && !strstr(record->reason, lines.items[chosen])) {
        begin_clause(words);
        text_add(words, "the driver said: %.300s", lines.items[chosen]);
    }
    strings_free(&lines);
}

static void add_figures(struct text *words, const struct change *change) {
    const struct record *old = change->old, *new = change->new;
    if (old->failures != new->failures && old->verdict == new->verdict)
        text_add(words, "%" PRIu64 " -> %" PRIu64 " failing inputs", old->failures, new->failures);
    if (old->not_finite != new->not_finite) {
        begin_clause(words);
        text_add(words, "%" PRIu64 " -> %" PRIu64 " wrong or missing NaNs and infinities", old->not_finite,
                 new->not_finite);
    }
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
        if (new->causes & ~old->causes & CAUSE_BIT(cause)) {
            begin_clause(words);
            text_add(words, "new cause %s", cause_names[cause]);
        }
    }
    add_movement(words, change);
}

static void add_verdicts(struct text *words, const struct change *change) {
    const struct record *old = change->old, *new = change->new;
    text_add(words, "%s -> %s", old ? verdict_names[old->verdict] : "absent",
             new ? verdict_names[new->verdict] : "absent");
    if (old && new && !change->verdicts_only)
        add_figures(words, change);
    if (new && (is_failure(new->verdict) || new->verdict == VERDICT_SKIP))
        add_reason(words, new, "");
    else if (old && new &&is_failure(old->verdict))
        add_reason(words, old, "was: ");
    if (new &&is_failure(new->verdict))
        add_worst(words, new->worst, "at");
    if (new &&new->verdict > VERDICT_FAIL)
        add_driver_message(words, new);
}

static void add_numbers(struct text *words, const struct change *change) {
    const struct record *old = change->old, *new = change->new;
    add_figures(words, change);
    if (old->failure_kind != FAILURE_OTHER && old->failure_kind != new->failure_kind)
        add_reason(words, new, "");
    if (*old->observed && *new->observed && strcmp(old->observed, new->observed) != 0) {
        begin_clause(words);
        text_add(words, "observed %s -> %s", old->observed, new->observed);
    }
    if (words->length) {
        add_worst(words, new->worst, "worst at");
        return;
    }
    text_add(words, "digest %s -> %s", old->digest, new->digest);
    if (!isnan(new->max_ulp))
        text_add(words, "; the worst error stays %.3g ulp", new->max_ulp);
}

char *change_figures(const struct change *change) {
    struct text words = {0};
    add_figures(&words, change);
    return text_take(&words);
}

char *change_text(const struct change *change) {
    if (change->detail)
        return duplicate(change->detail);
    const struct record *old = change->old, *new = change->new;
    if (change->kind == CHANGE_SLOWER)
        return format("%.3g ms -> %.3g ms, %.1f times as long", (double)old->kernel_ns / 1e6,
                      (double)new->kernel_ns / 1e6, (double)new->kernel_ns / (double)old->kernel_ns);
    struct text words = {0};
    if (old && new && old->verdict == new->verdict)
        add_numbers(&words, change);
    else
        add_verdicts(&words, change);
    return text_take(&words);
}
