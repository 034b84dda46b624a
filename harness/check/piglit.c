#include "harness/check/piglit.h"

#include "harness/check/builtins.h"

static bool is_in_piglits_syntax(const struct case_test *test) {
    bool is = !test->launch.reference_kernel && !test->printed;
    for (const struct argument *a = test->arguments; a < test->arguments + test->argument_count; a++)
        is = is && a->kind != ARGUMENT_LOCAL && a->out.tolerance.kind <= TOLERANCE_ULP &&
             (a->out.fill == FILL_ABSENT || a->out.fill == FILL_LIST) &&
             (a->in.fill == FILL_ABSENT || a->in.fill == FILL_LIST || a->in.fill == FILL_NULL ||
              a->in.fill == FILL_RANDOM);
    return is;
}

static bool is_local_memory(const char *word) {
    return word_among(word, "local __local");
}

static bool asks_about_the_group(const char *word) {
    return word_among(word, "get_local_id get_local_size get_local_linear_id get_enqueued_local_size "
                            "get_group_id get_num_groups");
}

static bool is_barrier(const char *word) {
    return word_among(word, "barrier work_group_barrier sub_group_barrier");
}

/* Piglit's kernels share one local variable without knowing it, or expect the numbers of a group of one. A
 * kernel that has both local memory and a place in its group, or that waits for others, is meant for company.
 */
bool may_mean_groups_of_one(const struct program *program, const struct case_test *test) {
    const char *kernel = test->launch.kernel;
    return !test->launch.has_local_size && !test->launch.expect_failure && is_in_piglits_syntax(test) &&
           kernel_has_word(program, kernel, is_local_memory) !=
               kernel_has_word(program, kernel, asks_about_the_group) &&
           !kernel_has_word(program, kernel, is_barrier);
}
