#include "harness/check/group_sample.h"

#include "tests/support/support.h"

static bool has_group(const struct group_sample *sample, size_t group) {
    for (size_t i = 0; i < sample->count; i++)
        if (sample->chosen[i] == group)
            return true;
    return false;
}

TEST(a_sample_has_the_edges_and_no_group_twice) {
    const struct ocl_range range = {2, .global = {40, 14}, .local = {4, 2}, .offset = {100, 200}};
    for (size_t count = 3; count < 70; count++) {
        const struct group_sample sample = group_sample_of(range, count);
        ck_assert_uint_eq(sample.total, 70);
        ck_assert_uint_eq(sample.count, count);
        ck_assert(has_group(&sample, 0) && has_group(&sample, 1) && has_group(&sample, 69));
        ck_assert(count < 6 || (has_group(&sample, 9) && has_group(&sample, 10) && has_group(&sample, 60)));
        for (size_t i = 1; i < count; i++)
            ck_assert_uint_lt(sample.chosen[i - 1], sample.chosen[i]);
        char *last = group_sample_item_text(&sample, (size_t[]){3, 1, count - 1});
        ck_assert_str_eq(last, "(139, 213)");
        free(last);
        free(sample.chosen);
    }
}
END_TEST
