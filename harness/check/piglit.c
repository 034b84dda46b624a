#include "harness/check/piglit.h"

static bool is_in_piglits_syntax(const struct case_test *test) {
    bool is = !test->launch.reference_kernel && !test->printed;
    for (const struct argument *a = test->arguments; a < test->arguments + test->argument_count; a++)
        is = is && a->kind != ARGUMENT_LOCAL && a->out.tolerance.kind <= TOLERANCE_ULP &&
             (a->out.fill == FILL_ABSENT || a->out.fill == FILL_LIST) &&
             (a->in.fill == FILL_ABSENT || a->in.fill == FILL_LIST || a->in.fill == FILL_NULL ||
              a->in.fill == FILL_RANDOM);
    return is;
}

static bool knows_its_work_group(const char *text) {
    struct token token = first_token(text);
    while (token.kind != TOKEN_END &&
           !token_is(token, "local __local get_local_id get_local_size get_local_linear_id "
                            "get_enqueued_local_size get_group_id get_num_groups"))
        token = next_token(token);
    return token.kind != TOKEN_END;
}

bool may_mean_groups_of_one(const struct program *program, const struct case_test *test) {
    return !test->launch.has_local_size && !test->launch.expect_failure && is_in_piglits_syntax(test) &&
           knows_its_work_group(program->text);
}
