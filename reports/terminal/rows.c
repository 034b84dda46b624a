#include "reports/terminal/rows.h"

#include <string.h>

#include "harness/base/flags.h"
#include "reports/faults/faults.h"

enum { GRAVE_ROWS = 12, LESSER_ROWS = 8, FURTHER_ROWS = 6 };

const char headline_tests[] =
    "math/divide/f32 math/sqrt/f32 math/exp/f32 math/log/f32 math/sin/f32 math/pow/f32 "
    "math/exp/f64 math/log/f64 math/sin/f64 math/pow/f64";

bool member_has_many_tests(const struct member *member) {
    size_t count = 0;
    for (struct records test = {0}; count <= ALL_ROWS_UP_TO && member_next_test(member, &test);)
        count++;
    return count > ALL_ROWS_UP_TO;
}

static bool is_headline(const char *test) {
    struct strings tests = strings_split(headline_tests, " ");
    const bool found = strings_contain(&tests, test);
    strings_free(&tests);
    return found;
}

static bool shows_new_fault(struct row_choice *choice, struct records test) {
    struct results own = faults_of_test(test);
    bool news = false;
    for (const struct fault *fault = own.head.faults; fault < own.head.faults + own.head.fault_count;
         fault++) {
        if (!news && !strings_contain(&choice->faults, fault->id))
            news = fault->rank == RANK_ORDINARY ? choice->grave_rows++ < GRAVE_ROWS
                                                : choice->lesser_rows++ < LESSER_ROWS;
        if (news)
            strings_add_new(&choice->faults, fault->id);
    }
    results_free(&own);
    return news;
}

/* A flag changes the worst error, or changes bits though it licenses nothing. */
static bool flags_matter(const struct entry *entries, const struct strings *keys) {
    for (size_t i = 0; i < keys->count; i++)
        if (entries[i].comparable && !entries[i].same_bits && entries[i].worst && entries[0].worst &&
            (!(flags_in_force(keys->items[i]) & LENIENT_FLAGS) ||
             entries[i].worst->max_ulp > 0.01 + entries[0].worst->max_ulp))
            return true;
    return false;
}

bool deserves_row(struct row_choice *choice, struct records test, const struct entry *entries,
                  const struct strings *keys) {
    bool ran = false, failed = false;
    for (size_t i = 0; i < keys->count; i++) {
        ran |= entry_ran(entries[i]);
        failed |= entry_failed(entries[i]);
    }
    if (!ran)
        return false;
    if ((failed && shows_new_fault(choice, test)) || is_headline(test.items->test))
        return true;
    choice->failing_left_out += failed;
    return !failed && !is_probe(test.items) && flags_matter(entries, keys) &&
           choice->further_rows++ < FURTHER_ROWS;
}
