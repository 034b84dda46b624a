/* A user's kernel in work-groups of other sizes, where the sanitizer has not seen the launch that fails. */
#include "harness/explain/experiments.h"

/* A kernel may write a value for each group. So many still fall within a guard zone. */
enum { MOST_GROUPS = 1024 };

/* Local arrays are made for the test's own size, so none is larger. */
static bool is_worth_trying(const struct launch *launch, size_t size) {
    size_t groups = launch->global[0] / size;
    for (size_t d = 1; d < launch->dimensions; d++)
        groups *= launch->global[d] / larger(launch->local[d], 1);
    return launch->global[0] % size == 0 && groups <= MOST_GROUPS &&
           (!launch->local[0] || size < launch->local[0]);
}

static void say_sizes(struct subject *subject, struct strings *sizes, const char *outcome) {
    char *list = listed(sizes);
    if (sizes->count)
        evidence_say(&subject->evidence, "In work-groups of %s in the first dimension it is %s.", list,
                     outcome);
    free(list);
    strings_free(sizes);
}

void vary_group_size(struct subject *subject) {
    static const size_t sizes[] = {1, 8, 32, 64, 256};
    const struct case_test *test = test_of(subject);
    bool *has = subject->evidence.has;
    struct strings right = {0}, wrong = {0};
    for (size_t i = 0; test && (!has[FACT_CLEAN] || has[FACT_GROUPS_OPEN]) && i < COUNT_OF(sizes); i++) {
        const struct rerun *run = is_worth_trying(&test->launch, sizes[i])
                                      ? rerun(subject, (struct launch_change){.group = sizes[i]})
                                      : NULL;
        if (run && has_result(run->record))
            strings_adopt(is_right(subject, run) ? &right : &wrong, format("%zu", sizes[i]));
    }
    has[FACT_GROUP_SIZE_MATTERS] = right.count > 0;
    say_sizes(subject, &right, "right");
    say_sizes(subject, &wrong, "wrong");
}
