#include "reports/faults/failing.h"

#include <string.h>

#include "harness/base/memory.h"

/* What a baseline does not excuse comes first; then the fewest flags, and the least width. */
static bool is_plainer(const struct record *a, const struct record *b) {
    if (is_regression(a->mark) != is_regression(b->mark))
        return is_regression(a->mark);
    return strlen(a->flags) != strlen(b->flags) ? strlen(a->flags) < strlen(b->flags) : a->width < b->width;
}

/* The same family, verdict, mark and words, whatever the numbers. */
static bool are_alike(const struct record *a, const struct record *b) {
    static const char numeric[] = "0123456789.e+";
    if (a->verdict != b->verdict || a->mark != b->mark || !*a->reason ||
        strncmp(a->test, b->test, strcspn(a->test, "/") + 1) != 0)
        return false;
    for (const char *x = a->reason, *y = b->reason;; x++, y++) {
        x += strspn(x, numeric);
        y += strspn(y, numeric);
        if (*x != *y || !*x)
            return *x == *y;
    }
}

static size_t first_alike(const struct failing_test *tests, size_t count, const struct record *sample) {
    size_t place = 0;
    while (place < count && (tests[place].model != place || !are_alike(tests[place].sample, sample)))
        place++;
    return place;
}

struct failing_test *failing_tests(const struct member *member, bool each_cell, size_t *count) {
    struct failing_test *tests = NULL, test = {0};
    *count = 0;
    for (size_t i = 0; i < member->count; i++) {
        const struct record *record = &member->records[i];
        test.cells += record->verdict != VERDICT_SKIP;
        test.failing += is_failure(record->verdict);
        if (is_failure(record->verdict) && (!test.sample || is_plainer(record, test.sample)))
            test.sample = record;
        if (!each_cell && i + 1 < member->count && strcmp(record[1].test, record->test) == 0)
            continue;
        test.model = test.sample && !each_cell ? first_alike(tests, *count, test.sample) : *count;
        if (test.sample)
            APPEND(tests, *count, test);
        test = (struct failing_test){0};
    }
    return tests;
}
