#include "tests/support/judging.h"

#include "harness/plan/family.h"
#include "tests/support/support.h"

struct device test_device(enum test_device kind) {
    const struct float_claims claims = {.present = true,
                                        .denormals = kind != FLUSHING,
                                        .inf_nan = kind != EMBEDDED,
                                        .round_to_nearest = kind != EMBEDDED,
                                        .rounded_divide_sqrt = true};
    return (struct device){.version = kind == OLD ? 120 : 300,
                           .c_version = kind == OLD ? 120 : 300,
                           .embedded = kind == EMBEDDED,
                           .has_int64 = true,
                           .floats = {claims, claims, claims}};
}

struct operation test_operation(const char *test, int width) {
    struct operation operation;
    int tried = width ? width : 1;
    while (!sweep_operation(test, "", tried++, &operation))
        ck_assert_msg(!width && tried <= 16, "there is no test %s", test);
    return operation;
}

int read_reals(const char *text, real *values) {
    int count = 0;
    for (char *end; *text; text = end) {
        values[count++] = strtold(text, &end);
        ck_assert_msg(end > text, "'%s' is no number", text);
    }
    return count;
}

struct input input_from(const struct operation *operation, const char *operands) {
    struct input input = {0};
    real values[MAX_OPERANDS] = {0};
    ck_assert_msg(read_reals(operands, values) == operation->operand_count, "%s: '%s'", operation->test->name,
                  operands);
    for (int k = 0; k < operation->operand_count; k++)
        input_set(operation, &input, k, values[k]);
    return input;
}

const struct strings *swept_tests(const char *pattern) {
    static struct strings found;
    strings_free(&found);
    const struct request request = request_default();
    struct strings all = {0};
    struct error error;
    ck_assert(families_list(&request, &all, &error));
    for (size_t i = 0; i < all.count; i++)
        if (pattern_matches(pattern, all.items[i]) && sweep_test_named(all.items[i], NULL))
            strings_add(&found, all.items[i]);
    strings_free(&all);
    ck_assert_uint_gt(found.count, 0);
    return &found;
}
