#include "reports/terminal/coverage.h"

#include <string.h>

#include "harness/base/json.h"

enum { MOST_GAPS = 8 };

struct coverage_tally {
    size_t whole, sampled;
    uint64_t groups, total_groups; /* of the sampled tests */
    json_t *gaps;                  /* by reason: the tests that have it */
};

static void add_test(struct coverage_tally *tally, const struct record *record) {
    const struct sanitizer_coverage *coverage = record->sanitizer;
    const bool is_sampled = coverage->groups && coverage->groups < coverage->total_groups;
    tally->sampled += is_sampled;
    tally->whole += coverage->groups && !is_sampled;
    tally->groups += is_sampled ? coverage->groups : 0;
    tally->total_groups += is_sampled ? coverage->total_groups : 0;
    if (!*coverage->reason)
        return;
    if (!json_object_get(tally->gaps, coverage->reason))
        json_object_set_new_nocheck(tally->gaps, coverage->reason, json_array());
    json_array_append_new(json_object_get(tally->gaps, coverage->reason), json_string_nocheck(record->test));
}

static const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

static void print_tally(struct table_style style, const struct coverage_tally *tally) {
    struct text words = {0};
    text_add(&words, "Sanitizer: Oclgrind watched ");
    if (tally->whole)
        text_add(&words, "%zu test%s whole%s", tally->whole, plural(tally->whole),
                 tally->sampled ? ", and " : "");
    if (tally->sampled)
        text_add(&words, "%zu of the %zu work-groups of %zu %stest%s", (size_t)tally->groups,
                 (size_t)tally->total_groups, tally->sampled, tally->whole ? "other " : "",
                 plural(tally->sampled));
    text_add(&words, ".");
    print_owned(style, INK_FAINT, 0, 2, text_take(&words));
}

void coverage_print(struct table_style style, const struct results *results) {
    struct coverage_tally tally = {.gaps = json_object()};
    json_t *seen = json_object(), *tests;
    for (const struct record *record = results->records; record < results->records + results->count;
         record++) {
        char *key = format("%s %s", record->test, record->variant);
        if (record->sanitizer && !json_object_get(seen, key)) {
            json_object_set_new_nocheck(seen, key, json_true());
            add_test(&tally, record);
        }
        free(key);
    }
    if (tally.whole || tally.sampled)
        print_tally(style, &tally);
    const char *reason;
    size_t printed = 0;
    json_object_foreach (tally.gaps, reason, tests) {
        const size_t others = json_array_size(tests) - 1;
        char *more = others ? format(" and %zu more", others) : duplicate("");
        if (printed++ < MOST_GAPS || style.verbose)
            print_owned(style, INK_YELLOW, 0, 2,
                        format("Not covered by the sanitizer in %s%s: %s.",
                               json_string_value(json_array_get(tests, 0)), more, reason));
        free(more);
    }
    if (printed > MOST_GAPS && !style.verbose)
        print_owned(style, INK_YELLOW, 0, 2,
                    format("%zu more such gaps; --verbose shows each.", printed - MOST_GAPS));
    if (json_object_size(seen))
        fputc('\n', style.stream);
    json_decref(seen);
    json_decref(tally.gaps);
}
